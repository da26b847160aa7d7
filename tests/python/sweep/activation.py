"""The operators of ops/activation."""

import math
from fractions import Fraction

import numpy as np

from sweep import Case, sweep, wide

from .operands import attribute, each, samples, shape_pairs


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x.astype(np.longdouble)))


def elu(x, alpha):
    return np.where(x < 0, alpha * np.expm1(x), x)


def gelu(x, approximate):
    if approximate == "tanh":
        return x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))
    return x * (each(math.erfc, -x / math.sqrt(2)).astype(float) / 2)


# Each formula, its attributes' defaults, and other values for them.
FORMULAS = {
    "Relu": (lambda x: np.where(x < 0, 0, x), {}, {}),
    "LeakyRelu": (lambda x, alpha: np.where(x < 0, alpha * x, x), {"alpha": 0.01}, {"alpha": -1.5}),
    "ThresholdedRelu": (lambda x, alpha: np.where(x > alpha, x, 0), {"alpha": 1}, {"alpha": -0.5}),
    "Elu": (elu, {"alpha": 1}, {"alpha": 0.3}),
    "Selu": (
        lambda x, alpha, gamma: gamma * elu(x, alpha),
        {"alpha": 1.6732632423543772, "gamma": 1.0507009873554805},
        {"alpha": 2.0, "gamma": 0.75},
    ),
    "Celu": (
        lambda x, alpha: np.maximum(x, 0) + np.minimum(alpha * np.expm1(x / alpha), 0),
        {"alpha": 1},
        {"alpha": 0.5},
    ),
    "Sigmoid": (sigmoid, {}, {}),
    "Swish": (lambda x, alpha: x * sigmoid(alpha * x), {"alpha": 1}, {"alpha": 0.5}),
    "HardSigmoid": (
        lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1),
        {"alpha": 0.2, "beta": 0.5},
        {"alpha": -0.5, "beta": 0.25},
    ),
    "HardSwish": (lambda x: x * np.clip((x + 3) / 6, 0, 1), {}, {}),
    "Softsign": (lambda x: x / (1 + np.abs(x)), {}, {}),
    "Softplus": (lambda x: np.logaddexp(0, x), {}, {}),
    "Mish": (lambda x: x * np.tanh(np.logaddexp(0, x)), {}, {}),
}


@sweep(*FORMULAS)
def formula(make, op, version, T):
    function, defaults, others = FORMULAS[op]
    if op == "Selu" and version == 1:
        defaults = {"alpha": 1.6732, "gamma": 1.0507}

    def case(x, given):
        y = function(wide(x), **{name: attribute(value) for name, value in (defaults | given).items()})
        # HardSigmoid's line cancels near its foot. Swish and Mish scale a factor that may be subnormal.
        least = {"HardSigmoid": 0.5, "Swish": 1e-36, "Mish": 1e-36}.get(op, 0)
        return Case([x], y, magnitude=least, **given)

    for x in samples(make, T):
        yield case(x, {})
    yield case(make(T, (300,), -100, 100), {})
    if others:
        yield case(make(T, (50,)), others)


@sweep("Gelu")
def gaussian_error_linear_unit(make, T):
    for approximate in (None, "none", "tanh"):
        for x in [*samples(make, T), make(T, (300,), -12, 12)]:
            y = gelu(wide(x), approximate)
            # Below zero the result is the exponential of a square or cube of x, which magnifies that power's error.
            growth = 1 + np.abs(np.clip(wide(x), -40, 0)) ** (3 if approximate == "tanh" else 2) / 2
            yield Case([x], y, magnitude=np.abs(y) * growth + 1e-29, approximate=approximate)


@sweep("SwiGLU", "GeGLU", ulps=5)
def gated_unit(make, op, T):
    for shape in make.shapes:
        gate, value = make(T, shape), make(T, shape)
        a, b = wide(gate), wide(value)
        if op == "SwiGLU":
            yield Case([gate, value], a * sigmoid(a) * b)
            yield Case([gate, value], a * sigmoid(a / 2) * b, alpha=0.5)
        else:
            for approximate in (None, "tanh"):
                yield Case([gate, value], gelu(a, approximate) * b, magnitude=np.abs(b), approximate=approximate)


@sweep("PRelu", ulps=1)
def prelu(make, version, T):
    def case(x, slope, aligned):
        return Case([x, slope], np.where(wide(x) < 0, np.asarray(wide(x) * wide(aligned), wide(x).dtype), wide(x)))

    for left, right in shape_pairs(make, version >= 7):
        slope = make(T, right)
        yield case(make(T, np.broadcast_shapes(left, right)), slope, slope)
    slope = make.any(T, (3,))
    yield case(make.any(T, (2, 3, 3)), slope, slope if version >= 7 else slope[:, None])


@sweep("Shrink", ulps=1)
def shrink(make, T):
    def reference(x, bias, lambd):
        if T.is_float:
            return np.where(x < -lambd, x + bias, np.where(x > lambd, x - bias, 0))
        return each(lambda v: int(v + Fraction(bias) if v < -lambd else v - Fraction(bias) if v > lambd else 0), x)

    for x in samples(make, T):
        yield Case([x], reference(wide(x), 0, 0.5))
    for bias, lambd in [(1.5, 1.5), (-2.25, 0.0), (3.5, 2.0), (2.0, -1.0)]:
        for x in (make(T, (40,), -6, 6), make.any(T, (40,))):
            yield Case([x], reference(wide(x), bias, lambd), bias=bias, lambd=lambd)


def log_softmax(x, axis):
    shifted = x.astype(np.longdouble) - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


@sweep("Softmax", "LogSoftmax", "Hardmax")
def softmax(make, op, version, T):
    def case(x, axis=None):
        values, along = wide(x), axis if axis is not None else -1 if version >= 13 else 1
        if version < 13:
            values, along = values.reshape(math.prod(x.shape[:along]), math.prod(x.shape[along:])), 1
        if op == "Hardmax":
            y = np.zeros_like(values)
            if y.size:
                np.put_along_axis(y, values.argmax(along, keepdims=True), 1, along)
            return Case([x], y.reshape(x.shape), ulps=0, axis=axis)
        logarithm = log_softmax(values, along).reshape(x.shape)
        # Rounding x - max(x) moves the logarithm by its own last place, and the exponential by that share of itself.
        size = np.nan_to_num(1 + np.abs(logarithm), posinf=0)
        if op == "LogSoftmax":
            return Case([x], logarithm, magnitude=size, axis=axis)
        return Case([x], np.exp(logarithm), magnitude=np.exp(logarithm) * size + 1e-30, axis=axis)

    for size in make.sizes:
        yield case(make(T, (3, size)))
    for axis in (None, 0, 1, 2, -1, -3):
        yield case(make(T, (2, 5, 19)), axis)
    yield case(make(T, (0, 3, 2)), 1)
    yield case(make(T, (2, 40), 190, 220))
    yield case(np.array([[0, -np.inf, 1], [np.nan, 1, 2], [-np.inf] * 3, [1, np.inf, 1], [2, 2, -200]]).astype(T))
