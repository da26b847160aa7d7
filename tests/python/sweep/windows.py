"""NumPy references for windows that slide over [batch, channel, spatial axes...]. This module has no generator."""

import math

import numpy as np


class Window:
    """For each tap and output position, the flat index in a plane of what it reads.

    index:   [taps, outputs...]; 0 where it reads no element
    inside:  whether it reads an element
    counted: whether it reads an element or explicit padding
    """

    def __init__(
        self,
        extents,
        kernel_shape,
        strides=None,
        dilations=None,
        pads=None,
        auto_pad=None,
        ceil_mode=0,
        outputs=None,
        **_,
    ):
        rank = len(extents)
        strides, dilations, pads = strides or [1] * rank, dilations or [1] * rank, pads or [0] * 2 * rank
        self.extents, self.outputs = tuple(extents), []
        index, inside, counted = 0, True, True
        for axis, (size, kernel, stride, dilation) in enumerate(
            zip(extents, kernel_shape, strides, dilations, strict=True)
        ):
            reach, begin, end = (kernel - 1) * dilation + 1, pads[axis], pads[rank + axis]
            if outputs is not None:
                count = outputs[axis]
            elif auto_pad in ("SAME_UPPER", "SAME_LOWER"):
                count = math.ceil(size / stride)
                begin, end = split_padding((count - 1) * stride + reach - size, auto_pad)
            elif ceil_mode and auto_pad != "VALID":
                count = math.ceil((size + begin + end - reach) / stride) + 1
                count -= (count - 1) * stride >= size + begin
            else:
                count = (size + begin + end - reach) // stride + 1
            self.outputs.append(count)
            shape = [1] * 2 * rank
            shape[axis], shape[rank + axis] = kernel, count
            at = (np.arange(kernel)[:, None] * dilation + np.arange(count) * stride - begin).reshape(shape)
            index, inside, counted = index * size + at, inside & (at >= 0) & (at < size), counted & (at < size + end)
        flat = (math.prod(kernel_shape), *self.outputs)
        self.index, self.inside, self.counted = (a.reshape(flat) for a in (index * inside, inside, counted))

    def gather(self, x, padding=0):
        """[batch, channel, taps, outputs...]"""
        planes = x.reshape(*x.shape[:2], math.prod(self.extents))
        planes = np.concatenate([planes, np.full((*x.shape[:2], 1), padding, x.dtype)], axis=2)
        return planes[:, :, np.where(self.inside, self.index, -1)]

    def scatter(self, columns, zero=0):
        """The sum in each element of the [batch, channel, taps, outputs...] that would be gathered from it."""
        planes = np.full((*columns.shape[:2], math.prod(self.extents)), zero, columns.dtype)
        for tap, (index, inside) in enumerate(zip(self.index, self.inside, strict=True)):
            planes[:, :, index[inside]] += columns[:, :, tap][:, :, inside]
        return planes.reshape(*columns.shape[:2], *self.extents)


def split_padding(total, auto_pad):
    small, large = max(total, 0) // 2, (max(total, 0) + 1) // 2
    return (small, large) if auto_pad == "SAME_UPPER" else (large, small)


def per_channel(values, rank):
    return np.reshape(values, (-1, *[1] * (rank - 2)))


def apply_filters(columns, w, b=None, group=1):
    """Multiplies [batch, channel, taps, outputs...] by [filters, channels / group, taps...]."""
    batch, _, _, *outputs = columns.shape
    depth = math.prod(w.shape[1:])
    y = w.reshape(group, len(w) // group, depth) @ columns.reshape(batch, group, depth, math.prod(outputs))
    y = y.reshape(batch, len(w), *outputs)
    return y if b is None else y + per_channel(b, y.ndim)


def conv(x, w, b=None, group=1, **attributes):
    window = Window(x.shape[2:], **attributes | {"kernel_shape": w.shape[2:]})
    return apply_filters(window.gather(x), w, b, group)


def conv_transpose(x, w, b=None, group=1, output_padding=None, output_shape=None, auto_pad=None, **attributes):
    batch, channels, *sizes = x.shape
    rank, kernel = len(sizes), w.shape[2:]
    strides, dilations = (np.array(attributes.get(name) or [1] * rank) for name in ("strides", "dilations"))
    full = strides * (np.array(sizes) - 1) + (output_padding or 0) + (np.array(kernel) - 1) * dilations + 1
    pads = attributes.get("pads") or [0] * 2 * rank
    extents = full - pads[:rank] - pads[rank:]
    if output_shape or auto_pad in ("SAME_UPPER", "SAME_LOWER"):
        extents = np.array(output_shape or strides * sizes)
        pads = [split_padding(total, auto_pad)[0] for total in full - extents] * 2
    filters = w.reshape(group, channels // group, math.prod(w.shape[1:])).transpose(0, 2, 1)
    columns = filters @ x.reshape(batch, group, channels // group, math.prod(sizes))
    window = Window(extents, kernel, list(strides), list(dilations), pads, outputs=sizes)
    y = window.scatter(columns.reshape(batch, group * w.shape[1], math.prod(kernel), *sizes))
    return y if b is None else y + per_channel(b, y.ndim)


def max_pool(x, storage_order=0, **attributes):
    """The values of float64 `x`, and their indices."""
    window = Window(x.shape[2:], **attributes)
    values = window.gather(x, -np.inf)
    best = values.max(axis=2, keepdims=True)
    tap = (window.inside & ((values == best) | np.isnan(values))).argmax(axis=2)[:, :, None]
    index = np.take_along_axis(np.broadcast_to(window.index, values.shape), tap, 2)[:, :, 0]
    if storage_order:
        index = np.arange(math.prod(window.extents)).reshape(window.extents, order="F").ravel()[index]
    planes = np.arange(math.prod(x.shape[:2])).reshape(*x.shape[:2], *[1] * len(window.extents))
    return best[:, :, 0], np.where(window.inside.any(axis=0), planes * math.prod(window.extents) + index, -1)


def average_pool(x, count_include_pad=0, **attributes):
    window = Window(x.shape[2:], **attributes)
    taps = (window.counted if count_include_pad else window.inside).sum(axis=0)
    return window.gather(x).sum(axis=2) / np.maximum(taps, 1)


def lp_pool(x, p=2, **attributes):
    return (Window(x.shape[2:], **attributes).gather(np.abs(x) ** p).sum(axis=2)) ** (1 / p)


def with_magnitude(reference, operands, **attributes):
    """A reference that is linear in each operand, and the sum of its terms' absolute values."""
    absolute = [None if each is None else np.abs(each) for each in operands]
    return reference(*operands, **attributes), reference(*absolute, **attributes)
