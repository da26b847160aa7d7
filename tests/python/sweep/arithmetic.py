"""The operators of ops/math."""

import functools
import math
import operator

import numpy as np

from sweep import Case, sweep, wide

from .operands import each, operand_pairs, samples, saturated, shape_pairs, truncated_quotient

EXACT = {
    "Abs": np.abs,
    "Neg": np.negative,
    "Sign": np.sign,
    "Floor": np.floor,
    "Ceil": np.ceil,
    "Round": np.rint,
}
# Each function, and the range in which most of its inputs are drawn.
ROUNDED = {
    "Reciprocal": (np.reciprocal, -4, 4),
    "Sqrt": (np.sqrt, 0, 100),
    "Exp": (np.exp, -110, 90),
    "Log": (np.log, 0, 4),
    "Expm1": (np.expm1, -2, 2),
    "Log1p": (np.log1p, -1, 2),
    "Sin": (np.sin, -200, 200),
    "Cos": (np.cos, -200, 200),
    "Tan": (np.tan, -4, 4),
    "Asin": (np.arcsin, -1, 1),
    "Acos": (np.arccos, -1, 1),
    "Atan": (np.arctan, -4, 4),
    "Sinh": (np.sinh, -4, 4),
    "Cosh": (np.cosh, -4, 4),
    "Tanh": (np.tanh, -4, 4),
    "Asinh": (np.arcsinh, -4, 4),
    "Acosh": (np.arccosh, 1, 9),
    "Atanh": (np.arctanh, -1, 1),
}


@sweep(*EXACT, exact=True)
def exact_function(make, op, T):
    for x in samples(make, T):
        yield Case([x], np.asarray(EXACT[op](wide(x)), wide(x).dtype))
    if T.is_float:
        ties = np.array([-2.5, -1.5, -0.5, -0.25, 0.5, 1.5, 2.5]).astype(T)
        yield Case([ties], EXACT[op](wide(ties)))


@sweep(*ROUNDED)
def rounded_function(make, op, T):
    function, low, high = ROUNDED[op]
    for x in samples(make, T, low, high):
        yield Case([x], function(wide(x)))


@sweep("Erf", ulps=3)
def erf(make, T):
    for x in samples(make, T):
        y = each(math.erf, wide(x)).astype(float)
        yield Case([x], np.trunc(y) if T.is_integer else y)


@sweep("Add", "Sub", "Mul", "Div", ulps=1)
def arithmetic(make, op, version, T):
    function = {"Add": operator.add, "Sub": operator.sub, "Mul": operator.mul, "Div": operator.truediv}[op]
    if T.is_integer:
        function = functools.partial(each, truncated_quotient if op == "Div" else function)
    for a, b, aligned, attributes in operand_pairs(make, version, T):
        yield Case([a, b], function(wide(a), wide(aligned)), **attributes)
    if T.is_integer and not T.is_unsigned:
        a, b = np.array([T.info.min, 7], T), np.array([-1, 0], T)
        yield Case([a, b], function(wide(a), wide(b)))


@sweep("Mod", ulps=1)
def mod(make, version, T):
    def floored(a, b):
        return b and a % b

    def truncated(a, b):
        return b and a - b * truncated_quotient(a, b)

    pairs = [(a, b) for a, b, _, _ in operand_pairs(make, version, T)]
    if T.is_integer and not T.is_unsigned:
        pairs.append((np.array([T.info.min, 7], T), np.array([-1, 0], T)))
    for a, b in pairs:
        if T.is_integer:
            yield Case([a, b], each(floored, wide(a), wide(b)))
        elif version >= 28:
            yield Case([a, b], np.mod(wide(a), wide(b)))
        yield Case([a, b], each(truncated, wide(a), wide(b)) if T.is_integer else np.fmod(wide(a), wide(b)), fmod=1)


@sweep("Pow", ulps=2, pairs=("T", "T1"))
def power(make, version, T, T1):
    exponent_type = T1 or T

    def integer_power(base, exponent):
        if not (math.isfinite(exponent) and exponent == int(exponent)):
            return saturated(float(np.float64(base) ** exponent), T)
        if exponent < 0 and abs(base) != 1:
            return 0
        return pow(base, abs(int(exponent)), 2**64)

    def reference(base, exponent):
        base, exponent = wide(base), wide(exponent)
        if T.is_integer:
            return each(integer_power, base, exponent)
        if exponent_type.is_float:
            return (base * 1) ** (exponent * 1)  # which makes NaN quiet: libms differ on a signalling one
        magnitude = np.abs(base) ** exponent.astype(float)
        return np.where(np.asarray(exponent % 2, bool), np.copysign(magnitude, base), magnitude)

    if exponent_type == T and T.is_float:
        for a, b, aligned, attributes in operand_pairs(make, version, T):
            yield Case([a, b], reference(a, aligned), **attributes)
    if version < 7:
        return
    base = make(T, (3, 11), -7, 7)
    exponents = [make(exponent_type, (11,), -3, 9), *(np.array(each, exponent_type) for each in (0, 2, [[[3]]]))]
    if exponent_type.is_integer:
        exponents.append(make.any(exponent_type, (11,)))
    for exponent in exponents:
        yield Case([base, exponent], reference(base, exponent))


@sweep("Max", "Min", "Sum", "Mean", ulps=2)
def variadic(make, op, version, T):
    def case(*inputs):
        values = np.stack(np.broadcast_arrays(*map(wide, inputs)))
        result = np.asarray({"Max": np.max, "Min": np.min, "Sum": np.sum, "Mean": np.mean}[op](values, 0), values.dtype)
        return Case(inputs, result, magnitude=np.abs(values).sum(0) if op in ("Sum", "Mean") else 0)

    for left, right in shape_pairs(make, version >= 8):
        yield case(make(T, left), make(T, right))
    yield case(make.any(T, (5,)))
    yield case(*(make(T, shape if version >= 8 else (2, 19)) for shape in [(19,), (), (2, 1), (3, 1, 19)]))
    if op in ("Max", "Min"):
        yield case(*(make.any(T, (40,)) for _ in range(3)))


@sweep("Clip", exact=True)
def clip(make, version, T):
    limits = wide(np.array([T.info.min, T.info.max], T))
    if version == 6:
        limits = wide(np.array([np.finfo(np.float32).min, np.finfo(np.float32).max]))

    def case(x, low, high):
        values = wide(x)
        least, most = (limit if bound is None else bound for limit, bound in zip(limits, (low, high), strict=True))
        raised = np.where(values < least, np.array(least, values.dtype), values)
        y = np.where(raised > most, np.array(most, values.dtype), raised)
        if version < 11:
            return Case([x], y, min=low and float(low), max=high and float(high))
        return Case([x, low, high], y)

    for x in samples(make, T):
        yield case(x, 1, 3)
    for low, high in [(None, 2), (2, None), (None, None), (3, 1)]:
        yield case(make.any(T, (40,)), low, high)


@sweep("CumSum", "CumProd")
def cumulative(make, op, T):
    def case(shape, axis, exclusive=0, reverse=0):
        x = make(T, shape, 0.875, 1.125) if op == "CumProd" and T.is_float else make(T, shape)
        if T.is_integer and x.size < 100:
            x = make.any(T, shape)
        function = np.add if op == "CumSum" else np.multiply
        values = np.moveaxis(wide(x) if T.is_integer else wide(x).astype(np.longdouble), axis, 0)[
            :: -1 if reverse else 1
        ]
        start = np.full((1, *values.shape[1:]), function.identity, values.dtype)
        totals = function.accumulate(np.concatenate([start, values]))
        y = np.moveaxis((totals[:-1] if exclusive else totals[1:])[:: -1 if reverse else 1], 0, axis)
        ulps = shape[axis] + 1 if op == "CumProd" and T.name == "double" else None  # each step rounds
        return Case([x, axis], y, ulps=ulps, exclusive=exclusive, reverse=reverse)

    for size in make.sizes:
        yield case((size,), 0)
    for exclusive, reverse in np.ndindex(2, 2):
        yield case((2, 5, 19), -2, exclusive, reverse)
    yield case((3, 0), 0)


@sweep("LogCumSumExp")
def log_cum_sum_exp(make, T):
    def case(x, axis=None):
        y = np.logaddexp.accumulate(wide(x).astype(np.longdouble), axis or 0)
        return Case([x], y, magnitude=4.0, axis=axis)

    for size in make.sizes:
        yield case(make(T, (size,)))
    for axis in (None, 1, -1):
        yield case(make(T, (2, 5, 19)), axis)
    yield case(make(T, (40,), 150, 220))
    yield case(make(T, (40,), -220, -150))
    yield case(np.array([[-np.inf, -np.inf, 1, 2], [1, np.inf, np.inf, 1], [np.inf, np.nan, 1, 2]]).astype(T), 1)
