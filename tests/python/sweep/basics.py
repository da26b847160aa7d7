"""Reshape, Gather and NonZero: one operator for each way that an output gets its shape."""

import numpy as np

from sweep import Case, sweep, wide


@sweep("Reshape", exact=True)
def reshape(make, version, T):
    def case(x, shape, result, **more):
        if version < 5:
            return Case([x], x.reshape(result), shape=shape)
        return Case([x, shape], x.reshape(result), **more)

    for shape in make.shapes:
        yield case(make.any(T, shape), [-1], -1)
    x = make.any(T, (2, 3, 4))
    yield case(x, [0, -1, 2], (2, 6, 2), constants=[1])
    if version >= 5:
        yield case(make.any(T, (1, 1)), [], ())
    if version >= 14:
        yield case(make.any(T, (0, 3)), [3, 0], (3, 0), allowzero=1)


@sweep("Gather", exact=True)
def gather(make, version, T, Tind):
    for shape, axis, picks in [((5,), None, ()), ((4, 3, 5), 1, (2, 2)), ((3, 4), -1, (17,)), ((4, 2), 0, (0,))]:
        x, size = make.any(T, shape), shape[axis or 0]
        indices = make(Tind, picks, -size if version >= 11 else 0, size - 1)
        yield Case([x, indices], np.take(x, indices, axis or 0), axis=axis)
    for size in make.sizes:
        x = make.any(T, (3, size))
        yield Case([x, [2, 0]], x[[2, 0]], constants=[1])


@sweep("NonZero")
def non_zero(make, T):
    for shape in make.shapes:
        x = make.any(T, shape)
        x[make("bool", shape)] = "" if T.name == "string" else 0
        yield Case([x], np.argwhere(wide(x).astype(bool)).T)
