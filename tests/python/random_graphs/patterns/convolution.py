"""Convolutions, what folds into them, and what stays with them in the channels-last layout."""

import math
from functools import partial

import numpy as np

from harness import round_to

from ..bounds import FLOAT
from .common import byte_type, carried_on, cast, set_aside, step_and_zero
from .elementwise import activation


def _image(g, x):
    spatial = [g.pick(1, 3, 4, 6, 9) for _ in range(g.pick(1, 2, 2, 2, 2, 3))]
    x = carried_on(g, x, [min(g.extent(), 2), g.pick(1, 3, 4, 8, 16), *spatial])
    if 0 in x.shape[1:]:
        raise ValueError("only the batch may be empty")
    return x


def _geometry(g, x, keep_shape=False):
    """The shape of a convolution's weights, and its attributes."""
    channels, count = x.shape[1], x.rank - 2
    group = g.pick(1, 1, 1, channels, math.gcd(channels, 2))
    filters = channels if keep_shape or (group == channels > 1) else group * g.pick(1, 3, 8, 8, 16, 20)
    size, dilation = g.pick(1, 3, 3, 5 if count < 3 else 1), g.pick(1, 1, 1, 2)
    attributes = {"group": group, "pads": [size // 2 * dilation] * 2 * count, "dilations": [dilation] * count}
    if not keep_shape and g.chance(0.3):
        attributes |= {"strides": [g.pick(1, 2)] * count, "pads": [g.pick(0, 1, 2) for _ in range(2 * count)]}
    return [filters, channels // group, *[size] * count], attributes


def _conv(g, x, keep_shape=False):
    shape, attributes = _geometry(g, x, keep_shape)
    weights = g.ordinary(*shape, scale=g.scale() / math.sqrt(math.prod(shape[1:])))
    return g.Conv(x, weights, g.ordinary(shape[0]) if g.chance() else None, **attributes)


def _batch_norm(g, x):
    """From opset 15 on, the parameters may have other types than the data."""
    first, second = (g.pick(g.type, g.type, "float", "float16") if g.opset >= 15 else g.type for _ in range(2))
    channels = x.shape[1]
    scale, bias = (g.ordinary(channels, element=first, scale=g.scale()) for _ in range(2))
    mean, variance = g.ordinary(channels, element=second), g.positive(channels, element=second, scale=g.scale())
    return g.BatchNormalization(x, scale, bias, mean, variance, epsilon=g.pick(None, 1e-3))


def _by_channel(g, x):
    channels = [x.shape[1], *[1] * (x.rank - 2)]
    shape = g.broadcastable(x.shape) if g.rarely() else g.pick(channels, channels, [1, *channels], [])
    op = g.pick(g.Mul, g.Add, g.Sub, g.Div)
    numbers = g.positive(*shape, scale=g.pick(1, -1) * g.scale())
    return op(numbers, x) if g.rarely() else op(x, numbers)


def _residual(g, x):
    earlier = [value for value in g.scope.values if value.shape == x.shape and value.type == x.type]
    other = g.pick(*earlier) if earlier and g.chance() else g.operand(*g.pick(x.shape, g.broadcastable(x.shape)))
    return g.pick(g.Add, g.Add, g.Sum)(x, other)


def _pool(g, x):
    count, size = x.rank - 2, g.pick(2, 3)
    window = {"kernel_shape": [size] * count, "pads": [g.pick(0, 1)] * 2 * count, "strides": [g.pick(1, 2)] * count}
    return g.pick(
        lambda: g.MaxPool(x, **window),
        lambda: g.AveragePool(x, count_include_pad=g.pick(0, 1), **window),
        lambda: g.pick(g.GlobalAveragePool, g.GlobalMaxPool)(x),
        lambda: g.ReduceMean(x, axes=list(range(g.pick(1, 2, 2), x.rank))),
    )()


def _concat(g, x):
    other = _conv(g, x, keep_shape=True) if g.chance() else g.input(*x.shape)
    return g.Concat(*g.pick((x, other), (other, x), (x, other, x)), axis=-1 if g.rarely() else g.pick(1, 1 - x.rank))


def _dense_layer(g, x):
    return _conv(g, g.Relu(_batch_norm(g, _concat(g, x))))


def _excitation(g, x):
    return g.Mul(x, g.Sigmoid(_conv(g, g.GlobalAveragePool(x), keep_shape=True)))


def _prelu(g, x):
    return g.PRelu(x, g.positive(x.shape[1], *[1] * (x.rank - 2), scale=0.2))


def _transposed_geometry(g, x):
    count, stride = x.rank - 2, g.pick(1, 2, 2, 3)
    attributes = {"strides": [stride] * count, "output_padding": [g.pick(0, stride - 1) for _ in range(count)]}
    if min(x.shape[2:]) > 2:
        attributes["pads"] = [g.pick(0, 1) for _ in range(2 * count)]
    return [x.shape[1], g.pick(1, 5, 16), *(g.pick(stride, 2 * stride, 3) for _ in range(count))], attributes


def _conv_transpose(g, x):
    shape, attributes = _transposed_geometry(g, x)
    return g.ConvTranspose(x, g.ordinary(*shape, scale=0.3), g.ordinary(shape[1]) if g.chance() else None, **attributes)


def _moved(g, x):
    """Operators that name axes, and only move elements."""
    spatial, axis = x.rank - 2, g.pick(1, -1, 1 - x.rank, 2)
    if x.rank == 4 and x.shape[1] % 2 == 0 and g.chance(0.4):
        groups = g.Reshape(x, [x.shape[0], 2, x.shape[1] // 2, *x.shape[2:]])
        return g.Reshape(g.Transpose(groups, perm=[0, 1, 2, 4, 3] if g.rarely() else [0, 2, 1, 3, 4]), list(x.shape))
    scales = np.float32([1, g.pick(1, 1, 2), *[2] * spatial])
    return g.pick(
        lambda: g.Pad(x, [0, *(g.pick(0, 1) for _ in range(spatial + 1))] * 2, mode=g.pick("constant", "edge")),
        lambda: g.Resize(x, np.float32([]), scales, coordinate_transformation_mode="asymmetric", nearest_mode="floor"),
        lambda: g.Slice(x, [x.shape[axis] // 2], [99], [axis]),
        lambda: g.Transpose(
            g.Identity(g.Transpose(x, perm=[0, *range(2, x.rank), 1])), perm=[0, x.rank - 1, *range(1, x.rank - 1)]
        ),
    )()


def _group_norm(g, x):
    groups = x.shape[1] if g.chance() else math.gcd(x.shape[1], 4)
    grouped = x if groups == x.shape[1] else g.Reshape(x, [0, groups, -1])
    y = g.InstanceNormalization(grouped, g.ordinary(groups), g.ordinary(groups))
    return y if grouped is x else g.Reshape(y, g.Shape(x))


def _hard_swish(g, x):
    ramp = g.Clip(g.Add(x, g.near(3.0)), g.number(0), g.number(g.near(6)))
    return g.Div(g.Mul(x, ramp), g.near(6.0)) if g.chance() else g.Mul(x, g.Div(ramp, g.near(6.0)))


def decoder_network(g, x):
    x = _conv(g, _image(g, x))
    for _ in range(g.pick(1, 2, 3)):
        x = g.pick(_conv_transpose, _moved, _moved, _group_norm, _hard_swish, _conv)(g, x)
    return x


def batch_norm_chain(g, x):
    x = _batch_norm(g, carried_on(g, x, [g.extent(), g.pick(1, 3, 8), *[3] * g.pick(0, 1, 2)]))
    for _ in range(g.pick(1, 2, 3)):
        x = g.pick(_by_channel, _by_channel, _batch_norm)(g, x)
    return x


def _epilogue(g, x):
    for step, probability in ((_batch_norm, 0.4), (_by_channel, 0.4), (_residual, 0.4), (activation, 0.6)):
        x = step(g, x) if g.chance(probability) else x
    return x


def network(g, x):
    x = _epilogue(g, _conv(g, _image(g, x)))
    for _ in range(g.pick(0, 0, 1, 2, 3)):
        x = g.pick(_conv, _pool, _pool, _concat, _dense_layer, _excitation, _prelu, _epilogue, _by_channel)(g, x)
    return x


def wide_three_by_three(g, x):
    """Large enough for Winograd's algorithms, which mix the pixels of a tile."""
    set_aside(g, x)
    x = g.input(1, g.pick(32, 40), g.pick(8, 14, 30), g.pick(9, 16, 32))
    for _ in range(g.pick(1, 1, 2)):
        weights = g.pick(g.ordinary, g.ordinary, g.positive)(16, x.shape[1], 3, 3, scale=0.1)
        x = g.Conv(x, weights, g.ordinary(16) if g.chance() else None, pads=[g.pick(0, 1, 1)] * 4)
        x = activation(g, x) if g.chance() else x
    return x


def _quantized_conv(g, x, x_parameters, y_parameters, keep_shape):
    shape, attributes = _geometry(g, x, keep_shape)
    codes, channels = byte_type(g), shape[:1] if g.opset >= 13 and g.chance() else []
    weights = g.ordinary(*shape, element=codes)
    parameters = step_and_zero(g, codes, *channels, step=0.01 / math.sqrt(math.prod(shape[1:])))
    if g.chance(0.3):
        bias = g.numbers.integers(-5000, 5000, shape[0], np.int32) if g.chance() else None
        return g.QLinearConv(x, *x_parameters, weights, *parameters, *y_parameters, bias, **attributes)
    weights = g.DequantizeLinear(weights, *parameters, axis=0 if channels else None)
    bias = g.ordinary(shape[0], element=FLOAT, scale=g.scale()) if g.chance() else None
    y = g.Conv(g.DequantizeLinear(x, *x_parameters), weights, bias, **attributes)
    limits = (round_to(np.array(limit), FLOAT) for limit in (0.0, g.pick(6.0, 0.4)))
    return g.QuantizeLinear(g.pick(lambda: y, lambda: g.Relu(y), lambda: g.Clip(y, *limits))(), *y_parameters)


def quantized_network(g, x):
    """Convolutions and residual sums on bytes, as static quantisation writes them."""
    codes = byte_type(g)
    parameters = step_and_zero(g, codes)
    x = g.QuantizeLinear(cast(g, _image(g, x), FLOAT), *parameters)
    for _ in range(g.pick(1, 1, 2)):
        has_residual = g.chance()
        y_parameters = step_and_zero(g, byte_type(g) if g.rarely() else codes)
        y = _quantized_conv(g, x, parameters, y_parameters, keep_shape=has_residual)
        if has_residual:
            read_as = step_and_zero(g, y.type) if g.rarely() else y_parameters
            total = g.Add(g.DequantizeLinear(y, *read_as), g.DequantizeLinear(x, *parameters))
            y_parameters = step_and_zero(g, codes, step=0.05)
            y = g.QuantizeLinear(g.Relu(total) if g.chance() else total, *y_parameters)
        x, parameters = y, y_parameters
    return cast(g, g.DequantizeLinear(x, *parameters), g.type) if g.chance() else x


def _on_reals(g, real):
    """What static quantisation puts between a DequantizeLinear and a QuantizeLinear. `real()` dequantises."""
    x = real()
    window = {"kernel_shape": [2] * (x.rank - 2), "pads": [1] * 2 * (x.rank - 2)}

    def transposed():
        shape, attributes = _transposed_geometry(g, x)
        codes = byte_type(g)
        channels = shape[1:2] if g.opset >= 13 and g.chance() else []
        weights = g.DequantizeLinear(g.ordinary(*shape, element=codes), *step_and_zero(g, codes, *channels, step=0.002))
        return g.ConvTranspose(x, weights, **attributes)

    def rounded(y):
        parameters = step_and_zero(g, byte_type(g))
        return g.DequantizeLinear(g.QuantizeLinear(y, *parameters), *parameters)

    return g.pick(
        lambda: g.Mul(x, rounded(g.Sigmoid(real()))),
        lambda: g.Mul(x, rounded(g.GlobalAveragePool(x))),
        lambda: g.Concat(x, rounded(g.Tanh(x)), axis=1),
        lambda: g.pick(g.MaxPool, g.AveragePool)(x, **window),
        lambda: g.MatMul(x, rounded(g.Transpose(x, perm=[*range(x.rank - 2), x.rank - 1, x.rank - 2]))),
        lambda: g.Softmax(x, axis=g.pick(1, -1) if g.opset >= 13 else -1),
        lambda: _moved(g, x),
        transposed,
    )()


def quantized_layers(g, x):
    """A convolution on bytes, and the other operators of such a network."""
    codes = byte_type(g)
    parameters, y_parameters = step_and_zero(g, codes), step_and_zero(g, codes)
    x = _quantized_conv(g, g.QuantizeLinear(cast(g, _image(g, x), FLOAT), *parameters), parameters, y_parameters, False)
    for _ in range(g.pick(1, 2)):
        parameters = y_parameters
        y_parameters = g.pick(parameters, step_and_zero(g, byte_type(g) if g.rarely() else codes))
        x = g.QuantizeLinear(_on_reals(g, partial(g.DequantizeLinear, x, *parameters)), *y_parameters)
    return cast(g, g.DequantizeLinear(x, *y_parameters), g.type)


def scaled_conv_integer(g, x):
    """As dynamic quantisation writes a convolution, after it has found the scale."""
    scale, zero = step_and_zero(g, byte_type(g))
    x = g.QuantizeLinear(cast(g, _image(g, x), FLOAT), scale, zero)
    (shape, attributes), codes = _geometry(g, x), byte_type(g)
    sums = g.ConvInteger(x, g.ordinary(*shape, element=codes), zero, g.ordinary(element=codes), **attributes)
    channels = [shape[0], *[1] * (x.rank - 2)]
    y = g.Mul(
        cast(g, sums, FLOAT), g.pick(g.feed, g.constant)(g.positive(*g.pick([], channels), element=FLOAT, scale=1e-4))
    )
    y = g.Add(y, g.ordinary(*channels, element=FLOAT)) if g.chance() else y
    return cast(g, g.Relu(y) if g.chance() else y, g.type)
