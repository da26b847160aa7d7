"""Inputs that the generators of the elementwise operators share."""

import numpy as np

# Each reaches another path of the broadcasting walker: a scalar on either side, short and long repeated runs, short
# and long repeated rows, both operands stretched, and empty results.
_BROADCASTS = (
    ((37,), ()),
    ((1,), (2, 19)),
    ((3, 7, 7), (3, 1, 1)),
    ((2, 1), (2, 1100)),
    ((1500, 3), (3,)),
    ((1, 1030), (2, 1030)),
    ((2, 1, 5, 1), (3, 1, 4)),
    ((0, 1), (1, 3)),
)


def shape_pairs(make, broadcasts=True):
    """Equal shapes, then shapes that broadcast."""
    pairs = [(shape, shape) for shape in make.shapes]
    if broadcasts:
        pairs += _BROADCASTS if make.thorough else _BROADCASTS[-2:]
    return pairs


def operand_pairs(make, version, first, second=None):
    """Yields `(a, b, aligned, attributes)`, where `aligned` is b as NumPy would broadcast it."""
    second = second or first
    for left, right in shape_pairs(make, version >= 7):
        b = make(second, right)
        yield make(first, left), b, b, {}
    edges = make.any(second, (24, 1) if version >= 7 else (24,))
    yield make.any(first, (24,)), edges, edges, {}
    if version < 7:
        a = make(first, (2, 3, 3, 3))
        for shape, axis, ones in [((), None, 0), ((1, 1), 3, 0), ((3, 3), None, 0), ((3,), 1, 2), ((2, 1), 0, 2)]:
            b = make(second, shape)
            yield a, b, b.reshape(shape + (1,) * ones), {"broadcast": 1, "axis": axis}


def samples(make, T, low=None, high=None):
    """Moderate values in each standard shape, then values from the whole range of the type."""
    for shape in make.shapes:
        yield make(T, shape, low, high)
    yield make.any(T, (200,))


def each(function, *arrays):
    """Applies a function of Python numbers to each element, keeping integers exact."""
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


def truncated_quotient(a, b):
    """Integer division as tyke defines it."""
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def saturated(value, T):
    """A real result in an integer type: rounded towards zero and clamped, with 0 for NaN."""
    return 0 if value != value else int(min(max(value, int(T.info.min)), int(T.info.max)))


def attribute(value):
    """A float attribute as a kernel sees it."""
    return float(np.float32(value))
