"""Arithmetic on shapes, and what the simplifying passes remove, merge or compute ahead."""

import numpy as np

from harness import Type

from ..builder import ALL_AXES
from .common import any_tensor, cast, extent_of, set_aside
from .elementwise import activation


def _computed_extent(g, x, depth=2):
    """A list of one integer that follows from the extents of `x`."""
    if depth == 0 or g.chance(0.3):
        return extent_of(g, x, g.random.randrange(x.rank))
    a = _computed_extent(g, x, depth - 1)
    b = g.pick(lambda: a, lambda: [g.pick(1, 2, 3, -1)], lambda: _computed_extent(g, x, depth - 1))()
    return g.pick(
        lambda: g.pick(g.Add, g.Sub, g.Mul, g.Div, *[g.Max, g.Min] * (g.opset >= 12))(a, b),
        lambda: g.Div(a, a),
        lambda: g.Div(g.Mul(a, b), b),
        lambda: g.Mul(g.Div(a, b), b),
        lambda: g.Where(g.Equal(a, b), [1], a),
        lambda: cast(g, cast(g, a, g.pick("int32", "float")), "int64"),
        lambda: g.Unsqueeze(g.Size(x), axes=[0]),
    )()


def _reshape(g, x):
    """To its own extents, some of them merged, swapped, copied or left to be deduced."""
    source = g.input(*x.shape) if g.chance(0.2) else x
    parts = [extent_of(g, source, axis) if g.chance(0.8) else [g.pick(0, x.shape[axis])] for axis in range(x.rank)]
    at = g.random.randrange(x.rank)
    match g.pick("same", "merge", "swap", "deduce", "drop", "drop", "insert"):
        case "merge" if at > 0:
            parts[at - 1 : at + 1] = [g.Mul(parts[at - 1], parts[at])]
        case "swap":
            parts[0], parts[at] = parts[at], parts[0]
        case "deduce":
            parts[at] = [-1]
        case "drop":
            parts = [parts[at], [-1]]
        case "insert":
            parts.insert(at, [1])
    return g.Reshape(x, g.Concat(*parts, axis=0), allowzero=1 if g.opset >= 14 and g.chance(0.2) else None)


def _moved(g, x):
    axis = g.random.randrange(x.rank)
    return g.pick(
        lambda: _reshape(g, x),
        lambda: _reshape(g, x),
        lambda: _reshape(g, x),
        lambda: g.Slice(x, [g.pick(0, 1, -1, -9)], g.pick([2**31], [-1], [2], _computed_extent(g, x, 1)), [axis]),
        lambda: g.Concat(x, g.pick(x, g.input(*x.shape)), axis=axis),
        lambda: g.Expand(x, g.Shape(g.input(*g.broadcastable(x.shape)))),
        lambda: g.Add(x, g.input(*g.broadcastable(x.shape))),
        lambda: g.Add(x, g.ConstantOfShape(g.Shape(x), value=g.ordinary(1))),
        lambda: g.Add(x, cast(g, g.Range(0, g.Gather(g.Shape(x), -1), 1), g.type)),
        lambda: g.Tile(x, [g.pick(1, 2) for _ in x.shape]),
        lambda: g.Flatten(x, axis=axis),
        lambda: g.Unsqueeze(g.Squeeze(x), axes=[0]),
        lambda: g.Transpose(x, perm=g.random.sample(range(x.rank), x.rank)),
        lambda: g.ReduceSum(x, axes=[axis], keepdims=int(x.rank == 1 or g.chance())),
    )()


def shape_arithmetic(g, x):
    """Most of these have open extents, and many an empty one: that is where reasoning on symbols goes wrong."""
    usual = g.open_axes, g.empty_rate
    g.open_axes, g.empty_rate = g.pick(g.open_axes, (1,), ALL_AXES), g.pick(0, 0.4)
    x = any_tensor(g, x)
    for _ in range(g.pick(1, 2, 3)):
        x = _moved(g, x)
        set_aside(g, _computed_extent(g, x))
    for axis in range(x.rank):  # one by one, since an extent that is thought to be known is folded
        set_aside(g, extent_of(g, x, axis))
    g.open_axes, g.empty_rate = usual
    return x


def no_ops(g, x):
    """Nodes that change nothing or undo each other, and some that only seem to."""
    x = any_tensor(g, x)
    for _ in range(g.pick(1, 2, 3)):
        x = _no_op(g, x)
    return x


def _no_op(g, x):
    order = g.random.sample(range(x.rank), x.rank)
    through = Type.of(g.pick("float", "double", "float16", "bfloat16"))
    return g.pick(
        lambda: g.pick(g.Identity, g.Dropout)(x),
        lambda: g.pick(g.Mul, g.Div)(x, g.near(1.0)),
        lambda: g.Mul(x, np.ones(g.broadcastable(x.shape), g.type.dtype)),
        lambda: g.Div(1.0, x),
        lambda: g.pick(g.Add, g.Sub)(x, 0.0),
        lambda: g.Cast(g.Cast(x, to=through.code), to=g.type.code),
        lambda: g.Transpose(g.Transpose(x, perm=order), perm=g.pick(np.argsort(order).tolist(), order, None)),
        lambda: g.Reshape(g.Reshape(x, [-1]), g.pick(g.Shape(x), x.shape, x.shape[::-1])),
        lambda: g.Expand(x, g.pick(g.Shape(x), g.broadcastable(x.shape))),
    )()


def duplicates(g, x):
    """Two nodes that are equal, or differ in one attribute, constant or order of inputs."""
    x, other = any_tensor(g, x), g.input(1)
    make = g.pick(
        lambda: g.LeakyRelu(x, alpha=g.pick(0.25, 0.5)),
        lambda: g.Mul(x, g.pick(2.0, 3.0)),
        lambda: g.Sub(*g.pick((x, other), (other, x))),
        lambda: g.ReduceSum(x, axes=[g.pick(0, -1)]),
        lambda: cast(g, cast(g, x, g.pick("float16", "bfloat16")), g.type),
    )
    first, second = make(), make()
    if g.chance(0.3):
        set_aside(g, first)
        return second
    return g.Add(activation(g, first), second)


def computed_constant(g, x):
    x = any_tensor(g, x)
    constant = g.constant(g.ordinary(x.shape[-1], scale=g.scale()))
    for _ in range(g.pick(1, 2, 3)):
        constant = g.pick(lambda c: activation(g, c), lambda c: g.Mul(c, c), lambda c: _no_op(g, c))(constant)
    return g.pick(g.Add, g.Mul)(x, constant)
