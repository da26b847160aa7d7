"""Pieces that several patterns use."""

import numpy as np

from harness import Type, round_to

from ..bounds import FLOAT


def carried_on(g, x, shape, any_rank=False):
    """`x` if a pattern that wants such a shape can go on from it. Otherwise it is an output, and an input follows."""
    if x is not None and x.type == g.type and (x.rank == len(shape) or (any_rank and x.rank > 0)):
        return x
    set_aside(g, x)
    return g.input(*shape)


def set_aside(g, x):
    if x in g.main.values:
        g.output(x)


def any_tensor(g, x):
    return carried_on(g, x, [*(g.extent() for _ in range(g.pick(0, 1, 2, 2, 3))), g.width()], any_rank=True)


def cast(g, x, element):
    element = Type.of(element)
    return x if x.type == element else g.Cast(x, to=element.code)


def scaled(g, x, factor):
    return g.Mul(x, factor) if g.chance() else g.Div(x, 1 / factor)


def extent_of(g, x, axis):
    """A list of one extent, as exporters compute it."""
    match g.pick("gather", "list", "slice", "shape" if g.opset >= 15 else "gather"):
        case "gather":
            return g.Unsqueeze(g.Gather(g.Shape(x), g.pick(axis, axis - x.rank)), axes=[0])
        case "list":
            return g.Gather(g.Shape(x), [axis])
        case "slice":
            return g.Slice(g.Shape(x), [axis], [axis + 1], [0])
    return g.Shape(x, start=axis, end=axis + 1)


def byte_type(g):
    return g.pick("uint8", "int8")


def step_and_zero(g, codes, *shape, step=0.03, element=FLOAT):
    """The scale and zero point of a quantised tensor."""
    zero = g.ordinary(*shape, element=codes)
    middle = round_to(np.full(shape, 2 ** (Type.of(codes).info.bits - 1) * Type.of(codes).is_unsigned), codes)
    return g.constant(g.positive(*shape, element=element, scale=step)), g.constant(g.pick(zero, middle, middle))
