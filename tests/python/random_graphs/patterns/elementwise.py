"""Activations and normalisations, in the ways that exporters spell them."""

import math

from .common import any_tensor, cast, scaled


def activation(g, x):
    x = any_tensor(g, x)
    forms = [
        lambda: g.Relu(x),
        lambda: g.Relu(x),
        lambda: g.Clip(x, *(None if g.rarely() else g.number(g.near(bound)) for bound in g.pick((0, 6), (-0.3, 0.7)))),
        lambda: g.LeakyRelu(x, alpha=g.pick(None, 0.3, 2.0)),
        lambda: g.Sigmoid(x),
        lambda: g.Tanh(x),
        lambda: g.HardSigmoid(x, alpha=g.pick(None, 0.4), beta=g.pick(None, 0.3)),
        lambda: g.Mul(x, g.HardSigmoid(x, alpha=g.near(1 / 6), beta=g.near(0.5))),
        lambda: g.Mul(x, g.Sigmoid(g.Mul(x, 1.702) if g.rarely() else x)),
        lambda: g.pick(g.Max, g.Min)(x, 0.25),
        lambda: gelu(g, x),
    ]
    if g.opset >= 14:
        forms.append(lambda: g.HardSwish(x))
    if g.opset >= 20:
        forms.append(lambda: g.Gelu(x, approximate=g.pick(None, "tanh")))
    return g.pick(*forms)()


def gelu(g, x):
    x = any_tensor(g, x)
    root, cubic = g.near(math.sqrt(2 / math.pi)), g.near(0.044715)
    match g.pick("erf", "erf", "cube", "factored"):
        case "erf":
            curve = g.Erf(scaled(g, x, g.near(math.sqrt(0.5))))
        case "cube":
            cube = g.Pow(x, 3.0) if g.chance() else g.Mul(g.Mul(x, x), x)
            curve = g.Tanh(g.Mul(g.Add(x, g.Mul(cube, cubic)), root))
        case "factored":
            curve = g.Tanh(g.Mul(g.Mul(x, root), g.Add(g.Mul(g.Mul(x, cubic), x), 1.0)))
    gate, half = g.Add(curve, g.near(1.0)), g.near(0.5)
    x = g.input(*x.shape) if g.rarely() else x
    return g.pick(
        lambda: g.Mul(scaled(g, x, half), gate),
        lambda: g.Mul(x, scaled(g, gate, half)),
        lambda: scaled(g, g.Mul(x, gate), half),
    )()


def normalization(g, x):
    """Layer or RMS normalisation. Language models compute theirs in float, between two Casts."""
    x = any_tensor(g, x)
    count = g.pick(1, 1, min(2, x.rank))
    axes = [axis - g.pick(0, x.rank) for axis in range(x.rank - count, x.rank)]
    by_sums = g.chance(0.2)

    def mean(of):
        over = [0] if g.rarely() else axes
        if not by_sums:
            return g.ReduceMean(of, axes=over, keepdims=0 if g.rarely() else None)
        return scaled(g, g.ReduceSum(of, axes=over), 1 / max(1, math.prod(x.shape[-count:])))

    stored_type = g.type
    if g.type.is_narrow and g.chance(0.2):
        x = cast(g, x, "float")
        g.type = x.type
    centred = g.Sub(x, mean(g.input(*x.shape) if g.rarely() else x)) if g.chance(0.6) else x
    squares = g.Mul(centred, centred) if g.chance() else g.Pow(centred, 4.0 if g.rarely() else 2.0)
    variance = g.Add(mean(squares), g.pick(1e-5, 1e-5, 1e-12, 1e-3, 0.5))
    centred = x if g.rarely() else centred
    y = g.pick(
        lambda: g.Div(centred, g.Sqrt(variance)),
        lambda: g.Div(centred, g.Pow(variance, 0.5)),
        lambda: g.Mul(centred, g.Reciprocal(g.Sqrt(variance))),
        lambda: g.Mul(centred, g.Div(g.near(1.0), g.Sqrt(variance))),
        lambda: g.Mul(centred, g.Pow(variance, -0.5)),
    )()
    g.type = stored_type
    y = cast(g, y, g.type)
    for op in (g.Mul, g.Add):
        if g.chance(0.75):
            y = op(y, g.operand(*g.pick(y.shape[-count:], g.broadcastable(y.shape[-count:]), g.broadcastable(y.shape))))
    return y


def narrow_island(g, x):
    """A few nodes in a 16-bit type, between Casts whose rounding must stay."""
    x, outer_type = any_tensor(g, x), g.type
    x = cast(g, x, g.pick("float16", "bfloat16"))
    g.type = x.type
    for _ in range(g.pick(0, 1, 2, 3)):
        x = g.pick(
            lambda x: activation(g, x),
            lambda x: g.Mul(x, x),
            lambda x: g.Sub(x, g.ReduceMean(x, axes=[-1])),
            lambda x: g.Transpose(x),
            lambda x: g.Exp(g.Neg(g.Abs(x))),
            lambda x: g.Where(g.Greater(x, 0.5), x, g.operand(*g.broadcastable(x.shape))),
            lambda x: g.Div(x, g.ReduceSum(g.Abs(x), axes=[0])),
        )(x)
    g.type = outer_type
    return cast(g, x, g.type)
