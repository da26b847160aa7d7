"""The operators of ops/logic."""

import operator

import numpy as np

from sweep import Case, sweep, wide

from .operands import each, operand_pairs, samples, shape_pairs

BINARY = {
    "Equal": operator.eq,
    "Less": operator.lt,
    "LessOrEqual": operator.le,
    "Greater": operator.gt,
    "GreaterOrEqual": operator.ge,
    "And": operator.and_,
    "Or": operator.or_,
    "Xor": operator.xor,
    "BitwiseAnd": operator.and_,
    "BitwiseOr": operator.or_,
    "BitwiseXor": operator.xor,
}


@sweep(*BINARY)
def binary(make, op, version, T):
    def reference(a, b):
        return np.asarray(BINARY[op](wide(a), wide(b)), object if op.startswith("Bitwise") else bool)

    for a, b, aligned, attributes in operand_pairs(make, version, T):
        yield Case([a, b], reference(a, aligned), **attributes)
    x = make.any(T, (40,))
    yield Case([x, x], reference(x, x))
    if T.is_integer:  # neighbours that a float cannot tell apart
        yield Case([x, x ^ 1], reference(x, x ^ 1))


@sweep("Not", "BitwiseNot")
def invert(make, T):
    for x in samples(make, T):
        yield Case([x], np.invert(x))


@sweep("BitShift")
def bit_shift(make, T):
    bits = T.info.bits

    def counts(amount):
        return each(lambda count: count if 0 <= count < bits else bits, wide(amount))

    pairs = [(make.any(T, left), make(T, right, -1, bits + 1)) for left, right in shape_pairs(make)]
    for x, amount in [*pairs, (make.any(T, (20,)), make.any(T, (20,)))]:
        yield Case([x, amount], each(operator.lshift, wide(x), counts(amount)), direction="LEFT")
        yield Case([x, amount], each(operator.rshift, wide(x), counts(amount)), direction="RIGHT")


@sweep("IsNaN")
def is_nan(make, T1):
    for shape in make.shapes:
        x = make.any(T1, shape)
        yield Case([x], np.isnan(wide(x)))


@sweep("IsInf")
def is_inf(make, T1):
    for shape in make.shapes:
        x = make.any(T1, shape)
        yield Case([x], np.isinf(wide(x)))
    x = make.any(T1, (40,))
    for negative, positive in np.ndindex(2, 2):
        y = np.isinf(wide(x)) & np.where(wide(x) < 0, bool(negative), bool(positive))
        yield Case([x], y, detect_negative=negative, detect_positive=positive)


@sweep("Where", exact=True)
def where(make, T):
    triples = [(left, right, left) for left, right in shape_pairs(make)]
    for condition_shape, x_shape, y_shape in [*triples, ((2, 1, 1), (3, 1), (17,)), ((), (), (2, 3))]:
        condition, x, y = make("bool", condition_shape), make.any(T, x_shape), make.any(T, y_shape)
        yield Case([condition, x, y], np.where(condition, x, y))
