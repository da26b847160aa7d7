"""Operators that resample images, and the suppression of overlapping boxes."""

import itertools
import math

import numpy as np

from sweep import Case, round_to, sweep, wide

from .resize_reference import NEAREST, filter_weight, resize


def mixed_case(T, inputs, mix, **attributes):
    """A case whose output `mix` computes from the first input in a wide type.

    Integers round to nearest even and saturate, so their cases must have weights that are exact in binary.
    """
    x = wide(inputs[0])
    if T.is_float or T.is_complex:
        return Case(inputs, mix(x), magnitude=4 * abs(x).max(initial=0), **attributes)
    low, high = (0, 1) if T.name == "bool" else (T.info.min, T.info.max)
    return Case(inputs, np.clip(np.rint(mix(x.astype(float))), low, high).astype(np.int64), **attributes)


def legacy_cases(make, T, linear, case, scale_lists):
    """Before opset 11, positions are asymmetric, and nearest rounds down when growing and up when shrinking."""
    for scales in scale_lists:
        x, rule = make.any(T, (1, 2, 4, 5)), "floor" if min(scales) >= 1 else "ceil"
        inputs, attributes = case(x, scales)
        y = resize(x, scales=scales, coordinate_transformation_mode="asymmetric", nearest_mode=rule)
        yield Case(inputs, y, ulps=0, **attributes)
    if T.name != "string":
        how = {"scales": [1, 1, 2, 4], "mode": "linear", "coordinate_transformation_mode": "asymmetric"}
        inputs, attributes = case(make(T, (2, 1, 3, 9)), how["scales"])
        yield mixed_case(T, inputs, lambda x: resize(x, **how), mode=linear, **attributes)


@sweep("Upsample")
def upsample(make, version, T):
    def case(x, scales):
        if version == 1:
            return [x], {"height_scale": float(scales[2]), "width_scale": float(scales[3])}
        return ([x], {"scales": [float(scale) for scale in scales]}) if version < 9 else ([x, scales], {})

    scale_lists = [[1, 1, 2, 3], [1, 1, 1.5, 1], [1, 1, 1, 1]]
    yield from legacy_cases(make, T, "bilinear" if version == 1 else "linear", case, scale_lists)


def resize_settings(version):
    """For an input of shape [2, 5, 7]: roi, scales, sizes and attributes."""
    transforms = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    transforms += ["tf_half_pixel_for_nn"] * (version == 11) + ["half_pixel_symmetric"] * (version >= 19)
    for transform in transforms:
        yield None, [1, 0.5, 5.25], None, {"coordinate_transformation_mode": transform}
        yield None, None, [1, 9, 7], {"coordinate_transformation_mode": transform}
    yield None, None, [2, 0, 3], {}
    yield [0, -0.25, 0.25, 1, 1, 1.5], None, [2, 6, 4], {"coordinate_transformation_mode": "tf_crop_and_resize"}
    if version >= 18:
        for policy in ("not_larger", "not_smaller"):
            yield None, None, [4, 8], {"axes": [-1, 1], "keep_aspect_ratio_policy": policy}


@sweep("Resize")
def resize_cases(make, version, T, T1, T2):
    if version == 10:
        scale_lists = [[1, 1, 2, 2.5], [1, 0.5, 0.75, 0.625]]
        yield from legacy_cases(make, T, "linear", lambda x, scales: ([x, scales], {}), scale_lists)
        return

    def inputs(x, roi, scales, sizes):
        absent = [] if version == 11 else None
        return [x, roi or absent, scales or absent, sizes]

    filters = [{"mode": "linear"}, {"mode": "cubic"}, {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": 1}]
    filters += [{"mode": "linear", "antialias": 1}, {"mode": "cubic", "antialias": 1}] * (version >= 18)
    variants = zip(resize_settings(version), itertools.cycle(NEAREST), itertools.cycle(filters))
    for (*arguments, attributes), rule, filtering in variants:
        x, outside = make.any(T1, (2, 5, 7)), "" if T1.name == "string" else round_to(2, T1)
        y = resize(x, *arguments, nearest_mode=rule, extrapolation_value=outside, **attributes)
        yield Case(inputs(x, *arguments), y, ulps=0, nearest_mode=rule, extrapolation_value=2.0, **attributes)
        if T1.is_float or T1.is_complex:
            how = attributes | filtering | {"extrapolation_value": 2.0}
            x = make(T1, (2, 5, 7))
            yield mixed_case(T1, inputs(x, *arguments), lambda x, a=arguments, h=how: resize(x, *a, **h), **how)
    for mode in ("linear", "cubic") * (T1.name != "string"):
        arguments = inputs(make(T1, (3, 19)), None, [2, 2], None)
        yield mixed_case(T1, arguments, lambda x, m=mode: resize(x, scales=[2, 2], mode=m), mode=mode)
    if T1.name in ("int64", "uint64"):
        x = np.array([2**62 + 1, 2**62 + 5], T1)
        yield Case(inputs(x, None, [2], None), 2**62 + np.array([1, 2, 4, 5], object), mode="linear")


def axis_weights(coordinate, extent, mode, padding_mode, align_corners):
    """The share of each element of an axis in the sample at a coordinate."""
    low, high = (0, extent - 1) if align_corners else (-0.5, extent - 0.5)
    at = low + (coordinate + 1) / 2 * (high - low)
    if padding_mode == "border" and not low <= at <= high:
        at = min(max(at, 0), extent - 1)
    shares = np.zeros(extent)
    for tap in [round(at)] if mode == "nearest" else range(math.floor(at) - 1, math.floor(at) + 3):
        index = min(max(tap, 0), extent - 1) if padding_mode == "border" or high == low else tap
        while padding_mode == "reflection" and not 0 <= index < extent:
            index = int(2 * (low if index < 0 else high) - index)
        if 0 <= index < extent and (padding_mode != "zeros" or index == tap):
            shares[index] += 1 if mode == "nearest" else filter_weight(mode, tap - at, -0.75)
    return shares


def sample_grid(x, grid, **how):
    y = np.zeros((*x.shape[:2], *grid.shape[1:-1]), x.dtype)
    for image, *point in np.ndindex(grid.shape[:-1]):
        sample = x[image]
        for coordinate in grid[image, *point]:
            sample = sample @ axis_weights(coordinate, sample.shape[-1], **how)
        y[image, :, *point] = sample
    return y


@sweep("GridSample")
def grid_sample(make, version, T1, T2):
    shapes = [((2, 3, 4, 5), (3, 4))]
    shapes += [((1, 2, 3), (9,)), ((1, 2, 3, 1, 2), (2, 2, 3))] if version >= 20 else [((1, 1, 1, 3), (2, 3))]
    settings = itertools.product(["nearest", "linear", "cubic"], ["zeros", "border", "reflection"], [0, 1])
    for i, (mode, padding_mode, align_corners) in enumerate(settings):
        shape, points = shapes[(i + i // 6) % len(shapes)]
        grid = round_to(make.rng.integers(-20, 21, (shape[0], *points, len(points))) / 8, T2)
        how = {"mode": mode, "padding_mode": padding_mode, "align_corners": align_corners}
        attributes = how | {"mode": "bi" + mode if version == 16 and mode != "nearest" else mode}
        if mode == "nearest":
            x = make.any(T1, shape)
            places = sample_grid(np.arange(1.0, x.size + 1).reshape(shape), wide(grid), **how).astype(int)
            zero = np.array([""], object) if T1.name == "string" else np.zeros(1, T1)
            yield Case([x, grid], np.concatenate([zero, x.ravel()])[places], ulps=0, **attributes)
        elif T1.name != "string":
            inputs = [make(T1, shape), grid]
            yield mixed_case(T1, inputs, lambda x, g=grid, h=how: sample_grid(x, wide(g), **h), **attributes)


@sweep("AffineGrid")
def affine_grid(make, T1):
    for size, align_corners in itertools.product([(2, 3, 4, 5), (1, 1, 3, 1, 4), (0, 1, 2, 2)], [None, 1]):
        extents = size[2:]
        theta = make(T1, (size[0], len(extents), len(extents) + 1))
        ticks = [np.linspace(-1, 1, n) * (1 if align_corners else (n - 1) / n) for n in extents]
        points = np.stack([*np.meshgrid(*ticks, indexing="ij")[::-1], np.ones(extents)], -1)
        grid = np.einsum("nij,...j->n...i", wide(theta), points)
        yield Case([theta, list(size)], grid, magnitude=16, align_corners=align_corners)


def suppress(lows, highs, scores, most, iou_threshold, score_threshold):
    def iou(a, b):
        shared = np.prod(np.maximum(np.minimum(highs[a], highs[b]) - np.maximum(lows[a], lows[b]), 0))
        return shared and shared / (np.prod(highs[a] - lows[a]) + np.prod(highs[b] - lows[b]) - shared)

    kept = []
    for box in np.argsort(-scores, kind="stable"):
        if scores[box] > score_threshold and all(iou(box, other) <= iou_threshold for other in kept):
            kept.append(box)
    return kept[:most]


@sweep("NonMaxSuppression")
def non_max_suppression(make):
    limits = [(None, None, None), (3, None, None), (2**62, 0.25, 0.0), (5, 0.5, -1.0), (40, 1.0, None)]
    for count, centred, (most, iou, score) in itertools.product([0, 30], [None, 1], limits):
        boxes = make("int32", (2, count, 4), 0, 8).astype(np.float32)
        scores = make("int32", (2, 3, count), -9, 9).astype(np.float32)
        a, b = boxes[..., :2], boxes[..., 2:]
        lows, highs = (a - b / 2, a + b / 2) if centred else (np.minimum(a, b), np.maximum(a, b))
        least = -np.inf if score is None else score
        selected = [
            (image, kind, box)
            for image, kind in np.ndindex(2, 3)
            for box in suppress(lows[image], highs[image], scores[image, kind], most or 0, iou or 0, least)
        ]
        expected = np.array(selected, np.int64).reshape(-1, 3)
        yield Case([boxes, scores, most, iou, score], expected, center_point_box=centred)
