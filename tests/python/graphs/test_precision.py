"""A pass may add precision and nothing else: what each kind of rewrite could lose, it keeps."""

import numpy as np
import pytest
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2
from onnx import TensorProto

from harness import assert_close, assert_exact, run
from harness.files import optimize
from pass_cases import Net, normalized

HALVES = [np.float16, bfloat16]


def outputs(net, names, **options):
    return run(net.model(names), net.inputs, **options)


def fed(net, value):
    name = net.input(*value.shape)
    net.inputs[name] = value.astype(net.dtype)
    return name


def pointwise(x, w):
    return np.einsum("nchw,mc->nmhw", x.astype(np.float64), w[:, :, 0, 0].astype(np.float64))


# Factors and sums after a convolution

RESCALINGS = {
    "divide": lambda n, y: n.Div(y, 16384.0),
    "multiply_by_channel": lambda n, y: n.Mul(np.full((8, 1, 1), 2.0**-14, n.dtype), y),
    "twice": lambda n, y: n.Mul(n.Mul(y, 2.0**-7), 2.0**-7),
    "batch_norm": lambda n, y: n.BatchNormalization(
        y, *(np.full(8, each, n.dtype) for each in (2.0**-14, 0, 0, 1)), epsilon=0.0
    ),
}


@pytest.mark.parametrize("passes", ["all", "no_fuse_conv"])
@pytest.mark.parametrize("form", RESCALINGS)
def test_a_factor_does_not_underflow_in_float16_weights(form, passes):
    net = Net(dtype=np.float16)
    x, w = fed(net, net.weights(1, 8, 3, 3, low=0.5) * 20000), net.weights(8, 8, 1, 1, low=0.5) / 8192
    [y] = outputs(net, RESCALINGS[form](net, net.Conv(x, w)), passes=passes)
    np.testing.assert_allclose(y, pointwise(net.inputs[x], w) / 16384, rtol=2e-3)


def test_a_factor_does_not_underflow_in_float_weights():
    net = Net()
    x, w = fed(net, net.weights(1, 8, 3, 3, low=0.5) * 1e30), net.weights(8, 8, 1, 1, low=0.5) * np.float32(1e-30)
    [y] = outputs(net, net.Mul(net.Conv(x, w), 1e-20))
    np.testing.assert_allclose(y, pointwise(net.inputs[x], w) * 1e-20, rtol=1e-6)


@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("group", [1, 8])
def test_narrow_weights_are_saved_as_they_were(dtype, group, tmp_path):
    net = Net(dtype=dtype, opset=22)
    w = net.weights(8, 8 // group, 3, 3)
    proto = net.model(net.Add(net.Mul(net.Conv(net.input(1, 8, 5, 5), w, group=group), 0.3), net.weights(8, 1, 1)))
    saved = optimize(proto, tmp_path)
    assert w.tobytes() in [each.raw_data for each in saved.graph.initializer]
    assert_close(run(saved, net.inputs), run(proto, net.inputs, passes="none"), 3e-2, 3e-2)


def test_weights_that_two_convolutions_scale_are_stored_once(tmp_path):
    net = Net()
    w = net.constant(net.weights(16, 16, 3, 3))
    proto = net.model([net.Mul(net.Conv(net.input(1, 16, 4, 4), w), factor) for factor in (0.3, 0.7)])
    assert sum(len(each.raw_data) for each in optimize(proto, tmp_path).graph.initializer) < 1.1 * 16 * 16 * 9 * 4
    assert_close(run(proto, net.inputs), run(proto, net.inputs, passes="none"), 1e-5, 1e-5)


def test_a_normalisation_of_values_far_from_zero_does_not_cancel():
    """x * scale + shift would round a product near 1e6 where (x - mean) * scale is exact."""
    net = Net()
    x = net.Conv(fed(net, 1e6 + np.round(net.weights(1, 8, 3, 3) * 8)), np.eye(8, dtype=np.float32)[..., None, None])
    x = net.MaxPool(x, kernel_shape=[1, 1])
    y = net.BatchNormalization(x, *(np.full(8, each, np.float32) for each in (0.3, 0, 1e6, 1)))
    assert_close(outputs(net, y), outputs(net, y, passes="none"), 1e-6, 1e-6)


@pytest.mark.parametrize("step", ["Floor", "Cast", "GreaterOrEqual"])
@pytest.mark.parametrize("product", ["MatMul", "Conv"])
def test_an_exact_quotient_stays_exact_where_a_step_reads_it(product, step):
    """41 / 41 is 1, but 41 times the float nearest to 1 / 41 is less."""
    net = Net()
    y = net.Div(getattr(net, product)(fed(net, np.ones((1, 1, 1, 1))), np.full((1, 1, 1, 1), 41, np.float32)), 41.0)
    y = {"Floor": lambda: net.Floor(y), "Cast": lambda: net.Cast(y, to=TensorProto.INT32)}.get(
        step, lambda: net.GreaterOrEqual(y, 1.0)
    )()
    assert outputs(net, y)[0].item() == 1


# Broadcasts


@pytest.mark.parametrize("centred", [True, False])
def test_a_fused_normalisation_broadcasts_its_input_to_its_scale(centred, tmp_path):
    net = Net()
    y = net.Add(net.Mul(normalized(net, net.input(3, ("width", 1)), [-1], centred), net.weights(8)), net.weights(8))
    assert "Normalization" in optimize(net.model(y), tmp_path).graph.node[0].op_type
    assert_close(outputs(net, y), outputs(net, y, passes="none"), 1e-6, 1e-6)


@pytest.mark.parametrize("empty", [(0,), (1, 0, 2, 2), (1, ("channels", 0), 2, 2)], ids=str)
def test_an_empty_part_of_a_concat_between_convolutions_is_skipped(empty):
    net = Net()
    joined = net.Concat(net.Conv(net.input(1, 8, 4, 4), net.weights(8, 8, 1, 1)), net.input(*empty), axis=1)
    y = [net.Conv(joined, net.weights(8, 8, 1, 1)), net.MaxPool(joined, kernel_shape=[3, 3])]
    assert_close(outputs(net, y), outputs(net, y, passes="none"), 1e-6, 1e-6)


# Values between narrow nodes

LARGE = {np.float16: 300, float8_e4m3fn: 30, float8_e5m2: 300}


def root_mean_square(net, x):
    return net.Sqrt(net.Div(net.ReduceSum(net.Mul(x, x), keepdims=0), 16.0))


@pytest.mark.parametrize("dtype", LARGE)
def test_a_sum_of_squares_may_pass_the_range_of_its_type(dtype):
    net = Net(dtype=dtype)
    x = fed(net, np.full(16, LARGE[dtype]))
    y = root_mean_square(net, x)
    assert_exact(outputs(net, y)[0], net.inputs[x][:1].reshape(()))
    for passes in ("none", "no_keep_in_float"):
        assert outputs(net, y, passes=passes)[0] != net.inputs[x][0]


@pytest.mark.parametrize("dtype", HALVES)
def test_a_small_term_survives_a_large_one(dtype):
    net = Net(dtype=dtype)
    x = fed(net, np.array([0.25, 0.5]))
    y = net.Sub(net.Reshape(net.Add(x, 4096.0), [2, 1]), 4096.0)
    assert outputs(net, y)[0].ravel().tolist() == [0.25, 0.5]
    assert outputs(net, y, passes="none")[0].ravel().tolist() == [0, 0]


@pytest.mark.parametrize("seen_by", ["output", "cast", "comparison", "product"])
def test_a_value_that_anything_else_sees_is_rounded_for_all_its_readers(seen_by):
    net = Net(dtype=np.float16)
    total = net.Add(fed(net, np.array([[0.25, 0.5]])), 4096.0)
    seen = {
        "output": lambda: total,
        "cast": lambda: net.Cast(total, to=TensorProto.FLOAT),
        "comparison": lambda: net.Equal(total, 4096.0),
        "product": lambda: net.MatMul(total, np.eye(2, dtype=np.float16)),
    }[seen_by]()
    names = [seen, net.Sub(total, 4096.0)]
    assert_exact(outputs(net, names), outputs(net, names, passes="none"))


def test_large_weights_stay_narrow_beside_float_values():
    net = Net(dtype=np.float16)
    y = net.Sub(net.Add(net.input(20_000), net.weights(20_000)), 1.0)
    *_, program = outputs(net, y, program=True)
    assert program.item().count("Cast") == 3  # the input, the weights and the result
