"""The training optimisers, by the spec's pseudo code."""

import numpy as np

from sweep import Case, sweep, wide


def adagrad(rate, count, x, gradient, squares, decay_factor, epsilon, norm_coefficient):
    gradient = norm_coefficient * x + gradient
    squares = squares + gradient**2
    return x - rate / (1 + count * decay_factor) * gradient / (np.sqrt(squares) + epsilon), squares


def adam(rate, count, x, gradient, mean, squares, alpha, beta, epsilon, norm_coefficient, norm_coefficient_post):
    gradient = norm_coefficient * x + gradient
    mean, squares = alpha * mean + (1 - alpha) * gradient, beta * squares + (1 - beta) * gradient**2
    rate = rate * np.sqrt(1 - beta**count) / (1 - alpha**count) if count > 0 else rate
    return (1 - norm_coefficient_post) * (x - rate * mean / (np.sqrt(squares) + epsilon)), mean, squares


def momentum(rate, count, x, gradient, velocity, alpha, beta, mode, norm_coefficient):
    gradient = norm_coefficient * x + gradient
    velocity = alpha * velocity + (beta if count > 0 else 1) * gradient
    return x - rate * (gradient + alpha * velocity if mode == "nesterov" else velocity), velocity


OPTIMISERS = {
    "Adagrad": (adagrad, 1, [{"decay_factor": 0.125, "epsilon": 2**-10}]),
    "Adam": (adam, 2, [{"alpha": 0.875, "beta": 0.75, "epsilon": 2**-10, "norm_coefficient_post": 0.125}]),
    "Momentum": (momentum, 1, [{"alpha": 0.875, "beta": 0.5, "mode": mode} for mode in ("standard", "nesterov")]),
}


@sweep(*OPTIMISERS)
def optimiser(op, make, T3):
    step, histories, settings = OPTIMISERS[op]
    for attributes in settings:
        attributes = attributes | {"norm_coefficient": 0.25}
        for count, shapes in [(0, [((), ())]), (3, [((17,), (17,)), ((2, 3), (2, 1)), ((0,), (0,))])]:
            tensors = [
                [make(T3, shape), make(T3, gradient), *(make(T3, shape, 0.5, 4) for _ in range(histories))]
                for shape, gradient in shapes
            ]
            results = [step(0.5, count, *map(wide, tensor), **attributes) for tensor in tensors]
            inputs, outputs = ([x for kind in zip(*side, strict=True) for x in kind] for side in (tensors, results))
            yield Case([0.5, count, *inputs], outputs, magnitude=4.0, **attributes)
