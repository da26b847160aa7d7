"""`tyke.ops`."""

import ml_dtypes
import numpy as np
import pytest

import tyke
from small_models import X
from tyke import ops


@pytest.mark.parametrize("dtype", [np.float64, np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn])
def test_a_convolution_in_any_type(dtype):
    y = ops.Conv(np.ones((1, 1, 3, 3), dtype), np.ones((1, 1, 3, 3), dtype), pads=[1, 1, 1, 1])
    assert (y.dtype, y[0, 0].tolist()) == (dtype, [[4, 6, 4], [6, 9, 6], [4, 6, 4]])


def test_python_numbers_take_the_implied_type():
    assert ops.Add(1, X.astype(np.int8)).dtype == np.int8
    np.testing.assert_equal(ops.Clip(X, None, 2), np.minimum(X, 2))
    np.testing.assert_equal(ops.Reshape(X, [-1]), X.ravel())


def test_attributes_of_each_kind():
    assert ops.Cast(X, to=ml_dtypes.int4).dtype == ml_dtypes.int4
    np.testing.assert_equal(ops.LeakyRelu(-X, alpha=2), -2 * X)
    np.testing.assert_equal(ops.Einsum(X, equation="ij->ji"), X.T)
    np.testing.assert_equal(ops.Transpose(X, perm=np.array([1, 0], np.int32)), X.T)
    np.testing.assert_equal(ops.ConstantOfShape([2], value=np.uint8([7])), np.uint8([7, 7]))
    assert ops.LabelEncoder(np.array(["b"]), keys_strings=["a", "b"], values_floats=[1, 2.5]).tolist() == [2.5]


def test_outputs_versions_and_domains():
    np.testing.assert_equal(ops.TopK(X, [1]), ([[2], [5]], [[2], [2]]))
    np.testing.assert_equal(ops.Split(X, [1, 2], axis=1), (X[:, :1], X[:, 1:]))
    assert len(ops.MaxPool(X[None], kernel_shape=[2], outputs=2)) == 2
    np.testing.assert_equal(ops.Unsqueeze(X, axes=[0], version=11), X[None])
    np.testing.assert_allclose(ops.Gelu(X, domain="com.microsoft"), ops.Gelu(X), rtol=1e-6)
    np.testing.assert_equal(ops.ConcatFromSequence(ops.SplitToSequence(X), axis=0), X)
    assert {"Conv", "MatMulNBits"} <= set(dir(ops))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: ops.Convolve, AttributeError, "no operator 'Convolve'"),
        (lambda: ops.Softmax(X, axes=1), tyke.BadArgument, "attribute 'axes'.*it has axis"),
        (lambda: ops.Softmax(X, axis=0.5), tyke.BadArgument, "attribute 'axis'"),
        (lambda: ops.Transpose(X, perm=1), tyke.BadArgument, "attribute 'perm': expected a list"),
        (lambda: ops.Relu(X, X), tyke.BadArgument, "takes only 1"),
        (lambda: ops.Add(X), tyke.Error, "Add"),
        (lambda: ops.Add(X, X.T), tyke.Error, r"\[2, 3\]"),
        (lambda: ops.Gelu(X, version=9), tyke.BadArgument, "no Gelu in opset 9"),
        (lambda: ops.If(True, then_branch=1), tyke.Unsupported, "session"),
    ],
)
def test_a_bad_call_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
