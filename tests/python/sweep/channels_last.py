"""The operators that convolutional networks are lowered to."""

import numpy as np

from sweep import Case, sweep, wide

from .conv import LAYERS, centred, qlinear_operands, quantize
from .pool import WINDOWS
from .windows import average_pool, conv, max_pool, per_channel, with_magnitude


def last(x):
    return np.ascontiguousarray(np.moveaxis(x, 1, -1))


@sweep("ChannelsLastConv", ulps=8)
def channels_last_conv(make, T):
    def case(x_shape, w_shape, attributes, residual_shape=None, cuts=(), adjusted=False, pixels=None, scaled=False):
        x, w, b = make("float", x_shape), make(T, w_shape, -1, 1), make("float", w_shape[:1])
        scale, shift = (make("float", x_shape[1:2]) if adjusted else None for _ in range(2))
        given = (
            np.maximum(wide(x) * per_channel(scale, x.ndim) + per_channel(shift, x.ndim), 0) if adjusted else wide(x)
        )
        factors = make("float", w_shape[:1]) if scaled else np.ones(w_shape[0])
        scaled_w = wide(w) * factors.reshape(-1, *[1] * (w.ndim - 1))
        y, magnitude = with_magnitude(conv, [given, scaled_w, wide(b)], **attributes)
        if pixels:  # Winograd's terms come from a whole block
            magnitude = np.full_like(y, 4 * magnitude.max())
        residual = None if residual_shape is None else make("float", residual_shape or y.shape)
        y = y if residual is None else np.maximum(y + residual, 0)
        inputs = [
            w,
            b,
            None if residual is None else last(residual),
            scale,
            shift,
            *map(last, np.split(x, cuts, axis=1)),
        ]
        return Case(
            inputs,
            last(y),
            magnitude=last(np.broadcast_to(magnitude + 4, y.shape)),
            constants=[0, 1],
            input_relu=int(adjusted),
            pixels=pixels,
            output_scale=factors.tolist() if scaled else None,
            activation=None if residual is None else "Relu",
            **attributes,
        )

    for number, layer in enumerate(LAYERS):
        if 0 not in layer[1]:
            yield case(*layer, residual_shape=() if number % 2 else None, scaled=number % 3 == 0)
    yield case(*LAYERS[0], residual_shape=(2, 5, 1, 1), cuts=[1])
    yield case((1, 300, 1, 1), (20, 300, 1, 1), {}, residual_shape=(2, 20, 3, 3))
    yield case((1, 52, 15, 15), (40, 52, 1, 1), {}, cuts=[16, 19], adjusted=True)
    yield case((1, 16, 4, 21), (16, 1, 1, 3), {"group": 16})
    for kernel, stride in [(3, 1), (3, 2), (5, 1), (5, 2), (7, 1)]:
        yield case((2, 19, 6, 9), (19, 1, kernel, kernel), {"group": 19, "strides": [1, stride], "pads": [1, 3, 2, 1]})
    yield case((1, 19, 6, 9), (19, 1, 3, 3), {"group": 19}, scaled=True)
    for filters in (1, 2, 5, 8):  # too few to fill a vector
        yield case((2, 9, 5, 40), (filters, 9, 3, 15), {"pads": [1, 7, 0, 2], "strides": [1, 2]}, residual_shape=())
    yield case((1, 1, 300), (1, 1, 64), {"strides": [2]})
    for pixels in (36, 10000):
        yield case((1, 32, 9, 9), (20, 32, 3, 3), {}, pixels=pixels, scaled=True)
        yield case((2, 17, 9, 14), (70, 17, 3, 3), {"pads": [1, 1, 1, 1]}, residual_shape=(), pixels=pixels)
        yield case((1, 32, 6, 402), (16, 32, 3, 3), {}, pixels=pixels)
        yield case((1, 270, 3, 2), (16, 270, 3, 3), {"pads": [0, 2, 1, 0]}, cuts=[7], adjusted=True, pixels=pixels)


@sweep("ChannelsLastPool")
def channels_last_pool(make):
    for (batch, _, *extents), attributes in [*WINDOWS, ((2, 0, 9, 11), {})]:
        window = attributes or {"kernel_shape": extents}
        for channels in (3, 32, 275):
            x = make("float", (batch, channels, *extents))
            yield Case([last(x)], last(max_pool(wide(x), **window)[0]), **attributes)
            y, magnitude = with_magnitude(average_pool, [wide(x)], count_include_pad=channels % 2, **window)
            yield Case(
                [last(x)], last(y), magnitude=last(magnitude), average=1, count_include_pad=channels % 2, **attributes
            )


@sweep("ChannelsLastQLinearConv", pairs=("T1", "T2", "T3"))
def channels_last_qlinear_conv(make, types, T1, T2, T3):
    x, w = np.full((1, 4, 4, 256), T1.info.max, T1.dtype), np.full((16, 256, 3, 3), T2.info.min, T2.dtype)
    extremes = [x, 1, T1.info.min, w, 1, T2.info.max, 1, 9, [255 * 255 * 9 * 256] * 16]
    yield Case(extremes, np.full((1, 2, 2, 16), 9), constants=range(1, 9), pixels=1000)

    winograd = ((2, 17, 5, 9), (19, 17, 3, 3), {"pads": [1, 0, 1, 1], "pixels": 1000})
    for number, (x_shape, w_shape, attributes) in enumerate([*LAYERS, winograd]):
        (x, *operands), real = qlinear_operands(make, types, x_shape, w_shape, number % 2, **attributes)
        y_scale, y_zero = operands[5:7]
        bias = make("int16", w_shape[:1]).astype(np.float32) * 64
        y = quantize(np.maximum(real + per_channel(bias, x.ndim), 0), y_scale, y_zero)
        yield Case(
            [last(x), *operands, *[None] * 5, bias], last(y), constants=range(1, 9), activation="Relu", **attributes
        )

        residual = make.any(T3, y.shape if number % 3 else (*y.shape[:-1], 1))
        zero, sum_zero = make(T3), make(T3)
        total = centred(quantize(real, y_scale, y_zero), y_zero) * 256 + centred(residual, zero) * 128
        y = quantize(np.maximum(total, 0) if number % 2 else total, 512, sum_zero)
        yield Case(
            [last(x), *operands, last(residual), np.float32(128), zero, np.float32(512), sum_zero],
            last(y),
            sum_relu=number % 2,
            **attributes,
        )


@sweep("ChannelsLastConvInteger", pairs=("T1", "T2"))
def channels_last_conv_integer(make, T1, T2):
    depthwise = [
        ((2, channels, 7, 16), (channels, 1, *kernel), {"group": channels, "pads": [1, 2, 2, 0], **attributes})
        for channels, kernel, attributes in [
            (70, (3, 3), {}),
            (19, (5, 5), {"strides": [2, 2]}),
            (150, (2, 3), {"dilations": [2, 3]}),
        ]
    ]
    for number, (x_shape, w_shape, attributes) in enumerate([*LAYERS, *depthwise]):
        x, x_zero = make.any(T1, x_shape), make.any(T1, ())
        middle = np.array(T2.info.min + 128, T2.dtype)
        # Weights of full range, of seven bits, and with a zero point off the middle each have their own loops.
        for w, w_zero in [
            (make.any(T2, w_shape), middle),
            ((make("int8", w_shape, -64, 63) + np.int16(middle)).astype(T2.dtype), middle),
            (make.any(T2, w_shape), make.any(T2, w_shape[: number % 2])),
        ]:
            scale, bias = np.float32(2.0) ** make("int8", w_shape[: number % 2], -2, 0), make("int8", w_shape[:1])
            y = conv(centred(x, x_zero), centred(w, w_zero), **attributes) * per_channel(scale, x.ndim)
            residual = make("int8", y.shape if number % 3 else (*y.shape[:-1], 1)).astype(np.float32)
            y = np.maximum(y + per_channel(bias, x.ndim) + residual, 0)
            inputs = [last(x), w, x_zero, w_zero, scale, bias.astype(np.float32), last(residual)]
            yield Case(inputs, last(y), constants=[1, 3], activation="Relu", **attributes)


@sweep("ChannelsLastCodePool")
def channels_last_code_pool(make, T):
    for channels in (3, 16, 27, 100):
        x, zero, y_zero = make.any(T, (2, channels, 8, 6)), make.any(T, ()), make(T)
        window = {"kernel_shape": [3, 2], "strides": [2, 1], "pads": [1, 0, 1, 1]}
        yield Case([last(x)], last(max_pool(x.astype(float), **window)[0]), **window)
        x = make.any(T, (2, channels, 8, 4))
        for window in ({"kernel_shape": [2, 2], "pads": [1, 1, 0, 1]}, {}):
            means = average_pool(centred(x, zero).astype(float), **(window or {"kernel_shape": [8, 4]}))
            inputs = [last(x), np.float32(0.5), zero, np.float32(0.25), y_zero]
            yield Case(inputs, last(quantize(means * 0.5, 0.25, y_zero)), average=1, **window)


@sweep("ChannelsLastUnfold")
def channels_last_unfold(make, T):
    for batch, extents, strides, pads in [
        (1, [5], [4], [2, 3]),
        (2, [5], [3], [4, 0]),
        (2, [3, 4], [2, 3], [1, 2, 0, 1]),
        (1, [2, 3, 2], [2, 1, 2], [0, 1, 0, 1, 0, 0]),
    ]:
        count = len(extents)
        x = make.any(T, (batch, *extents, *strides, 5))
        order = [0, *(axis for i in range(1, count + 1) for axis in (i, i + count)), -1]
        y = x.transpose(order).reshape(batch, *np.multiply(extents, strides), 5)
        y = y[:, *(slice(pads[i], y.shape[i + 1] - pads[count + i]) for i in range(count))]
        yield Case([x.reshape(batch, *extents, -1)], y, strides=strides, pads=pads)


@sweep("ChannelsLastNorm", ulps=8)
def channels_last_norm(make):
    for shape, groups, offset in [((2, 6, 5), 3, 0), ((1, 20, 9, 15), 20, 0), ((2, 36, 70), 2, 1000)]:
        x, scale, bias = make("float", shape) + np.float32(offset), make("float", shape[1:2]), make("float", shape[1:2])
        grouped = wide(x).reshape(shape[0], groups, -1)
        normal = (grouped - grouped.mean(2, keepdims=True)) / np.sqrt(grouped.var(2, keepdims=True) + np.float32(1e-5))
        y = normal.reshape(shape) * per_channel(scale, x.ndim) + per_channel(bias, x.ndim)
        yield Case([last(x), scale, bias], last(y), magnitude=last(np.abs(y) + 4), num_groups=groups)
