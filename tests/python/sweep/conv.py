"""Convolutions in ONNX's layout."""

import itertools
import math

import numpy as np

from sweep import Case, sweep, wide

from .windows import Window, apply_filters, conv, conv_transpose, per_channel, with_magnitude

# The shapes of X and W, and attributes.
LAYERS = [
    ((2, 3, 7, 11), (5, 3, 3, 3), {"pads": [1, 1, 1, 1]}),
    ((1, 6, 70), (14, 3, 4), {"group": 2, "strides": [2], "dilations": [3], "pads": [5, 0]}),
    ((2, 19, 5, 18), (19, 1, 3, 2), {"group": 19, "auto_pad": "SAME_LOWER"}),
    ((0, 2, 4), (3, 2, 2), {}),
    ((2, 34, 3, 5), (67, 34, 1, 1), {"kernel_shape": [1, 1]}),
    ((1, 45, 6, 5), (7, 45, 3, 3), {"strides": [2, 2], "auto_pad": "SAME_UPPER"}),
    ((1, 3, 7, 9), (3, 1, 3, 3), {"group": 3, "strides": [2, 2], "pads": [0, 1, 4, 0]}),
    ((1, 2, 3, 4, 5), (6, 1, 2, 3, 2), {"group": 2, "auto_pad": "VALID"}),
    ((1, 2, 2, 3, 2, 4), (3, 2, 2, 1, 2, 3), {"pads": [1, 0, 0, 1] * 2, "strides": [1, 2, 1, 1]}),
    ((1, 0, 4), (3, 0, 2), {}),
    ((1, 2, 0), (3, 2, 1), {"pads": [1, 1]}),
]


def layers(make):
    return LAYERS if make.thorough else LAYERS[:4]


def float_operands(make, T, x_shape, w_shape, channels, with_bias):
    """Small enough for no sum to pass the range of any float type."""
    operands = [make(T, x_shape, -1, 1), make(T, w_shape, -1, 1), make(T, (channels,)) if with_bias else None]
    return operands, [None if each is None else wide(each) for each in operands]


@sweep("Conv", ulps=8)
def convolve(make, T):
    for number, (x_shape, w_shape, attributes) in enumerate(layers(make)):
        operands, exact = float_operands(make, T, x_shape, w_shape, w_shape[0], number % 3 != 1)
        y, magnitude = with_magnitude(conv, exact, **attributes)
        yield Case(operands, y, magnitude=magnitude, constants=[1] * (number % 2), **attributes)


@sweep("FusedConv", ulps=8)
def fused_conv(make, T):
    x_shape, w_shape, attributes = LAYERS[0]
    operands, exact = float_operands(make, T, x_shape, w_shape, w_shape[0], True)
    y, magnitude = with_magnitude(conv, exact, **attributes)
    yield Case(operands, np.maximum(y, 0), magnitude=magnitude, activation="Relu", **attributes)
    scale, shift = make("float", (5, 1, 1)), make("float", (5, 1, 1))
    rescaled = dict(magnitude=magnitude * np.abs(scale) + np.abs(shift), **attributes)
    yield Case([*operands, None, scale, shift], y * scale + shift, **rescaled)
    for shape in [y.shape, (5, 1, 1), (), (3, 1, 1, 1, 11)]:
        residual = make(T, shape)
        yield Case(
            [*operands, residual],
            np.clip(y + wide(residual), -1, 2),
            magnitude=magnitude + np.abs(wide(residual)),
            activation="Clip",
            activation_params=[-1.0, 2.0],
            **attributes,
        )


@sweep("ConvTranspose", ulps=8)
def convolve_transposed(make, T):
    transposed = [
        ((2, 3, 4, 5), (3, 4, 3, 3), {"strides": [2, 2], "pads": [1, 0, 1, 2], "output_padding": [1, 0]}),
        ((1, 4, 530), (4, 11, 16), {"group": 2, "strides": [8], "pads": [4, 4]}),
        ((1, 2, 3, 2), (2, 2, 3, 4), {"strides": [2, 3], "output_padding": [1, 2], "output_shape": [5, 8]}),
        ((1, 2, 3, 3), (2, 1, 3, 2), {"strides": [2, 1], "auto_pad": "SAME_UPPER", "group": 2}),
        ((1, 2, 3, 3), (2, 3, 3, 2), {"strides": [2, 1], "auto_pad": "SAME_LOWER"}),
        ((1, 1, 3), (1, 2, 3), {"strides": [3], "output_shape": [11]}),
        ((1, 3, 2, 3, 2), (3, 2, 2, 2, 3), {"dilations": [2, 1, 3]}),
        ((0, 2, 3), (2, 2, 2), {}),
        ((1, 0, 3), (0, 2, 2), {}),
    ]
    for number, (x_shape, w_shape, attributes) in enumerate(transposed if make.thorough else transposed[:4:2]):
        channels = w_shape[1] * attributes.get("group", 1)
        operands, exact = float_operands(make, T, x_shape, w_shape, channels, number % 3 != 1)
        y, magnitude = with_magnitude(conv_transpose, exact, **attributes)
        yield Case(operands, y, magnitude=magnitude, **attributes)


def centred(codes, zero_point=None):
    zero = 0 if zero_point is None else per_channel(zero_point.astype(np.int64), codes.ndim + 1)
    return codes.astype(np.int64) - zero


@sweep("ConvInteger", pairs=("T1", "T2"))
def convolve_integers(make, T1, T2):
    for number, (x_shape, w_shape, attributes) in enumerate(LAYERS):
        x, w = make.any(T1, x_shape), make.any(T2, w_shape)
        for x_zero, w_zero in [(None, None), (make.any(T1, ()), make.any(T2, w_shape[: number % 2]))]:
            y = conv(centred(x, x_zero), centred(w, w_zero), **attributes)
            yield Case([x, w, x_zero, w_zero], y, constants=[1, 3] * (number % 3 != 0), **attributes)
    x, w = np.full((1, 64, 3, 3), T1.info.max, T1.dtype), np.full((2, 64, 3, 3), T2.info.min, T2.dtype)
    yield Case([x, w, T1.info.min, T2.info.max], np.full((1, 2, 1, 1), -255 * 255 * 576))


def quantize(real, scale, zero_point):
    limits = np.iinfo(zero_point.dtype)
    return np.clip(np.rint(real / scale) + zero_point, limits.min, limits.max).astype(np.int64)


def qlinear_operands(make, types, x_shape, w_shape, each_channel, **attributes):
    """QLinearConv's inputs and its real result. Scales are powers of two, so float32 meets every tie exactly."""
    x, w = make.any(types["T1"], x_shape), make.any(types["T2"], w_shape)
    shape = w_shape[:1] if each_channel else ()
    x_zero, w_zero, y_zero = make(types["T1"]), make(types["T2"], shape), make(types["T3"])
    w_scale, bias = np.float32(2.0) ** make("int8", shape, -2, 0), make("int32", w_shape[:1], -9000, 9000)
    real = conv(centred(x, x_zero), centred(w, w_zero), bias, **attributes) * 0.5 * per_channel(w_scale, x.ndim)
    return [x, np.float32(0.5), x_zero, w, w_scale, w_zero, np.float32(256), y_zero, bias], real


@sweep("QLinearConv", pairs=("T1", "T2", "T3"))
def qlinear_conv(make, types):
    for number, (x_shape, w_shape, attributes) in enumerate(LAYERS):
        operands, real = qlinear_operands(make, types, x_shape, w_shape, number % 2, **attributes)
        yield Case(operands, quantize(real, *operands[6:8]), constants=range(1, 9 * (number % 3 != 0)), **attributes)


def deformed_columns(x, offset, mask, kernel_shape, offset_group, strides=None, dilations=None, pads=None, **_):
    """Linear interpolation as a sum over all pixels, each weighted by a tent around the sampled point."""
    batch, channels, *extents = x.shape
    rank, taps, outputs = len(extents), math.prod(kernel_shape), offset.shape[2:]
    strides, dilations, pads = strides or [1] * rank, dilations or [1] * rank, pads or [0] * rank
    offset = offset.reshape(batch, offset_group, taps, rank, -1)
    weights = (
        np.ones((*offset.shape[:3], offset.shape[4], 1)) if mask is None else mask.reshape(*offset.shape[:3], -1, 1)
    )
    tap, pixel, element = (np.indices(shape).reshape(rank, -1) for shape in (kernel_shape, outputs, extents))
    for axis in range(rank):
        at = tap[axis][:, None] * dilations[axis] + pixel[axis] * strides[axis] - pads[axis] + offset[:, :, :, axis]
        weights = weights * np.maximum(1 - np.abs(at[..., None] - element[axis]), 0)
    planes = x.reshape(batch, offset_group, channels // offset_group, -1)
    return np.einsum("ngtpe,ngce->ngctp", weights, planes).reshape(batch, channels, taps, *outputs)


@sweep("DeformConv", ulps=16)
def deform_conv(make, T):
    for x_shape, w_shape, offset_group, masked, attributes in [
        ((2, 6, 5, 6), (4, 3, 3, 2), 3, True, {"group": 2, "pads": [1, 0, 1, 1]}),
        ((1, 44, 4, 4), (3, 44, 3, 3), 2, False, {}),
        ((1, 2, 90), (3, 2, 3), 1, True, {"dilations": [2]}),
        ((1, 2, 3, 4, 3), (2, 2, 2, 2, 1), 2, False, {"strides": [1, 2, 1]}),
    ]:
        (x, w, b), exact = float_operands(make, T, x_shape, w_shape, w_shape[0], masked)
        outputs, fields = Window(x_shape[2:], w_shape[2:], **attributes).outputs, offset_group * math.prod(w_shape[2:])
        offset = make(T, (len(x), fields * len(outputs), *outputs), -2, 2)
        mask = make(T, (len(x), fields, *outputs), 0, 1) if masked else None

        def reference(x, w, b, offset=offset, mask=mask, offset_group=offset_group, **attributes):
            columns = deformed_columns(
                x, wide(offset), None if mask is None else wide(mask), w.shape[2:], offset_group, **attributes
            )
            return apply_filters(columns, w, b, attributes.get("group", 1))

        y, magnitude = with_magnitude(reference, exact, **attributes)
        yield Case([x, w, offset, b, mask], y, magnitude=magnitude + 1, offset_group=offset_group, **attributes)


@sweep("Col2Im")
def col2im(make, T):
    for planes, image, block, attributes in [
        ((2, 3), [4, 5], [2, 3], {}),
        ((1, 2), [6, 7], [2, 2], {"strides": [2, 3], "dilations": [2, 1], "pads": [1, 0, 0, 2]}),
        ((1, 1), [3, 2, 4], [2, 1, 2], {}),
        ((0, 2), [3, 3], [2, 2], {}),
    ]:
        window = Window(image, block, **attributes)
        shape = (planes[0], planes[1] * math.prod(block), math.prod(window.outputs))
        x = make.any(T, shape) if T.is_integer else make(T, shape)
        columns = wide(x).reshape(*planes, *window.index.shape)
        magnitude = window.scatter(np.abs(columns)) if T.is_float or T.is_complex else 0.0
        y = window.scatter(columns, "" if T.name == "string" else 0)
        yield Case([x, image, block], y, magnitude=magnitude, constants=[2], **attributes)


@sweep("CausalConvWithState", ulps=8)
def causal_conv(make, version, T):
    settings = itertools.cycle([(True, None), (False, "silu"), (True, "swish"), (False, "none"), (True, "silu")])
    for (length, kernel), (stateful, activation) in zip(
        [(17, 4), (2, 4), (1, 4), (16, 1), (0, 3), (33, 2)], settings, strict=False
    ):
        (x, w, b), exact = float_operands(make, T, (2, 3, length), (3, 1, kernel), 3, stateful)
        dilation = 1 + length % 3 if version >= 29 else 1
        past = make(T, (2, 3, (kernel - 1) * dilation))
        joined = np.concatenate([wide(past) * stateful, exact[0]], axis=2)
        y, magnitude = with_magnitude(conv, [joined, *exact[1:]], group=3, dilations=[dilation])
        y = y / (1 + np.exp(-y)) if activation in ("silu", "swish") else y
        yield Case(
            [x, w, b, past if stateful else None],
            [y, joined[:, :, length:]],
            magnitude=[magnitude, 0.0],
            activation=activation,
            dilation=dilation if version >= 29 else None,
        )
