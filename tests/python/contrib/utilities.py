"""Forerunners of standard operators, and the small ones that converters write."""

import numpy as np

from .calls import Call, maker


@maker("ConvTransposeWithDynamicPads")
def conv_transpose(draw):
    rank, group = draw.between(1, 2), draw.between(1, 2)
    inputs = [draw.floats(2, 2 * group, *draw.image(rank)), draw.floats(2 * group, 3, *draw.extents(rank, 3))]
    inputs += [draw.integers(np.int64, 0, 2, 2 * rank), draw.maybe(draw.floats(3 * group))]
    stepping = draw.pick(
        {}, {"strides": [2] * rank, "output_padding": draw.maybe([1] * rank)}, {"dilations": [2] * rank}
    )
    return Call(inputs, group=group, **stepping)


@maker("ExpandDims")
def expand_dims(draw):
    rank = draw.between(0, 3)
    return Call([draw.floats(*draw.extents(rank)), draw.integers(np.int32, -rank - 1, rank)])


@maker("GatherND")
def gather_nd(draw):
    indices = draw.integers(draw.pick(np.int32, np.int64), -3, 2, *draw.extents(draw.between(0, 2)), draw.between(1, 3))
    return Call([draw.floats(3, 4, 5), indices])


@maker("GridSample")
def grid_sample(draw):
    """The grid avoids the places halfway between two pixels."""
    grid = draw.floats(2, *draw.extents(2), 2) * 1.5 + np.float32(1 / 64)
    return Call(
        [draw.floats(2, 3, 5, 7), grid],
        align_corners=draw.flag(),
        mode=draw.pick(None, "bilinear", "nearest", "bicubic"),
        padding_mode=draw.pick(None, "border", "reflection"),
    )


@maker("Pad")
def pad(draw):
    rank, mode = draw.between(1, 3), draw.pick(None, "constant", "edge", "reflect")
    pads = draw.integers(np.int64, 0 if mode == "reflect" else -1, 2, *draw.pick([], [1]), 2 * rank)
    return Call([draw.floats(*draw.image(rank)), pads, draw.maybe(draw.floats(1))], mode=mode)


@maker("Range")
def range_(draw):
    T = draw.pick(np.float32, np.float64, np.int16, np.int32, np.int64)
    return Call([draw.integers(T, -9, 9), draw.integers(T, -20, 20), draw.maybe(np.array(draw.pick(-3, 2), T))])


@maker("Trilu")
def trilu(draw):
    x = draw.floats(*draw.extents(draw.between(2, 4)))
    return Call([x, draw.maybe(draw.integers(np.int64, -6, 6))], upper=draw.pick(None, 0, 1))


@maker("Unique")
def unique(draw):
    return Call([draw.floats(draw.between(1, 60))], outputs=3)


@maker("CDist")
def c_dist(draw):
    m, n, k = draw.extents(3, 20)
    return Call([draw.floats(m, k), draw.floats(n, k)], metric=draw.pick("euclidean", "sqeuclidean"))


@maker("CropAndResize")
def crop_and_resize(draw):
    """No point falls on an edge of the image, or halfway between pixels, where the last bit would decide."""
    count = draw.between(1, 4)
    boxes = draw.rng.uniform(-0.2, 1.2, (count, 4)).astype(np.float32)
    inputs = [draw.floats(2, 3, *draw.image(2)), boxes, draw.integers(np.int32, 0, 1, count), np.int32(draw.extents(2))]
    return Call(inputs, narrow=(), mode=draw.pick(None, "nearest"), extrapolation_value=draw.maybe(-2.0))


@maker("DynamicTimeWarping")
def dynamic_time_warping(draw):
    """Without ties, which leave the path open."""
    return Call([draw.rng.normal(size=(*draw.pick([], [1]), *draw.extents(2, 12))).astype(np.float32)])


@maker("Inverse")
def inverse(draw):
    side = draw.between(1, 7)
    pivots = 8 * np.eye(side, dtype=np.float32)[draw.rng.permutation(side)]
    return Call([draw.floats(*draw.extents(draw.between(0, 2)), side, side) + pivots])


@maker("MurmurHash3")
def murmur_hash3(draw):
    T = draw.pick(np.int32, np.uint32, np.int64, np.uint64, np.float32, np.float64, object)
    words = np.array(["", "a", "ab", "abc", "tyke", "naïve", "longer than two blocks"], object)
    x = words if T is object else draw.integers(T, 0, 400 if T is np.float32 else 2**30, *draw.extents(2))
    return Call([x], seed=draw.pick(None, 42, -7), positive=draw.pick(None, 0, 1))


@maker("NGramRepeatBlock")
def n_gram_repeat_block(draw):
    inputs = [draw.integers(np.int64, 0, 2, 3, draw.between(1, 12)), draw.floats(3, 5)]
    return Call(inputs, ngram_size=draw.between(1, 4))


@maker("UnfoldTensor")
def unfold_tensor(draw):
    x = draw.floats(*draw.image(draw.between(1, 3)))
    return Call([x], dim=draw.maybe(draw.between(-x.ndim, x.ndim - 1)), size=draw.between(1, 7), step=draw.maybe(3))


@maker("Tokenizer")
def tokenizer(draw):
    texts = np.array(["a bc,d", "", "naïve ab,,c", "  x yz "], object)
    rule = draw.pick({"separators": [" ", ","]}, {"separators": [""]}, {"tokenexp": "[a-z]+"})
    shortest = 1 if rule.get("separators") == [""] else draw.between(1, 2)
    return Call([texts.reshape(draw.pick([4], [2, 2]))], mark=draw.flag(), mincharnum=shortest, pad_value="#", **rule)
