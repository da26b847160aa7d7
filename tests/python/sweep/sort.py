"""Operators that order elements. NaN lies above all numbers, and -0 equals +0."""

import numpy as np

from sweep import Case, sweep, wide


def order_key(value):
    if isinstance(value, complex):
        return order_key(value.real), order_key(value.imag)
    return (1, 0) if value != value else (0, value)


@sweep("TopK", exact=True)
def top_k(make, version, T):
    cases = [((5,), None, 5), ((3, 40, 2), 1, 3), ((4, 3), 0, 1), ((0, 3), -1, 2), ((2, 3), 1, 0)]
    for shape, axis, k in cases + [((2, 1025), -1, 7), ((600,), 0, 200)] * make.thorough:
        for x, largest in [(make.any(T, shape), None), (make(T, shape, -4, 4), 0 if version >= 11 else None)]:
            along = -1 if axis is None else axis
            lines = np.moveaxis(wide(x), along, -1)
            indices = np.empty((*lines.shape[:-1], k), np.int64)
            for at in np.ndindex(lines.shape[:-1]):
                keys = [order_key(value) for value in lines[at].tolist()]
                indices[at] = sorted(range(len(keys)), key=keys.__getitem__, reverse=largest != 0)[:k]
            indices = np.moveaxis(indices, -1, along)
            expected = [np.take_along_axis(x, indices, along), indices]
            if version == 1:
                yield Case([x], expected, axis=axis, k=k)
            else:
                yield Case([x, [k]], expected, axis=axis, largest=largest)


@sweep("Unique", exact=True)
def unique(make, T):
    for shape, axis in [((), None), ((0,), None), ((9, 11), None), ((20, 2), 0), ((2, 30, 2), -2), ((0, 3), 1)]:
        x = make.any(T, 12)[make("int64", shape, 0, 11 if axis is None else 1), ...]
        x = np.asarray(x, T).reshape(shape)
        source, along = (x.ravel(), 0) if axis is None else (x, axis)
        slices = [wide(source).take([i], along).ravel().tolist() for i in range(source.shape[along])]
        keys = [tuple(map(order_key, each)) for each in slices]
        for is_sorted, distinct in [(None, sorted(set(keys))), (0, list(dict.fromkeys(keys)))]:
            firsts = np.array([keys.index(key) for key in distinct], np.int64)
            inverse = np.array([distinct.index(key) for key in keys], np.int64)
            counts = np.array([keys.count(key) for key in distinct], np.int64)
            y = source.take(firsts, along)
            yield Case([x], [y, firsts, inverse, counts], axis=axis, sorted=is_sorted)
        yield Case([x], [y, None, None, counts], axis=axis, sorted=0)
