"""Resize as its text defines it, with positions as exact fractions and one matrix of weights for each axis."""

import math
from fractions import Fraction
from functools import cache

import numpy as np

HALF = Fraction(1, 2)
NEAREST = {
    "round_prefer_floor": lambda at: math.ceil(at - HALF),
    "round_prefer_ceil": lambda at: math.floor(at + HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


def filter_weight(mode, distance, a):
    d = abs(distance)
    if mode == "linear":
        return max(1 - d, 0)
    return (a + 2) * d**3 - (a + 3) * d**2 + 1 if d <= 1 else a * (d**3 - 5 * d**2 + 8 * d - 4) if d < 2 else 0


def positions(transform, old, new, scale, start, end):
    """Where each output lies in the input."""
    width = scale * old
    rule = {
        "half_pixel": lambda x: (x + HALF) / scale - HALF,
        "half_pixel_symmetric": lambda x: old * HALF * (1 - new / width) + (x + HALF) / scale - HALF,
        "pytorch_half_pixel": lambda x: (x + HALF) / scale - HALF if new > 1 else 0,
        "align_corners": lambda x: x * (old - 1) / (new - 1) if new > 1 else 0,
        "asymmetric": lambda x: x / scale,
        "tf_half_pixel_for_nn": lambda x: (x + HALF) / scale,
        "tf_crop_and_resize": lambda x: (old - 1) * (start + (end - start) * (x / (new - 1) if new > 1 else HALF)),
    }[transform]
    return tuple(rule(Fraction(x)) for x in range(new))


@cache
def weights(places, old, scale, mode, antialias=0, exclude_outside=0, cubic_coeff_a=-0.75):
    stretch = max(1 / scale, 1) if antialias and places else 1
    matrix = np.zeros((len(places), old))
    for row, at in zip(matrix, places, strict=True):
        for tap in range(math.floor(at - 2 * stretch), math.ceil(at + 2 * stretch) + 1):
            if 0 <= tap < old or not exclude_outside:
                row[min(max(tap, 0), old - 1)] += filter_weight(mode, (tap - at) / stretch, Fraction(cubic_coeff_a))
        row /= row.sum() or 1
    return matrix


def meant(scale, extent):
    """A float scale stands for the ratio of two sizes if it is the nearest to it, or gives that size in float."""
    scale = np.float32(scale)
    size = round(extent * float(scale))
    is_ratio = size and (np.float32(size / extent) == scale or np.float32(extent) * scale == size)
    return Fraction(size, extent) if is_ratio else Fraction(float(scale))


def resize(
    x,
    roi=None,
    scales=None,
    sizes=None,
    *,
    axes=None,
    mode="nearest",
    coordinate_transformation_mode="half_pixel",
    nearest_mode="round_prefer_floor",
    keep_aspect_ratio_policy="stretch",
    extrapolation_value=0,
    **filtering,
):
    """`x` must be of a wide type unless the mode is nearest."""
    axes = range(x.ndim) if axes is None else axes
    if sizes is None:
        ratios, bias = [meant(scale, x.shape[axis]) for scale, axis in zip(scales, axes, strict=True)], 0
    else:
        ratios, bias = [Fraction(int(size), x.shape[axis]) for size, axis in zip(sizes, axes, strict=True)], HALF
        if keep_aspect_ratio_policy != "stretch":
            ratios = [(min if keep_aspect_ratio_policy == "not_larger" else max)(ratios)] * len(ratios)
    crops = coordinate_transformation_mode == "tf_crop_and_resize"
    outside = []
    for i, (axis, scale) in enumerate(zip(axes, ratios, strict=True)):
        old, new = x.shape[axis], math.floor(x.shape[axis] * scale + bias)
        start, end = (Fraction(float(roi[i])), Fraction(float(roi[len(axes) + i]))) if crops else (0, 1)
        if (scale, start, end) == (1, 0, 1):
            continue
        places = positions(coordinate_transformation_mode, old, new, scale, start, end)
        if mode == "nearest":
            x = x.take(np.clip([NEAREST[nearest_mode](at) for at in places], 0, old - 1).astype(int), axis)
        else:
            x = np.moveaxis(np.tensordot(weights(places, old, scale, mode, **filtering), x, (1, axis)), 0, axis)
        outside.append((axis, [i for i, at in enumerate(places) if crops and not 0 <= at <= old - 1]))
    for axis, indices in outside:
        np.moveaxis(x, axis, 0)[indices] = extrapolation_value
    return x
