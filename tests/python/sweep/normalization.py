"""The operators of ops/normalization and ops/loss."""

import math

import numpy as np

from sweep import Case, sweep, wide

from .activation import log_softmax
from .operands import attribute

EPSILON = attribute(1e-5)


def precise(x):
    return wide(x).astype(np.longdouble)


def mean_of(x, axes):
    return x.sum(axes, keepdims=True) / np.float64(math.prod(x.shape[axis] for axis in axes))


def moments(x, axes):
    mean = mean_of(x, axes)
    return mean, mean_of((x - mean) ** 2, axes)


def normalized(x, mean, deviation, scale=1, bias=0):
    """The result, and the sum of its terms' absolute values."""
    return (x - mean) / deviation * scale + bias, (np.abs(x) + np.abs(mean) + 1) / deviation * np.abs(scale) + np.abs(
        bias
    )


def layer_layouts(make):
    """The input's shape, the axis, and the shape of the scale and bias."""
    yield from (((3, size), None, (size,)) for size in make.sizes)
    yield from [((2, 3, 5), 1, (3, 5)), ((2, 3, 5), 0, (3, 1)), ((2, 3, 5), -1, (2, 1, 5)), ((0, 4), -1, ())]


def from_axis(x, axis):
    return tuple(range((-1 if axis is None else axis) % x.ndim, x.ndim))


@sweep("LayerNormalization")
def layer(make, T, U):
    for index, (shape, axis, parameters) in enumerate(layer_layouts(make)):
        x, scale, bias = make(T, shape), make(T, parameters), make(T, parameters) if index % 3 else None
        epsilon = 0.25 if index % 2 else None
        mean, variance = moments(precise(x), from_axis(x, axis))
        deviation = np.sqrt(variance + (epsilon or EPSILON))
        y, size = normalized(precise(x), mean, deviation, wide(scale), 0 if bias is None else wide(bias))
        expected = [y, None if index == 1 else mean, None if index == 2 else 1 / deviation]
        yield Case([x, scale, bias], expected, magnitude=[size, 4, 0], axis=axis, epsilon=epsilon, stash_type=U.code)


@sweep("RMSNormalization", pairs=("T", "V"))
def root_mean_square(make, T, V):
    for shape, axis, parameters in layer_layouts(make):
        x, scale = make(T, shape), make(V, parameters)
        deviation = np.sqrt(mean_of(precise(x) ** 2, from_axis(x, axis)) + EPSILON)
        yield Case([x, scale], precise(x) / deviation * wide(scale), axis=axis)


@sweep("InstanceNormalization", "GroupNormalization")
def group(make, op, version, T):
    for shape in [*((2, 6, size) for size in make.sizes), (1, 6, 3, 5), (3, 6), (0, 6, 2)]:
        groups = 6 if op == "InstanceNormalization" else 2
        count = groups if op == "GroupNormalization" and version < 21 else 6
        x, scale, bias = make(T, shape), make(T, (count,)), make(T, (count,))
        values = precise(x).reshape(shape[0], groups, 6 // groups, math.prod(shape[2:]))
        mean, variance = moments(values, (2, 3))
        y, size = normalized(
            values, mean, np.sqrt(variance + 0.125), *(wide(p).reshape(groups, -1, 1) for p in (scale, bias))
        )
        num_groups = groups if op == "GroupNormalization" else None
        yield Case(
            [x, scale, bias], y.reshape(shape), magnitude=size.reshape(shape), epsilon=0.125, num_groups=num_groups
        )


@sweep("BatchNormalization")
def batch(make, version, T, U, T1, T2):
    def case(shape, training=False, spatial=None):
        parameters = shape[1:] if spatial == 0 else shape[1:2] or (1,)
        x, scale, bias = make(T, shape), make(T1 or T, parameters), make(T1 or T, parameters)
        statistics = make(T2 or U or T, parameters), make(T2 or U or T, parameters, 0.25, 4)

        def aligned(values):
            return precise(values).reshape(parameters + (1,) * (len(shape) - 1 - len(parameters)))

        axes = (0,) if spatial == 0 else (0, *range(2, len(shape)))
        used = moments(precise(x), axes) if training else [aligned(each) for each in statistics]
        y, size = normalized(precise(x), used[0], np.sqrt(used[1] + EPSILON), aligned(scale), aligned(bias))
        expected = [y]
        if training:
            saved = [each.reshape(parameters) for each in used]
            expected += [0.75 * wide(old) + 0.25 * new for old, new in zip(statistics, saved, strict=True)]
            expected += saved if version < 14 else []
        mode = (
            {"is_test": int(not training)}
            if version < 7
            else {"training_mode": 1}
            if training and version >= 14
            else {}
        )
        if version == 1:
            mode["consumed_inputs"] = [0, 0, 0, 1, 1]
        # A statistic of type double is only as precise as the type in which x is computed.
        reach = 4 * (2**29 if (T2 or U or T).name == "double" and T.name != "double" else 1)
        magnitudes = [size] + [reach] * (len(expected) - 1)
        return Case(
            [x, scale, bias, *statistics], expected, magnitude=magnitudes, momentum=0.75, spatial=spatial, **mode
        )

    for shape in [*((2, 3, size) for size in make.sizes), (2, 19), (5,), (0, 3, 2)]:
        yield case(shape)
    for shape in [(3, 2, 4, 5), (6, 3)]:
        yield case(shape, training=True)
    if version < 9:
        yield case((4, 3, 2), spatial=0)
        yield case((4, 3, 2), training=True, spatial=0)


@sweep("LpNormalization")
def lp(make, T):
    layouts = [*(((3, size), None) for size in make.sizes), ((2, 5, 19), 1), ((4, 3), 0)]
    for (shape, axis), p in zip(layouts * 2, [1] * len(layouts) + [None] * len(layouts), strict=True):
        x = make(T, shape)
        x[0] = 0
        norm = np.linalg.norm(precise(x), p, -1 if axis is None else axis, keepdims=True)
        yield Case([x], np.where(norm == 0, 0, precise(x) / norm), axis=axis, p=p)
    if T.name in ("float", "bfloat16"):  # squares that pass float's range either way
        x = np.array([[3e30, 4e30], [3e-30, -4e-30]]).astype(T)
        yield Case([x], wide(x) / np.linalg.norm(wide(x), axis=1, keepdims=True))


@sweep("MeanVarianceNormalization")
def mean_variance(make, version, T):
    for shape, axes in [
        ((2, 3, 4, 5), None),
        ((0, 3, 2, 2), None),
        ((19, 4), [0]),
        *(((2, n), [-1]) for n in make.sizes),
    ]:
        x = make(T, shape)
        mean, variance = moments(precise(x), tuple(axes or (0, 2, 3)))
        y, size = normalized(precise(x), mean, np.sqrt(variance) + attribute(1e-9))
        yield Case([x], y, magnitude=size, axes=axes)
        if version >= 29:
            y, size = normalized(precise(x), mean, np.sqrt(variance) + 0.5)
            yield Case([x], y, magnitude=size, axes=axes, epsilon=0.5)


@sweep("LRN")
def local_response(make, T):
    def case(shape, size, **given):
        x = make(T, shape)
        alpha, beta, bias = (attribute(v) for v in ({"alpha": 1e-4, "beta": 0.75, "bias": 1} | given).values())
        distance = np.arange(shape[1])[None] - np.arange(shape[1])[:, None]
        window = (distance >= -((size - 1) // 2)) & (distance <= size // 2)
        sums = np.einsum("ck,nk...->nc...", window, precise(x) ** 2)
        return Case([x], precise(x) / (bias + alpha / size * sums) ** beta, size=size, **given)

    for length in make.sizes:
        yield case((2, 4, length), 3)
    for size in (1, 2, 4, 2**31):
        yield case((1, 5, 3, 2), size, alpha=0.5, beta=0.625, bias=2.0)
    yield case((3, 6), 5, alpha=2.0)


@sweep("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss")
def loss(make, op, T, Tind):
    def case(shape, reduction, weighted, ignored):
        x, labels = make(T, shape), make(Tind, shape[:1] + shape[2:], 0, shape[1] - 1)
        weights = make(T, shape[1:2], 0.5, 2) if weighted else None
        if ignored is not None:
            labels.flat[::3] = ignored
        logarithms = log_softmax(wide(x), 1) if op == "SoftmaxCrossEntropyLoss" else precise(x)
        used = labels != ignored
        chosen = np.where(used, labels, 0)
        weight = used * (wide(weights)[chosen] if weighted else 1.0)
        terms = -np.take_along_axis(logarithms, chosen[:, None], 1)[:, 0] * weight
        y, size = terms, np.abs(terms) + weight
        if reduction != "none":
            y, size = (each.sum() / (1 if reduction == "sum" else weight.sum()) for each in (y, size))
        expected, magnitudes = [y], [size]
        if op == "SoftmaxCrossEntropyLoss" and weighted:
            expected, magnitudes = [y, logarithms], [size, 1 + np.abs(logarithms)]
        return Case([x, labels, weights], expected, magnitude=magnitudes, reduction=reduction, ignore_index=ignored)

    for reduction in (None, "sum", "none"):
        yield case((7, 5), reduction, False, None)
        yield case((2, 17, 3, 6), reduction, True, 2)
        yield case((4, 3, 2), reduction, True, -100)
        yield case((0, 3), reduction, False, None)
