"""Pooling over windows, whole planes and regions."""

import itertools
import math

import numpy as np
from onnx import defs

from sweep import Case, sweep, wide

from .windows import average_pool, lp_pool, max_pool, with_magnitude

WINDOWS = [
    ((2, 3, 9, 37), {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]}),
    ((1, 2, 150), {"kernel_shape": [4], "pads": [3, 2]}),
    ((0, 2, 4), {"kernel_shape": [2]}),
    ((1, 2, 7, 8), {"kernel_shape": [3, 2], "strides": [3, 2], "pads": [1, 0, 1, 1], "ceil_mode": 1}),
    ((1, 1, 8, 21), {"kernel_shape": [2, 3], "dilations": [3, 2], "pads": [1, 2, 0, 1]}),
    ((1, 2, 5, 6), {"kernel_shape": [2, 3], "strides": [2, 2], "auto_pad": "SAME_LOWER"}),
    ((1, 2, 5, 17), {"kernel_shape": [4, 2], "auto_pad": "SAME_UPPER"}),
    ((1, 2, 3, 4, 5), {"kernel_shape": [2, 3, 2], "strides": [1, 1, 2], "auto_pad": "VALID"}),
    ((1, 1, 3, 2, 3, 70), {"kernel_shape": [2, 1, 2, 3], "strides": [1, 1, 1, 20], "pads": [1, 0, 0, 1] * 2}),
]


def windows(op, version, make):
    """Those whose attributes this version has."""
    known = defs.get_schema(op, version).attributes
    return [(shape, given) for shape, given in WINDOWS[: None if make.thorough else 6] if set(given) <= set(known)]


@sweep("MaxPool")
def max_pools(op, version, make, T):
    for number, (shape, attributes) in enumerate(windows(op, version, make)):
        x = make.any(T, shape) if number % 2 else make(T, shape, high=-1 if not T.is_unsigned else None)
        order = {"storage_order": number // 2 % 2} if version >= 8 else {}
        y, indices = max_pool(wide(x).astype(np.float64), **attributes, **order)
        yield Case([x], y, **attributes)
        if order:
            yield Case([x], [y, indices], **attributes, **order)


@sweep("AveragePool")
def average_pools(op, version, make, T):
    for (shape, attributes), count in itertools.product(windows(op, version, make), [None, 1][: 1 + (version >= 7)]):
        x = make(T, shape)
        y, magnitude = with_magnitude(average_pool, [wide(x)], count_include_pad=count, **attributes)
        yield Case([x], y, magnitude=magnitude, count_include_pad=count, **attributes)


def orders(version):
    return itertools.cycle([None, 1.5, 1.0] if version == 1 else [None, 3, 1])


@sweep("LpPool", ulps=8)
def lp_pools(op, version, make, T):
    for (shape, attributes), p in zip(windows(op, version, make), orders(version), strict=False):
        x = make(T, shape)
        yield Case([x], lp_pool(wide(x), p or 2, **attributes), p=p, **attributes)


@sweep("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool", ulps=16)
def global_pools(op, version, make, T):
    shapes = [(2, 3, 7, 7), (1, 2, 15), (0, 2, 3), (2, 3), (1, 2, 3, 11, 32)]
    for shape, p in zip(shapes, orders(version), strict=False):
        x = make(T, shape)
        over = {"axis": tuple(range(2, len(shape))), "keepdims": True}
        if op == "GlobalAveragePool":
            yield Case([x], wide(x).mean(**over), magnitude=np.abs(wide(x)).mean(**over))
        elif op == "GlobalMaxPool":
            x = make.any(T, shape) if p == 1 else x
            yield Case([x], wide(x).max(**over))
        else:
            yield Case([x], (np.abs(wide(x)) ** (p or 2)).sum(**over) ** (1 / (p or 2)), p=p)


@sweep("MaxUnpool", exact=True)
def max_unpool(make, T1):
    def case(shape, indexed, given=False, **attributes):
        x = make.any(T1, shape)
        indices = make.rng.permutation(math.prod(indexed))[: x.size].reshape(shape)
        y = np.zeros(indexed)
        y.flat[indices] = wide(x)
        return Case([x, indices, list(indexed)] if given else [x, indices], y, **attributes)

    yield case((2, 3, 2, 3), (2, 3, 4, 6), kernel_shape=[2, 2], strides=[2, 2])
    yield case((1, 2, 4), (1, 2, 7), kernel_shape=[3], strides=[2], pads=[1, 1])
    yield case((1, 2, 2, 2), (1, 2, 5, 5), given=True, kernel_shape=[2, 2], strides=[2, 2])
    yield case((1, 2, 4, 4), (1, 2, 8, 8), given=True, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    yield case((0, 2, 2), (0, 2, 3), kernel_shape=[2])


@sweep("MaxRoiPool")
def max_roi_pool(make, T):
    def bins(start, end, count):
        start, end = (int(math.copysign(math.floor(abs(v) + 0.5), v)) for v in (start, end))
        size = max(end - start + 1, 1)
        return [
            slice(max(start + i * size // count, 0), max(start - (-(i + 1) * size // count), 0)) for i in range(count)
        ]

    x = make(T, (2, 3, 7, 9))
    rois = np.array(
        [[0, 0, 0, 8, 6], [1, 1, 3, 5, 12], [1, -3, -1, 2, 1], [0, 6, 5, 2, 2], [0, 24, 24, 28, 28]], T.dtype
    )
    for scale, count in [(1.0, 5), (0.5, 5), (1.0, 0)]:
        y = np.zeros((count, 3, 2, 4))
        for region, (image, *corners) in enumerate(wide(rois[:count])):
            left, top, right, bottom = np.multiply(corners, scale)
            for (i, rows), (j, columns) in itertools.product(
                enumerate(bins(top, bottom, 2)), enumerate(bins(left, right, 4))
            ):
                if (part := wide(x)[int(image), :, rows, columns]).size:
                    y[region, :, i, j] = part.max(axis=(1, 2))
        yield Case([x, rois[:count]], y, pooled_shape=[2, 4], spatial_scale=scale)


def roi_samples(start, end, bins, extent, ratio, half_pixel):
    """[bin, sample, corner, pixel]: the weight of each pixel along one axis."""
    start, size = start - 0.5 * half_pixel, (end - start if half_pixel else max(end - start, 1)) / bins
    grid = ratio or max(math.ceil(size), 0)
    weights = np.zeros((bins, grid, 2, extent))
    for i, k in np.ndindex(bins, grid):
        at = start + (i + (k + 0.5) / grid) * size
        if -1 <= at <= extent:
            low, fraction = divmod(np.clip(at, 0, extent - 1), 1)
            weights[i, k, 0, int(low)], weights[i, k, 1, min(int(low) + 1, extent - 1)] = 1 - fraction, fraction
    return weights


@sweep("RoiAlign", ulps=16)
def roi_align(make, version, T1):
    x, images = make(T1, (2, 3, 6, 7)), np.array([1, 0, 1, 0])
    rois = np.array([[0, 0, 7, 4], [1.5, 2, 3, 2.5], [-4, -3, 12, 5], [2, 2, 2, 2]], T1.dtype)
    for mode, ratio, scale, coordinates in [
        (None, 0, 1.0, None),
        ("max", 2, 0.5, None),
        ("avg", 2, 1.0, "output_half_pixel"),
        ("max", 0, 1.0, None),
    ]:
        coordinates = coordinates if version >= 16 else None
        half_pixel = version >= 16 and coordinates is None
        y = np.zeros((len(rois), 3, 2, 4))
        for region, (left, top, right, bottom) in enumerate(wide(rois) * scale):
            rows, columns = (
                roi_samples(top, bottom, 2, 6, ratio, half_pixel),
                roi_samples(left, right, 4, 7, ratio, half_pixel),
            )
            terms = np.einsum("isah,jtbw,chw->cijstab", rows, columns, wide(x)[images[region]]).reshape(3, 2, 4, -1)
            if terms.size:
                y[region] = terms.max(axis=-1) if mode == "max" else terms.mean(axis=-1) * 4
        yield Case(
            [x, rois, images],
            y,
            magnitude=4.0,
            mode=mode,
            output_height=2,
            output_width=4,
            sampling_ratio=ratio,
            spatial_scale=scale,
            coordinate_transformation_mode=coordinates,
        )
    yield Case([x, rois[:0], images[:0]], np.zeros((0, 3, 1, 1)))
