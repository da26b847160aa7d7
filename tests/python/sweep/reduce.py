"""The operators of ops/reduce."""

import math

import numpy as np

from sweep import Case, sweep, wide

from .operands import saturated, truncated_quotient

# Shapes and axes: rows, columns, both at once, nothing to reduce, and nothing left.
LAYOUTS = (
    ((), None),
    ((2, 3, 4), None),
    ((2, 3, 19), [1]),
    ((3, 2, 4, 5), [-1, 1]),
    ((3, 2, 4, 5), [0, 2]),
    ((4, 1), [1]),
    ((2, 0, 3), [1]),
    ((2, 0, 3), [2]),
)
OPERATORS = ("Sum", "SumSquare", "L1", "L2", "LogSum", "LogSumExp", "Mean", "Prod", "Max", "Min")


def as_rows(values, axes, keepdims):
    """The elements of each result on a last axis of their own."""
    axes = [axis % values.ndim for axis in axes]
    shape = [1 if axis in axes else extent for axis, extent in enumerate(values.shape) if keepdims or axis not in axes]
    moved = np.moveaxis(values, axes, range(-len(axes), 0))
    return moved.reshape(*shape, math.prod(values.shape[axis] for axis in axes))


def reduce_floats(kind, rows):
    """The result, and the size against which its error is measured."""
    rows = rows.astype(np.longdouble)
    total, size, count = rows.sum(-1), np.abs(rows).sum(-1), rows.shape[-1]
    match kind:
        case "Sum":
            return total, size
        case "Mean":
            return total / np.float64(count), size / max(count, 1)
        case "LogSum":
            return np.log(total), 1
        case "LogSumExp":
            return np.logaddexp.reduce(rows, -1, initial=-np.inf), 4
        case "Prod":
            return rows.prod(-1), np.abs(rows.prod(-1)) * math.sqrt(count)
        case "Max":
            return rows.max(-1, initial=-np.inf), 0
        case "Min":
            return rows.min(-1, initial=np.inf), 0
    squares = (rows * rows).sum(-1)
    return {"L1": size, "SumSquare": squares, "L2": np.sqrt(squares)}[kind], 0


def reduce_integers(kind, row, T):
    lowest, highest = (0, 1) if T.name == "bool" else (int(T.info.min), int(T.info.max))
    peak = max(row, default=lowest)
    match kind:
        case "Mean":
            return truncated_quotient(sum(row), len(row))
        case "L2":
            return saturated(math.isqrt(sum(x * x for x in row)), T)
        case "LogSum":
            return saturated(float(np.log(float(sum(row)))), T)
        case "LogSumExp":
            excess = np.log(np.float64(math.fsum(math.exp(x - peak) for x in row)))
            return saturated(np.longdouble(peak) + excess, T)
        case "Max":
            return peak
        case "Min":
            return min(row, default=highest)
        case "Prod":
            return math.prod(row)
    return sum({"Sum": x, "SumSquare": x * x, "L1": abs(x)}[kind] for x in row)


@sweep(*(f"Reduce{kind}" for kind in OPERATORS))
def reduce(make, op, version, T):
    kind = op.removeprefix("Reduce")
    axes_are_input = version >= (13 if kind == "Sum" else 18)

    def values(shape):
        if kind == "Prod" and T.is_float:
            return make(T, shape, 0.875, 1.125)
        return make(T, shape, 0 if kind == "LogSum" else -4 if T.is_float or kind == "LogSumExp" else None, 4)

    def case(x, axes, keepdims=None, noop=None):
        rows = as_rows(wide(x), axes or ([] if noop else range(x.ndim)), keepdims != 0)
        if T.is_float:
            y, magnitude = reduce_floats(kind, rows)
        else:
            flat = rows.reshape(math.prod(rows.shape[:-1]), rows.shape[-1]).tolist()
            y, magnitude = np.array([reduce_integers(kind, row, T) for row in flat], object).reshape(rows.shape[:-1]), 0
        if axes_are_input:
            return Case([x, axes], y, magnitude=magnitude, keepdims=keepdims, noop_with_empty_axes=noop)
        return Case([x], y, magnitude=magnitude, keepdims=keepdims, axes=axes)

    for index, (shape, axes) in enumerate(LAYOUTS):
        yield case(values(shape), axes, keepdims=index % 2)
    for size in make.sizes[1:]:
        yield case(values((2, size)), [1])
        yield case(values((2, size)), [0], keepdims=0)
    if axes_are_input:
        yield case(values((2, 3)), [])
        yield case(values((2, 3)), [], noop=1)
        yield case(values((2, 3)), None, noop=1)
        yield case(values((2, 3)), [1], noop=1)
    if T.is_float:
        special = np.array([[1, np.nan, 2], [np.inf, 1, 2], [-np.inf] * 3, [np.inf, -np.inf, 0]]).astype(T)
        yield case(special, [1])
        yield case(special.T.copy(), [0])
    else:
        x = make.any(T, (5, 1 if kind == "L2" else 6))  # only a lone element's root is exact at this size
        yield case(x, [1])


@sweep("ArgMax", "ArgMin")
def position(make, op, version, T):
    find = np.argmax if op == "ArgMax" else np.argmin

    def case(x, axis=None, keepdims=None, last=None):
        along, values = axis or 0, x if T.is_integer else wide(x)
        y = find(np.flip(values, along) if last else values, along, keepdims=keepdims != 0)
        y = x.shape[along] - 1 - y if last else y
        return Case([x], y, axis=axis, keepdims=keepdims, select_last_index=last)

    for last in (None, 1) if version >= 12 else (None,):
        for size in make.sizes[1:]:
            yield case(make(T, (2, size)), 1, last=last)
        yield case(make(T, (5, 19), 0, 2), last=last)
        yield case(make(T, (2, 300), 0, 2), -1, keepdims=0, last=last)
        yield case(make.any(T, (3, 8, 5)), 1, keepdims=0, last=last)
        yield case(make.any(T, (2, 300)), 1, last=last)
    yield case(make(T, (0, 3)), 1)
