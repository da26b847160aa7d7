"""The kernels that lowering picks give the values of the nodes they stand for, at any depth and any scale."""

import numpy as np
import pytest
from ml_dtypes import int2, int4, uint4

from harness import assert_exact, model, node, run
from harness.marks import needs

pytestmark = needs(*"Add Conv ConvInteger DequantizeLinear Gemm MatMul QuantizeLinear Relu Transpose".split())


def lowered(nodes, inputs, constants):
    proto = model(nodes, inputs, "y", constants)
    [y] = run(proto, inputs, threads=1)
    assert_exact(run(proto, inputs, threads=3), [y])
    return y


def as_written(nodes, inputs, constants):
    return run(model(nodes, inputs, "y", constants), inputs, passes="off")[0]


def far_codes(code, shape, high, seed=0):
    """Codes near one end of their range, and the zero point at the other end."""
    info, offsets = np.iinfo(code), np.random.default_rng(seed).integers(0, 9, shape)
    return (info.max - offsets if high else info.min + offsets).astype(code), code(info.min if high else info.max)


def centred(codes, zero):
    return codes.astype(np.float64) - zero


@pytest.mark.parametrize("depth", [32768, 32769, 36000, 140001])
@pytest.mark.parametrize(("a_code", "w_code", "high"), [(np.uint8, np.uint8, True), (np.int8, np.int8, False)])
def test_deep_product_of_dequantised_bytes(depth, a_code, w_code, high):
    (a, a_zero), (w, w_zero) = far_codes(a_code, (7, depth), True), far_codes(w_code, (3, depth), high, 1)
    w[1, depth // 3 :] = w_zero
    steps, bias = np.float32([0.5, 0.25, 0.125]), np.float32([1e6, -2e6, 3e6])
    constants = dict(a_step=np.float32(0.01), a_zero=a_zero, steps=steps, w_zero=np.full(3, w_zero), bias=bias)
    expected = centred(a, a_zero) @ centred(w, w_zero).T * constants["a_step"] * steps + bias
    gemm = [node("DequantizeLinear", "w,steps,w_zero", "fw", axis=0), node("Gemm", "fa,fw,bias", "y", transB=1)]
    matmul = [
        node("DequantizeLinear", "w,steps,w_zero", "fw", axis=1),
        node("MatMul", "fa,fw", "product"),
        node("Add", "product,bias", "y"),
    ]
    for nodes, weights in [(gemm, w), (matmul, w.T.copy())]:
        nodes = [node("DequantizeLinear", "a,a_step,a_zero", "fa"), *nodes]
        np.testing.assert_allclose(lowered(nodes, dict(a=a), constants | dict(w=weights)), expected, rtol=1e-6)


def test_deep_product_whose_weights_are_not_constant():
    (a, a_zero), (w, w_zero) = far_codes(np.uint8, (2, 3, 70000), True), far_codes(np.int8, (2, 70000, 2), False)
    inputs = dict(a=a, w=w, a_zero=np.array(a_zero), w_zero=np.array(w_zero), scale=np.float32([2, 3]))
    y = lowered([node("ScaledMatMulInteger", list(inputs), "y", domain="tyke")], inputs, {})
    np.testing.assert_allclose(y, centred(a, a_zero) @ centred(w, w_zero) * [2, 3], rtol=1e-6)


def quantized_conv(x_step, w_step, y_step, bias, x_zero, w, w_zero, **attributes):
    nodes = [
        node("DequantizeLinear", "x,x_step,x_zero", "fx"),
        node("DequantizeLinear", "w,w_step,w_zero", "fw"),
        node("Conv", "fx,fw,bias", "fy", **attributes),
        node("QuantizeLinear", "fy,y_step,y_zero", "y"),
    ]
    floats = dict(x_step=x_step, w_step=w_step, y_step=y_step, bias=np.broadcast_to(bias, len(w)))
    constants = dict(x_zero=x_zero, w=w, w_zero=w_zero, y_zero=np.uint8(128))
    return nodes, constants | {name: np.array(value, np.float32) for name, value in floats.items()}


def codes_of(steps):
    return np.clip(np.rint(steps) + 128, 0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("w_shape", "group"), [((3, 70001, 1), 1), ((18, 4100, 9), 1), ((4, 13, 3000), 2), ((2, 1, 40000), 2)]
)
@pytest.mark.parametrize(("code", "high"), [(np.uint8, True), (np.int8, False)])
def test_deep_convolution_of_dequantised_bytes(w_shape, group, code, high):
    x, x_zero = far_codes(np.uint8, (1, w_shape[1] * group, w_shape[2] + 7), True)
    w, w_zero = far_codes(code, w_shape, high, 1)
    windows = np.lib.stride_tricks.sliding_window_view(centred(x[0], x_zero), w_shape[2], 1)
    by_group = windows.reshape(group, -1, *windows.shape[1:]), centred(w, w_zero).reshape(group, -1, *w_shape[1:])
    sums = np.einsum("gcpt,gmct->gmp", *by_group).reshape(1, w_shape[0], -1)
    assert np.abs(sums).min() > 2**31

    # The bias takes off most of each sum, so that the codes show its low digits.
    bias = -sums.mean(axis=(0, 2)).astype(np.float32)
    nodes, constants = quantized_conv(1, 1, 1024, bias, x_zero, w, w_zero, group=group)
    assert_exact(lowered(nodes, dict(x=x), constants), codes_of((sums + bias[:, None]) / 1024))

    nodes = [node("ConvInteger", "x,w,x_zero,w_zero", "y", group=group)]
    wrapped = sums.astype(np.int64).astype(np.int32)
    assert_exact(lowered(nodes, dict(x=x), dict(w=w, x_zero=x_zero, w_zero=w_zero)), wrapped)


ALL_CODES = np.arange(256, dtype=np.uint8).reshape(1, 1, 256)
SMALL_WEIGHTS = np.arange(-20, 21, dtype=np.int8).reshape(-1, 1, 1)


@pytest.mark.parametrize(
    ("x_step", "w_step", "y_step", "bias"),
    [
        *[(1, 0.5, step, bias) for step in (3, 7, 41, 110) for bias in (0, 2.5)],  # ties
        (2.0**-75, 3 * 2.0**-76, 2.0**-145, 0),  # the product of the scales underflows
        (2.0**50, 2.0**50, 2.0**-50, 0),  # the multiplier overflows, and some sums are 0
        (2.0**50, 2.0**50, 2.0**-50, 2.0**105),  # so does the bias
        (1, 1, 2, np.inf),
    ],
)
def test_requantising_rounds_the_true_quotient(x_step, w_step, y_step, bias):
    nodes, constants = quantized_conv(x_step, w_step, y_step, bias, np.uint8(100), SMALL_WEIGHTS, np.int8(0))
    real = centred(ALL_CODES, 100) * SMALL_WEIGHTS[:, 0] * x_step * w_step + bias
    assert_exact(lowered(nodes, dict(x=ALL_CODES), constants), codes_of(real / y_step))


def test_requantising_nan_gives_the_zero_point():
    nodes, constants = quantized_conv(1, 1, 2, np.nan, np.uint8(100), SMALL_WEIGHTS, np.int8(0))
    assert_exact(lowered(nodes, dict(x=ALL_CODES), constants), as_written(nodes, dict(x=ALL_CODES), constants))


@pytest.mark.parametrize(("other_step", "sum_step"), [(1, 6), (3, 14), (1, 82), (2.0**100, 2.0**-100)])
@pytest.mark.parametrize("other_length", [256, 1])
def test_a_quantised_residual_rounds_the_true_quotient(other_step, sum_step, other_length):
    own = codes_of(centred(ALL_CODES, 100) * SMALL_WEIGHTS[:, 0] / 4)
    other = np.random.default_rng(0).integers(120, 136, (1, len(SMALL_WEIGHTS), other_length), np.uint8)
    zero, one = np.uint8(128), np.float32(1)
    constants = dict(one=one, x_zero=np.uint8(100), w=SMALL_WEIGHTS, y_step=np.float32(4), zero=zero)
    constants |= dict(other_step=np.float32(other_step), sum_step=np.float32(sum_step))
    names = [
        "x",
        "one",
        "x_zero",
        "w",
        "one",
        "",
        "y_step",
        "zero",
        "",
        "other",
        "other_step",
        "zero",
        "sum_step",
        "zero",
    ]
    inputs = dict(x=ALL_CODES.transpose(0, 2, 1).copy(), other=other.transpose(0, 2, 1).copy())
    y = lowered([node("ChannelsLastQLinearConv", names, "y", domain="tyke")], inputs, constants)
    expected = codes_of((centred(own, 128) * 4 + centred(other, 128) * other_step) / sum_step)
    assert_exact(y, expected.transpose(0, 2, 1).copy())


@pytest.mark.parametrize(("code", "zero"), [(np.int8, 0), (np.uint8, 77), (int4, 0), (uint4, 5), (int2, 0)])
@pytest.mark.parametrize("rows", [1, 2, 5])
@pytest.mark.parametrize(
    ("size", "spike", "step"), [(1, 1, 0.1), (1, 1e9, 0.1), (1, np.inf, 0.1), (1e37, 1, 1e-4), (1e-37, 1, 1e4)]
)
def test_a_narrow_weight_of_zero_adds_nothing(code, zero, rows, size, spike, step):
    rng = np.random.default_rng(0)
    x = (rng.uniform(0.5, 1, (rows, 70)) * size).astype(np.float32)
    x[:, 38] *= spike
    w = rng.integers(-1, 2, (70, 19))
    w[:, 3] = 0
    constants = dict(w=(w + zero).astype(code), step=np.float32(step), zero=np.array(zero).astype(code))
    y = lowered([node("DequantizeLinear", "w,step,zero", "fw"), node("MatMul", "x,fw", "y")], dict(x=x), constants)
    with np.errstate(invalid="ignore"):
        terms = x.astype(np.float64)[:, :, None] * (w * np.float64(constants["step"]))
    expected = terms.sum(axis=1)
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(y[~finite], expected[~finite])
    assert np.all(np.abs(y[finite] - expected[finite]) <= 1e-6 * np.abs(terms).sum(axis=1)[finite])


@pytest.mark.parametrize("value", [np.inf, np.nan])
@pytest.mark.parametrize(("group", "kernel"), [(16, 3), (16, 7), (1, 5)])
def test_padding_is_zeros_even_to_a_weight_that_is_not_finite(value, group, kernel):
    x, w = np.ones((1, 16, 8, 8), np.float32), np.ones((16, 16 // group, kernel, kernel), np.float32)
    w[3, 0, 0, 0] = value
    arguments = [node("Conv", "x,w", "y", group=group, pads=[kernel // 2] * 4)], dict(x=x), dict(w=w)
    y = lowered(*arguments)
    assert np.isnan(y[0, 3, 0]).all()
    assert np.isnan(y[0, 3, :, 0]).all()
    np.testing.assert_array_equal(y, as_written(*arguments))


@needs("AveragePool", "Conv", "GlobalAveragePool", "GlobalMaxPool", "MaxPool", "Mul", "Add", "Relu", "Transpose")
@pytest.mark.parametrize("shape", [(0, 16, 5, 5), (2, 16, 0, 5), (2, 16, 5, 0), (2, 16, 5, 5)])
@pytest.mark.parametrize("special", [0, np.nan, -np.inf])
@pytest.mark.parametrize(
    ("op", "attributes"),
    [
        ("Conv", dict(pads=[2] * 4)),
        ("MaxPool", dict(kernel_shape=[2, 2], pads=[1] * 4, strides=[2, 2], ceil_mode=1)),
        ("AveragePool", dict(kernel_shape=[2, 2], pads=[1] * 4)),
        ("GlobalAveragePool", {}),
        ("GlobalMaxPool", {}),
    ],
)
def test_a_window_after_a_scale_and_shift(shape, special, op, attributes):
    """The padding is not shifted, an image may be empty, and NaN reaches only its own windows."""
    rng = np.random.default_rng(0)
    x = rng.integers(-3, 4, shape).astype(np.float32)
    x[..., :1, 1:2, 3:4] = special
    sizes = dict(first=(16, 16, 1, 1), factor=(16, 1, 1), shift=(16, 1, 1), second=(16, 16, 3, 3))
    constants = {name: rng.integers(-3, 4, size).astype(np.float32) for name, size in sizes.items()}
    nodes = [
        node("Conv", "x,first", "a"),
        node("Relu", "a", "b"),
        node("Mul", "b,factor", "c"),
        node("Add", "c,shift", "d"),
        node(op, "d,second" if op == "Conv" else "d", "y", **attributes),
    ]
    arguments = nodes, dict(x=x), constants
    np.testing.assert_allclose(lowered(*arguments), as_written(*arguments), rtol=1e-6, strict=True)
