"""Matrix products with their epilogues, and weights that are stored narrow or quantised."""

import math

import numpy as np

from harness import Type

from ..bounds import DOUBLE, FLOAT
from .common import any_tensor, byte_type, carried_on, cast, extent_of, scaled, set_aside, step_and_zero
from .elementwise import activation


def _swapped(g, x):
    order = list(range(x.rank))
    first = 0 if g.rarely() else -2
    order[first], order[-1] = order[-1], order[first]
    return g.Transpose(x, perm=order)


def _narrow_weights(g, rows, columns):
    """A matrix of the graph's type, from constants behind a Cast or a DequantizeLinear."""
    if g.chance(0.3):
        element = g.pick("float16", "bfloat16", *["float8e4m3fn", "float8e5m2"] * (g.opset >= 19))
        return g.Cast(g.ordinary(rows, columns, element=element), to=g.type.code)
    codes = g.pick("int8", "uint8", *["int4", "uint4"] * (g.opset >= 21))
    element = g.type if g.opset >= 19 and g.type != DOUBLE else FLOAT
    shape, attributes = [], {}
    if g.opset >= 13 and g.chance(0.7):
        axis = g.pick(0, 1)
        shape, attributes = [(rows, columns)[axis]], {"axis": axis}
        if g.opset >= 21 and g.chance():
            attributes["block_size"] = g.pick(16, 16, 32, 3)
            shape = [rows, columns]
            shape[axis] = math.ceil(shape[axis] / attributes["block_size"])
    step, zero = step_and_zero(g, codes, *shape, step=0.01 * g.scale(), element=element)
    weights = g.ordinary(rows, columns, element=codes)
    return cast(g, g.DequantizeLinear(weights, step, zero if g.chance() else None, **attributes), g.type)


def _matrix(g, rows, columns):
    return _narrow_weights(g, rows, columns) if rows and columns and g.chance(0.4) else g.operand(rows, columns)


def _epilogue(g, y):
    if g.chance(0.4):
        y = scaled(g, y, g.pick(0.125, 0.3, -2.0) * g.scale())
    for shape in (y.shape[-1:], y.shape):
        if g.chance():
            y = g.Add(y, g.operand(*g.pick(shape, g.broadcastable(y.shape))))
    return activation(g, y) if y.rank and g.chance() else y


def matmul(g, x):
    x = any_tensor(g, x)
    x = _swapped(g, x) if x.rank >= 2 and g.chance(0.2) else x
    depth, columns, batch = x.shape[-1], g.width(), g.broadcastable(x.shape[:-2])
    other = g.pick(
        lambda: _matrix(g, depth, columns),
        lambda: _matrix(g, depth, columns),
        lambda: _swapped(g, _matrix(g, columns, depth)),
        lambda: g.operand(*batch, depth, columns),
        lambda: _swapped(g, g.operand(*batch, columns, depth)),
        lambda: g.operand(depth),
    )()
    if g.chance(0.1):  # a second reader of the same weights
        set_aside(g, _epilogue(g, g.MatMul(g.input(g.extent(), depth), other)))
    return _epilogue(g, g.MatMul(x, other))


def gemm(g, x):
    """At times between two Reshapes, as exporters write a linear layer on a stack of matrices."""
    x = carried_on(g, x, [g.extent() for _ in range(g.pick(1, 2))] + [g.width()])
    depth, columns = x.shape[-1], g.width()
    rows = x if x.rank == 2 else g.Flatten(x, axis=2) if g.chance() else g.Reshape(x, [-1, depth])
    swap_a, swap_b = g.pick(0, 0, 0, 1), g.pick(0, 1)
    weights = _matrix(g, columns, depth) if swap_b else _matrix(g, depth, columns)
    bias = g.pick([columns], [columns], [], [rows.shape[0], 1], [rows.shape[0], columns], None)
    y = g.Gemm(
        g.Transpose(rows) if swap_a else rows,
        weights,
        None if bias is None else g.operand(*bias),
        transA=swap_a,
        transB=swap_b,
        alpha=g.pick(None, None, 0.3),
        beta=g.pick(None, None, None, 0.5),
    )
    if x.rank == 3:
        first, second = (1, 0) if g.rarely() else (0, 1)
        computed = g.Concat(extent_of(g, x, first), extent_of(g, x, second), [columns], axis=0)
        y = g.Reshape(y, g.pick(computed, [-1, x.shape[second], columns]))
    return _epilogue(g, y)


def _in_float(pattern):
    """For patterns that exist only in float, and start from bytes."""

    def build(g, x):
        set_aside(g, x)
        graph_type, g.type = g.type, FLOAT
        y = pattern(g)
        g.type = graph_type
        return cast(g, y, g.type)

    return build


@_in_float
def dequantized_operands(g):
    """A deep product of bytes that lie far from their zero points has sums beyond 32 bits."""
    is_deep = g.chance(0.15)
    depth, columns = (g.pick(34_000, 70_000), 2) if is_deep else (g.pick(2, 7, 32, 70), g.pick(2, 5, 17))

    def operand(make, shape, channels):
        codes = Type.of(byte_type(g))
        values = g.ordinary(*shape, element=codes)
        step, zero = step_and_zero(g, codes, *channels, step=0.01 * g.scale())
        if is_deep:
            values, zero = np.maximum(values, codes.info.max - 3), np.full(channels, codes.info.min, codes.dtype)
        return g.DequantizeLinear(make(values), step, zero)

    a = operand(g.feed, [2, depth] if is_deep else [g.extent(), g.extent(), depth], [])
    b = operand(g.constant, [depth, columns], [columns] if g.opset >= 13 and g.chance() else [])
    return _epilogue(g, g.MatMul(a, b))


@_in_float
def scaled_integers(g):
    """A product as dynamic quantisation writes it, where the first operand's scale is known only in a run."""
    depth, columns, first, second = g.width(), g.width(), byte_type(g), byte_type(g)
    a = g.feed(g.ordinary(*[g.extent() for _ in range(g.pick(0, 1, 2))], depth, element=first))
    b = g.pick(g.constant, g.constant, g.feed)(g.ordinary(depth, columns, element=second))
    channels = g.pick([], [columns])
    sums = g.MatMulInteger(a, b, g.feed(g.ordinary(element=first)), g.ordinary(*channels, element=second))
    step = g.Mul(g.feed(g.positive(scale=0.01)), g.positive(*g.pick(channels, g.broadcastable(sums.shape)), scale=0.01))
    return _epilogue(g, g.Mul(cast(g, sums, FLOAT), step))


def embedding(g, x):
    """Rows of a narrow table, which a product may read as well."""
    set_aside(g, x)
    rows, columns = g.pick(2, 9, 32), g.pick(2, 9, 32)
    table, axis = _narrow_weights(g, rows, columns), int(g.rarely())
    indices = g.numbers.integers(-rows, rows, [g.extent() for _ in range(g.pick(0, 1, 2))])
    y = g.Gather(table, g.feed(indices), axis=axis)
    return g.MatMul(y, g.Transpose(table)) if g.chance(0.3) else y
