"""Operators that read or write the places that an input names."""

import numpy as np

from sweep import Case, round_to, sweep, wide

REDUCTIONS = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


def along_axis(indices, axis):
    """The NumPy index of the elements that GatherElements reads."""
    places = list(np.indices(indices.shape))
    places[axis] = indices
    return tuple(places)


def tuples(make, Tind, extents, shape):
    return np.stack([make(Tind, shape, -extent, extent - 1) for extent in extents], -1)


def scatter_cases(make, version, T, shape, indices, places, **attributes):
    """A case for each reduction. Places repeat: the last update wins, or all are reduced."""
    update_shape = np.empty(shape)[places].shape
    x, updates = make.any(T, shape), make.any(T, update_shape)
    y = x.copy()
    y[places] = updates
    yield Case([x, indices, updates], y, **attributes)
    for name in list(REDUCTIONS)[: 4 if version >= 18 else 2 if version >= 16 else 0]:
        if (name, T.name) == ("mul", "string"):
            continue
        draw = make.any if T.is_integer else make
        x, updates = draw(T, shape), draw(T, update_shape)
        y, magnitude = wide(x).copy(), 0
        REDUCTIONS[name].at(y, places, wide(updates))
        if name in ("add", "mul") and (T.is_float or T.is_complex):
            magnitude = abs(wide(x))
            REDUCTIONS[name].at(magnitude, places, abs(wide(updates)))
        yield Case([x, indices, updates], y, reduction=name, magnitude=magnitude, ulps=8, **attributes)
    if version >= 29 and (T.is_integer or T.is_float):
        x, updates = draw(T, shape), draw(T, update_shape)
        sums, counts = wide(x).copy(), np.ones(shape, int)
        np.add.at(sums, places, wide(updates))
        np.add.at(counts, places, 1)
        y = sums // counts.astype(object) if T.is_integer else sums / counts
        yield Case([x, indices, updates], y, reduction="mean", magnitude=4.0, ulps=2, **attributes)


@sweep("Gather", exact=True)
def gather(make, version, T, Tind):
    for shape, axis, picks in [((5,), None, ()), ((4, 3, 5), 1, (2, 2)), ((3, 4), -1, (17,)), ((4, 2), 0, (0,))]:
        x, size = make.any(T, shape), shape[axis or 0]
        indices = make(Tind, picks, -size if version >= 11 else 0, size - 1)
        yield Case([x, indices], np.take(x, indices, axis or 0), axis=axis)
    for size in make.sizes:
        x = make.any(T, (3, size))
        yield Case([x, [2, 0]], x[[2, 0]], constants=[1])


ELEMENT_CASES = [((5,), (7,), None), ((3, 4, 5), (2, 6, 3), 1), ((3, 4), (3, 1), -1), ((3, 4), (0, 4), 0)]


@sweep("GatherElements", exact=True)
def gather_elements(make, T, Tind):
    for shape, picks, axis in ELEMENT_CASES:
        x, size = make.any(T, shape), shape[axis or 0]
        indices = make(Tind, picks, -size, size - 1)
        yield Case([x, indices], x[along_axis(indices, axis or 0)], axis=axis)


@sweep("Scatter", "ScatterElements", exact=True)
def scatter_elements(make, version, T, Tind):
    for shape, picks, axis in ELEMENT_CASES:
        size = shape[axis or 0]
        indices = make(Tind, picks, -size if version >= 11 else 0, size - 1)
        yield from scatter_cases(make, version, T, shape, indices, along_axis(indices, axis or 0), axis=axis)


TUPLE_CASES = [((3, 4), 2, (5,)), ((3, 4, 37), 1, (2, 2)), ((3, 4, 2), 2, ()), ((3, 2), 1, (0,))]


@sweep("GatherND", exact=True)
def gather_nd(make, version, T, Tind="int64"):
    for shape, depth, picks in TUPLE_CASES:
        x, indices = make.any(T, shape), tuples(make, Tind, shape[:depth], picks)
        yield Case([x, indices], x[tuple(np.moveaxis(indices, -1, 0))])
    if version >= 12:
        x, indices = make.any(T, (2, 3, 4, 5)), tuples(make, Tind, [4], (2, 3, 6))
        yield Case([x, indices], np.take_along_axis(x, indices, 2), batch_dims=2)


@sweep("ScatterND", exact=True)
def scatter_nd(make, version, T, Tind="int64"):
    for shape, depth, picks in TUPLE_CASES:
        indices = tuples(make, Tind, shape[:depth], picks)
        yield from scatter_cases(make, version, T, shape, indices, tuple(np.moveaxis(indices, -1, 0)))


@sweep("TensorScatter", exact=True)
def tensor_scatter(make, T):
    cases = [(None, None, None, 2), (None, None, [3, 0], 2), (1, "circular", [2, -7], 3), (-1, "circular", [2, 9], 0)]
    for axis, mode, starts, length in cases:
        past, along = make.any(T, (2, 3, 5, 7)), (axis or -2) % 4
        update = make.any(T, (*past.shape[:along], length, *past.shape[along + 1 :]))
        present = past.copy()
        for sample, start in enumerate(starts or [0, 0]):
            steps = (start + np.arange(length)) % past.shape[along]
            np.moveaxis(present, along, 1)[sample, steps] = np.moveaxis(update, along, 1)[sample]
        yield Case([past, update, starts], present, axis=axis, mode=mode)


@sweep("Compress", exact=True)
def compress(make, version, T):
    x = make.any(T, (3, 4, 5))
    for axis, length in [(None, 60), (None, 17), (0, 3), (1, 3), (-1 if version >= 11 else 2, 5), (1, 0)]:
        condition = make("bool", length)
        yield Case([x, condition], np.compress(condition, x, axis), axis=axis)


@sweep("NonZero")
def non_zero(make, T):
    for shape in make.shapes:
        x = make.any(T, shape)
        x[make("bool", shape)] = "" if T.name == "string" else 0
        yield Case([x], np.argwhere(wide(x).astype(bool)).T)


@sweep("OneHot", exact=True)
def one_hot(make, version, T1, T2, T3):
    for shape, axis in [((), None), ((2, 9), 0), ((3, 2, 4), -2), ((0,), 1)]:
        indices, values = make(T1, shape, -7, 7), make.any(T3, 2)
        if T1.is_integer and indices.size > 1:
            indices.flat[0] = T1.info.max
        hot = np.trunc(wide(indices).astype(float))
        hot = np.where((hot < 0) & (version >= 11), hot + 4, hot)
        marks = np.moveaxis(hot[..., None] == np.arange(4), -1, -1 if axis is None else axis)
        yield Case([indices, round_to(4 if axis else [4], T2), values], values[marks.astype(int)], axis=axis)
