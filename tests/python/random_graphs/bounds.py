"""Interval arithmetic in float64: what a value is, and how far rounding at each node can have moved it.

A node may be off by what tyke's kernels promise (docs/testing.md): 4 ulps of float, or of double, of the larger of
its result and its terms. A sum of n terms may round n times more. A narrow result may then be rounded to its type or
stay a float. Nothing else is allowed for: a zero that no rounding can disturb has the bounds [0, 0].
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from harness import Type, type_of

FLOAT, DOUBLE = Type.of("float"), Type.of("double")
ULPS = 4


@dataclass(frozen=True)
class Bounded:
    """A tensor of any type, held as float64. Bounds of NaN claim nothing, as after an overflow that may give NaN."""

    type: Type
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @staticmethod
    def exactly(array, element=None):
        value = np.asarray(array).astype(np.float64)
        return Bounded(Type.of(element or type_of(array)), value, value, value)

    @property
    def shape(self):
        return np.shape(self.value)

    @property
    def rank(self):
        return len(self.shape)

    @property
    def magnitude(self):
        return np.maximum(np.abs(self.low), np.abs(self.high))

    def integers(self):
        return self.value.astype(np.int64).tolist()

    def as_computed(self):
        """The same numbers, in the type that kernels compute in."""
        return replace(self, type=DOUBLE if self.type == DOUBLE else FLOAT)


def rising(function, *operands, element=None):
    """The exact result of a function that never falls where an operand rises, such as one that only moves elements."""
    parts = (np.asarray(function(*(getattr(x, part) for x in operands)), float) for part in ("value", "low", "high"))
    return Bounded(element or operands[0].type, *parts)


def at_corners(function, a, b):
    """The exact result of a function that is monotonic in each operand."""
    corners = [function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return Bounded(a.type, function(a.value, b.value), reduce(np.minimum, corners), reduce(np.maximum, corners))


def unbounded_where(condition, x):
    return replace(x, low=np.where(condition, np.nan, x.low), high=np.where(condition, np.nan, x.high))


def widened(x, error):
    error = np.where(np.isinf(error) & (np.isinf(x.low) | np.isinf(x.high)), 0, error)
    return replace(x, low=x.low - error, high=x.high + error)


def rounded(x, magnitude=0.0, terms=0):
    """The result of a node whose exact result is `x`. `magnitude` is the sum of its terms' absolute values."""
    if not x.type.is_float:
        return x
    info = x.as_computed().type.info
    # In a graph of doubles this evaluation rounds as much as the one that it judges.
    roundings = (2 * ULPS + terms) * (2 if x.type == DOUBLE else 1)
    magnitude = np.maximum(magnitude, x.magnitude)
    error = roundings * (float(info.eps) / 2 * magnitude + float(info.smallest_subnormal) * (magnitude > 0))
    x = _overflowing(widened(x, error), info)
    if terms:  # a partial sum may overflow, although the whole does not
        x = unbounded_where(magnitude > float(info.max), x)
    return stored(x)


def stored(x):
    """A float that may or may not be rounded to the narrow type of `x`, which keeps its sign."""
    if not x.type.is_narrow:
        return x
    info = x.type.info

    def half_ulp(bound):
        size = np.nan_to_num(np.abs(bound), posinf=0)
        return np.minimum(size, np.maximum(size * float(info.eps), float(info.smallest_subnormal)) / 2)

    return _overflowing(replace(x, low=x.low - half_ulp(x.low), high=x.high + half_ulp(x.high)), info)


def _overflowing(x, info):
    largest = float(info.max)
    low, high = np.where(x.low < -largest, -np.inf, x.low), np.where(x.high > largest, np.inf, x.high)
    return unbounded_where(~((low > -np.inf) | (high < np.inf)) | np.isnan(low + high), replace(x, low=low, high=high))


def sum_of_products(product, a, b, terms, addend=None):
    """`product(a, b) + addend`, where `product` is linear in each operand and sums `terms` products."""
    (a_middle, a_radius), (b_middle, b_radius) = _middle_and_radius(a), _middle_and_radius(b)
    middle, magnitude = product(a_middle, b_middle), product(a.magnitude, b.magnitude)
    radius = np.zeros_like(middle)
    if a_radius.any():
        radius = radius + product(a_radius, b.magnitude)
    if b_radius.any():
        radius = radius + product(np.abs(a_middle), b_radius)
    total = Bounded(a.type, product(a.value, b.value), middle - radius, middle + radius)
    if addend is not None:
        total, magnitude = rising(np.add, total, addend), magnitude + addend.magnitude
    return rounded(total, magnitude, terms)


def _middle_and_radius(x):
    return (x.low + x.high) / 2, np.where(x.low == x.high, 0, (x.high - x.low) / 2)
