"""Operators that rearrange elements by a rule that does not depend on the data."""

import itertools

import numpy as np

from sweep import Case, round_to, sweep, wide


def blank(T):
    """The element whose bits are all zero, or the empty string."""
    return np.array("", object) if T.name == "string" else np.zeros((), T)


def padded(x, before, after, mode, value):
    """Crops by the negative amounts, then pads by the others. It pads positions, which works for every type."""
    places = np.arange(x.size).reshape(x.shape)
    for axis, (first, last) in enumerate(zip(before, after, strict=True)):
        kept = np.arange(max(-first, 0), x.shape[axis] + min(last, 0))
        width = [(max(first, 0), max(last, 0)) if each == axis else (0, 0) for each in range(x.ndim)]
        places = np.pad(places.take(kept, axis), width, mode, **({"constant_values": -1} if mode == "constant" else {}))
    return np.concatenate([x.ravel(), value.ravel()])[places.ravel()].reshape(places.shape)


@sweep("Transpose", exact=True)
def transpose(make, T):
    cases = [((), None), ((2, 0, 3), (1, 2, 0)), ((3, 1, 5), (1, 0, 2)), ((2, 3, 4, 5), None), ((33, 17), (1, 0))]
    if make.thorough:
        cases += [((3, 5, 37), order) for order in itertools.permutations(range(3))]
        cases += [((16, 32), None), ((2, 67, 131), (0, 2, 1)), ((70, 3, 2, 35), (3, 1, 2, 0))]
    for shape, perm in cases:
        x = make.any(T, shape)
        yield Case([x], x.transpose(perm), perm=perm)


@sweep("Concat", exact=True)
def concat(make, version, T):
    cases = [([(3,)], 0), ([(1,), (2,), (1,)], 0), ([(2, 0), (2, 3), (2, 0)], 1), ([(0, 2), (0, 3)], 1)]
    cases += [([(2, 3, 5), (2, 1, 5), (2, 4, 5)], -2 if version >= 11 else 1)]
    cases += [([(5, size), (5, 1)], 1) for size in make.sizes]
    for shapes, axis in cases:
        parts = [make.any(T, shape) for shape in shapes]
        yield Case(parts, np.concatenate(parts, axis), axis=None if version == 1 and axis == 1 else axis)


@sweep("Split", exact=True)
def split(make, version, T):
    def parts(x, lengths, axis):
        return np.split(x, np.cumsum(lengths)[:-1], axis)

    cases = [((7,), 0, [3, 0, 4]), ((2, 5, 3), -2 if version >= 11 else 1, [1, 4]), ((3, 0), 0, [2, 1])]
    for shape, axis, lengths in [*cases, ((2, 40), 1, [1] * 40), ((3, 2), 1, [2])]:
        x = make.any(T, shape)
        if version == 1 or version >= 13:
            yield Case([x, lengths], parts(x, lengths, axis), axis=axis)
        if version < 13:
            yield Case([x], parts(x, lengths, axis), axis=axis, split=lengths)
    x = make.any(T, (6, 7))
    yield Case([x], parts(x, [2, 2, 2], 0), num_outputs=3 if version >= 18 else None)
    if version >= 18:
        yield Case([x], parts(x, [3, 3, 1], 1), axis=1, num_outputs=3)
        yield Case([x], parts(x, [2, 2, 2, 1, 0], 1), axis=1, num_outputs=5)


@sweep("Slice", exact=True)
def slice_of(make, version, T, Tind):
    low, high = (int(Tind.info.min), int(Tind.info.max)) if Tind else (-(2**63), 2**63 - 1)
    x = make.any(T, (4, 5, 37))
    cases = [([1], [3], None, None), ([1, -4], [high, -1], [2, 1], None), ([3, low], [2, 9], None, None)]
    if version >= 10:
        cases += [([high, 1], [low, 30], [0, 2], [-1, 3]), ([2, -1], [high, 0], [1, 2], [high, low])]
        cases += [([-2], [high], [-1 if version >= 11 else 2], [-1])]
    for starts, ends, axes, steps in cases:
        ranges = [slice(None)] * x.ndim
        for i, axis in enumerate(axes or range(len(starts))):
            ranges[axis] = slice(starts[i], ends[i], steps and steps[i])
        if version >= 10:
            yield Case([x, starts, ends, axes, steps], x[tuple(ranges)])
        else:
            yield Case([x], x[tuple(ranges)], starts=starts, ends=ends, axes=axes)


@sweep("Pad", exact=True)
def pad(make, version, T):
    def case(shape, before, after, mode):
        x = make.any(T, shape)
        if version >= 11:
            value = make.any(T)
            return Case([x, before + after, value], padded(x, before, after, mode, value), mode=mode)
        amounts = {"paddings" if version == 1 else "pads": before + after}
        return Case([x], padded(x, before, after, mode, round_to(1.5, T)), mode=mode, value=1.5, **amounts)

    for mode in ["constant", "reflect", "edge"] + ["wrap"] * (version >= 19):
        yield case((2, 3, 37), [0, 1, 2], [1, 2, 40], mode)
        if make.thorough:
            yield case((3, 1, 4), [11, 2, 9], [7, 0, 14], mode)
            yield case((5, 6), [-1, 5], [4, -2], mode)
    yield case((0, 2), [1, 0], [1, 1], "constant")
    if version >= 11:
        yield case((), [], [], "constant")
        yield case((5, 3), [-1, 0], [-2, 0], "edge")
    if version >= 18:
        x = make.any(T, (2, 3, 4))
        yield Case([x, [1, 2, 0, 3], None, [-1, 0]], padded(x, [2, 0, 1], [3, 0, 0], "constant", blank(T)))


@sweep("CenterCropPad", exact=True)
def center_crop_pad(make, T):
    x = make.any(T, (6, 3, 5))
    yield Case([x, [3, 6, 5]], padded(x, [-1, 1, 0], [-2, 2, 0], "constant", blank(T)))
    yield Case([x, [2, 8]], padded(x, [1, 0, -1], [1, 0, -2], "constant", blank(T)), axes=[-1, 0])
    yield Case([x, [0]], x[:, :0], axes=[1])


@sweep("Tile", exact=True)
def tile(make, version, T):
    if version == 1:
        x = make.any(T, (2, 3))
        yield Case([x, 3, 1], np.tile(x, (1, 3)))
        return
    cases = [
        ((), []),
        ((2, 3), [1, 1]),
        ((2, 3), [0, 2]),
        ((2, 1, 3), [2, 3, 2]),
        ((3, 1), [1, 70]),
        ((37, 1), [1, 2]),
        ((37,), [150]),
    ]
    for shape, repeats in cases:
        x = make.any(T, shape)
        yield Case([x, repeats], np.tile(x, repeats))


@sweep("Expand", exact=True)
def expand(make, T):
    cases = [((), []), ((), [2, 3]), ((3, 1), [2, 1, 4]), ((2, 3), [3]), ((1, 3), [0, 1]), ((2, 1, 37), [3, 1])]
    for shape, target in cases + [((3, 1), [size]) for size in make.sizes]:
        x = make.any(T, shape)
        yield Case([x, target], np.broadcast_to(x, np.broadcast_shapes(shape, tuple(target))))


@sweep("DepthToSpace", "SpaceToDepth", exact=True)
def blocks(make, op, version, T):
    modes = [None, "CRD"] if version >= (11 if op == "DepthToSpace" else 28) else [None]
    for (n, c, h, w), side in [((2, 3, 2, 19), 2), ((1, 1, 2, 3), 3), ((1, 2, 3, 2), 1), ((1, 2, 0, 2), 2)]:
        space = make.any(T, (n, c, h * side, w * side))
        for mode in modes:
            shifted = [space[:, :, i::side, j::side] for i in range(side) for j in range(side)]
            depth = np.stack(shifted, 2 if mode == "CRD" else 1).reshape(n, c * side * side, h, w)
            x, y = (depth, space) if op == "DepthToSpace" else (space, depth)
            yield Case([x], y, blocksize=side, mode=mode)


@sweep("ReverseSequence", exact=True)
def reverse_sequence(make, T):
    lengths = [4, 0, 1, 3]
    for rest in [(), (2, 19), (0,)]:
        x = make.any(T, (4, 5, *rest))
        y = np.stack([np.concatenate([row[:n][::-1], row[n:]]) for row, n in zip(x, lengths, strict=True)])
        yield Case([x, lengths], y, batch_axis=0, time_axis=1)
        yield Case([x.swapaxes(0, 1), lengths], y.swapaxes(0, 1))


@sweep("Trilu", exact=True)
def trilu(make, T):
    cases = [((3, 3), None), ((2, 4, 37), 2), ((5, 3), -1), ((0, 3), 0), ((2, 3), 2**63 - 1), ((2, 3), -(2**63))]
    for (shape, k), upper in itertools.product(cases, [None, 0]):
        x = make.any(T, shape)
        diagonal = wide(np.arange(shape[-1]) - np.arange(shape[-2])[:, None])
        kept = diagonal <= (k or 0) if upper == 0 else diagonal >= (k or 0)
        yield Case([x, k], np.where(kept, x, blank(T)), upper=upper)
