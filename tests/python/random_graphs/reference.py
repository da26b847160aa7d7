"""The operators that the graphs use, on `Bounded` values. Each has ONNX's name, inputs and attributes.

Operands that the spec does not allow raise ValueError, as NumPy does.
"""

import math
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from onnx import TensorProto
from scipy import special

from harness import Type, round_to
from sweep.windows import conv_transpose

from .bounds import FLOAT, Bounded, at_corners, rising, rounded, stored, sum_of_products, unbounded_where, widened

BOOL, INT32, INT64 = Type.of("bool"), Type.of("int32"), Type.of("int64")


def _number(value, like):
    """An attribute, which is a float."""
    return Bounded.exactly(np.float32(value), like.type)


def _in_type(result, like):
    """The end of an operator that is computed in several steps and rounded to a narrow type once."""
    return stored(replace(result, type=like.type))


# Arithmetic


def Neg(x):
    return Bounded(x.type, -x.value, -x.high, -x.low)


def Abs(x):
    return Bounded(x.type, np.abs(x.value), np.maximum(np.maximum(x.low, -x.high), 0), x.magnitude)


def Add(a, b):
    return rounded(rising(np.add, a, b), a.magnitude + b.magnitude)


def Sum(*terms):
    return reduce(Add, terms)


def Sub(a, b):
    return Add(a, Neg(b))


def Mul(a, b):
    return rounded(at_corners(np.multiply, a, b))


def Div(a, b):
    if a.type.is_integer:  # the spec leaves division by zero open, and tyke gives 0
        return Bounded.exactly(np.where(b.value == 0, 0, np.trunc(a.value / b.value)), a.type)
    return rounded(unbounded_where((b.low <= 0) & (b.high >= 0), at_corners(np.divide, a, b)))


def Reciprocal(x):
    return Div(_number(1, x), x)


def Sqrt(x):
    return rounded(rising(np.sqrt, x))


def Pow(x, exponent):
    """The exponent is one number."""
    return rounded(at_corners(np.power, Abs(x) if exponent.value.item() % 2 == 0 else x, exponent))


def Max(a, b):
    return rising(np.maximum, a, b)


def Min(a, b):
    return rising(np.minimum, a, b)


def Greater(a, b):
    unknown = np.isnan(a.low) | np.isnan(b.low)
    return Bounded(BOOL, 1.0 * (a.value > b.value), 1.0 * (a.low > b.high), 1.0 * ((a.high > b.low) | unknown))


def Equal(a, b):
    """Of integers."""
    return Bounded.exactly(a.value == b.value)


def IsNaN(x):
    return Bounded(BOOL, 1.0 * np.isnan(x.value), np.zeros(x.shape), 1.0 * np.isnan(x.low))


def Where(condition, a, b):
    chosen = rising(lambda yes, no: np.where(condition.value != 0, yes, no), a, b)
    return unbounded_where(condition.low != condition.high, chosen)


# Activations


def _curve(function, x):
    """Kernels may flush a result below the smallest normal number to zero."""
    result = rising(function, x)
    return rounded(widened(result, float(x.as_computed().type.info.smallest_normal) * (result.magnitude > 0)))


def Erf(x):
    return _curve(special.erf, x)


def Exp(x):
    return _curve(np.exp, x)


def Tanh(x):
    return _curve(np.tanh, x)


def Sigmoid(x):
    return _curve(special.expit, x)


def Relu(x):
    return Max(x, _number(0, x))


def Clip(x, low=None, high=None):
    x = x if low is None else Max(x, low)
    return x if high is None else Min(x, high)


def LeakyRelu(x, alpha=0.01):
    return rounded(rising(lambda v: np.where(v < 0, v * np.float32(alpha), v), x))


def PRelu(x, slope):
    return rounded(at_corners(lambda v, s: np.where(v < 0, v * s, v), x, slope))


def HardSigmoid(x, alpha=0.2, beta=0.5):
    wide = x.as_computed()
    line = Add(Mul(wide, _number(alpha, wide)), _number(beta, wide))
    return _in_type(rising(lambda v: np.clip(v, 0, 1), line), x)


def HardSwish(x):
    wide = x.as_computed()
    line = Add(Div(wide, _number(6, wide)), _number(0.5, wide))
    return _in_type(Mul(wide, rising(lambda v: np.clip(v, 0, 1), line)), x)


def Gelu(x, approximate="none"):
    wide = x.as_computed()
    if approximate == "none":
        curve = Erf(rounded(rising(lambda v: v / math.sqrt(2), wide)))
    else:
        curve = Tanh(rounded(rising(lambda v: math.sqrt(2 / math.pi) * (v + 0.044715 * v**3), wide)))
    return _in_type(Mul(wide, Mul(Add(curve, _number(1, wide)), _number(0.5, wide))), x)


def Softmax(x, axis):
    """Along one axis, as from opset 13 on. A share is least where its own score is low and all others are high."""
    if x.value.size == 0:
        return x

    def largest(scores):
        return scores.max(axis, keepdims=True)

    def share(own, others):
        own, others = np.exp(own - largest(others)), np.exp(others - largest(others))
        rest = np.moveaxis(np.moveaxis(others, axis, -1) @ (1 - np.eye(x.shape[axis])), -1, axis)
        return np.where(np.isinf(own), 1, own / (own + rest))

    wide = x.as_computed()
    shifted = Sub(wide, Bounded.exactly(largest(x.value), wide.type))
    shares = Bounded(
        x.type, share(x.value, x.value), share(shifted.low, shifted.high), share(shifted.high, shifted.low)
    )
    shares = unbounded_where(np.isinf(largest(x.low)) | np.isinf(largest(x.high)), shares)
    return rounded(widened(shares, float(wide.type.info.smallest_normal)), terms=x.shape[axis])


# Sums and products


def ReduceSum(x, axes, keepdims=1):
    axes = tuple(axes.integers() if isinstance(axes, Bounded) else axes)

    def total(v):
        return v.sum(axes, keepdims=bool(keepdims))

    return rounded(rising(total, x), total(x.magnitude), terms=math.prod(x.shape[axis] for axis in axes))


def ReduceMean(x, axes, keepdims=1):
    total = ReduceSum(x.as_computed(), axes, keepdims)
    return _in_type(Div(total, _number(x.value.size // max(total.value.size, 1), total)), x)


def MatMul(a, b):
    return sum_of_products(np.matmul, a, b, a.shape[-1])


def Gemm(a, b, c=None, transA=0, transB=0, alpha=1.0, beta=1.0):
    left, right = (Transpose(x.as_computed()) if swap else x.as_computed() for x, swap in ((a, transA), (b, transB)))
    result = Mul(MatMul(left, right), _number(alpha, left))
    if c is not None:
        np.broadcast_to(c.value, result.shape)
        result = Add(result, Mul(c.as_computed(), _number(beta, left)))
    return _in_type(result, a)


def BatchNormalization(x, scale, bias, mean, variance, epsilon=1e-5):
    wide = x.as_computed()
    scale, bias, mean, variance = (
        _by_channel(replace(each, type=wide.type), x.rank) for each in (scale, bias, mean, variance)
    )
    factor = Div(scale, Sqrt(Add(variance, _number(epsilon, wide))))
    return _in_type(Add(Mul(Sub(wide, mean), factor), bias), x)


def _by_channel(x, rank):
    return rising(lambda v: v.reshape(-1, *[1] * (rank - 2)), x)


def _windows(x, kernel, pads=None, strides=None, dilations=None, fill=0.0):
    """[batch, channels, places..., cells of a window]"""
    count = len(kernel)
    pads, strides, dilations = pads or [0] * 2 * count, strides or [1] * count, dilations or [1] * count
    x = np.pad(x, [(0, 0), (0, 0), *zip(pads[:count], pads[count:], strict=True)], constant_values=fill)
    spans = [(size - 1) * step + 1 for size, step in zip(kernel, dilations, strict=True)]
    windows = sliding_window_view(x, spans, tuple(range(2, x.ndim)))
    windows = windows[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]
    return windows.reshape(*windows.shape[:-count], math.prod(kernel))


def Conv(x, w, bias=None, group=1, **window):
    depth = math.prod(w.shape[1:])

    def convolve(image, filters):
        cells = np.moveaxis(_windows(image, w.shape[2:], **window), -1, 2)
        batch, places = len(cells), cells.shape[3:]
        sums = filters.reshape(group, -1, depth) @ cells.reshape(batch, group, depth, math.prod(places))
        return sums.reshape(batch, len(filters), *places)

    return sum_of_products(convolve, x, w, depth, bias and _by_channel(bias, x.rank))


def ConvTranspose(x, w, bias=None, **attributes):
    def spread(image, filters):
        return conv_transpose(image, filters, **attributes)

    return sum_of_products(spread, x, w, math.prod(w.shape) // w.shape[1], bias and _by_channel(bias, x.rank))


def InstanceNormalization(x, scale, bias):
    wide, axes = x.as_computed(), range(2, x.rank)
    centred = Sub(wide, ReduceMean(wide, axes))
    normal = Div(centred, Sqrt(Add(ReduceMean(Mul(Abs(centred), Abs(centred)), axes), _number(1e-5, wide))))
    scale, bias = (_by_channel(each.as_computed(), x.rank) for each in (scale, bias))
    return _in_type(Add(Mul(normal, scale), bias), x)


def MaxPool(x, kernel_shape, **window):
    return rising(lambda v: _windows(v, kernel_shape, fill=-np.inf, **window).max(-1), x)


def AveragePool(x, kernel_shape, count_include_pad=0, **window):
    wide = x.as_computed()
    total = ReduceSum(rising(lambda v: _windows(v, kernel_shape, **window), wide), [-1], keepdims=0)
    counts = _windows(np.ones(x.shape), kernel_shape, fill=count_include_pad, **window).sum(-1)
    return _in_type(Div(total, Bounded.exactly(counts, wide.type)), x)


def GlobalAveragePool(x):
    return ReduceMean(x, range(2, x.rank))


def GlobalMaxPool(x):
    return rising(lambda v: v.max(tuple(range(2, x.rank)), keepdims=True), x)


# Types


def Cast(x, to):
    """This rounding is part of the model's meaning, so the bounds leave no room for skipping it."""
    element = Type.of(TensorProto.DataType.Name(to))
    return rising(lambda v: round_to(v, element) if element.is_float else np.trunc(v), x, element=element)


def _spread(parameter, x, axis, block_size=0):
    """A scale or zero point, in a shape that broadcasts to `x`."""
    if parameter is None or parameter.rank == 0:
        return parameter or _number(0, x)
    if block_size:
        return rising(lambda v: v.take(np.arange(x.shape[axis]) // block_size, axis), parameter)
    return rising(lambda v: v.reshape(-1, *[1] * (x.rank - 1 - axis % x.rank)), parameter)


def DequantizeLinear(x, scale, zero=None, axis=1, block_size=0):
    steps = Sub(replace(x, type=INT64), _spread(zero, x, axis, block_size))
    return Mul(replace(steps, type=scale.type), _spread(scale, x, axis, block_size))


def QuantizeLinear(x, scale, zero):
    """With one scale. The spec gives NaN no code."""
    info = zero.type.info
    steps = Div(x, scale)
    codes = rising(lambda v: np.clip(np.rint(v) + zero.value, info.min, info.max), steps, element=zero.type)
    return replace(codes, value=np.nan_to_num(codes.value))


def MatMulInteger(a, b, a_zero=None, b_zero=None):
    a, b = (Sub(replace(x, type=INT32), _spread(zero, x, -1)) for x, zero in ((a, a_zero), (b, b_zero)))
    return MatMul(a, b)


def ConvInteger(x, w, x_zero=None, w_zero=None, **attributes):
    x, w = (Sub(replace(each, type=INT32), _spread(zero, each, 0)) for each, zero in ((x, x_zero), (w, w_zero)))
    return Conv(x, w, **attributes)


def QLinearConv(x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias=None, **attributes):
    x, w = DequantizeLinear(x, x_scale, x_zero), DequantizeLinear(w, w_scale, w_zero, axis=0)
    bias = bias and Mul(replace(bias, type=FLOAT), Mul(x_scale, w_scale))
    return QuantizeLinear(Conv(x, w, bias, **attributes), y_scale, y_zero)


# Shapes and movement


def _list(argument):
    """A list that is an attribute in old opsets and an input in new ones."""
    return tuple(argument.integers() if isinstance(argument, Bounded) else argument)


def Identity(x):
    return x


def Dropout(x):
    return x


def Shape(x, start=0, end=None):
    return Bounded.exactly(x.shape[start:end], INT64)


def Size(x):
    return Bounded.exactly(x.value.size, INT64)


def ConstantOfShape(shape, value):
    return Bounded.exactly(np.full(shape.integers(), value[0], value.dtype))


def Range(start, limit, delta):
    return Bounded.exactly(np.arange(start.value, limit.value, delta.value), start.type)


def Reshape(x, shape, allowzero=0):
    target = shape.integers()
    if min(target, default=0) < -1 or (not allowzero and 0 in target[x.rank :]):
        raise ValueError(f"{target} is no shape")
    target = [x.shape[i] if extent == 0 and not allowzero else extent for i, extent in enumerate(target)]
    return rising(lambda v: v.reshape(target), x)


def Flatten(x, axis=1):
    return rising(lambda v: v.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:])), x)


def Expand(x, shape):
    return rising(lambda v: np.broadcast_to(v, np.broadcast_shapes(x.shape, _list(shape))), x)


def Transpose(x, perm=None):
    return rising(lambda v: v.transpose(perm), x)


def Unsqueeze(x, axes):
    return rising(lambda v: np.expand_dims(v, _list(axes)), x)


def Squeeze(x, axes=None):
    return rising(lambda v: v.squeeze(axes and _list(axes)), x)


def Concat(*parts, axis):
    return rising(lambda *values: np.concatenate(values, axis), *parts)


def Tile(x, repeats):
    return rising(lambda v: np.tile(v, repeats.integers()), x)


def Gather(x, indices, axis=0):
    if not np.all((-x.shape[axis] <= indices.value) & (indices.value < x.shape[axis])):
        raise ValueError("an index is out of range")
    return rising(lambda v: v.take(indices.value.astype(np.int64), axis), x)


def Slice(x, starts, ends, axes):
    index = [slice(None)] * x.rank
    for start, end, axis in zip(starts.integers(), ends.integers(), axes.integers(), strict=True):
        index[axis] = slice(start, end)
    return rising(lambda v: v[tuple(index)], x)


def Pad(x, pads, mode="constant"):
    return rising(lambda v: np.pad(v, np.reshape(pads.integers(), (2, -1)).T, mode), x)


def Resize(x, _roi, scales, **_nearest):
    """By whole numbers."""
    return rising(lambda v: reduce(lambda v, each: v.repeat(each[1], each[0]), enumerate(scales.integers()), v), x)
