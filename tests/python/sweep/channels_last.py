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
    for kernel, stride in [(3, 1), (3, 2), (5, 1), (5, 2)]:
        yield case((2, 19, 6, 9), (19, 1, kernel, kernel), {"group": 19, "strides": [1, stride], "pads": [1, 3, 2, 1]})
    yield case((1, 19, 6, 9), (19, 1, 3, 3), {"group": 19}, scaled=True)
    for pixels in (36, 10000):
        yield case((1, 16, 9, 9), (20, 16, 3, 3), {}, pixels=pixels, scaled=True)
        yield case((2, 17, 9, 14), (70, 17, 3, 3), {"pads": [1, 1, 1, 1]}, residual_shape=(), pixels=pixels)
        yield case((1, 16, 6, 402), (16, 16, 3, 3), {}, pixels=pixels)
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
