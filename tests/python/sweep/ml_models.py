"""The linear models and support vector machines of ai.onnx.ml."""

import itertools
from statistics import NormalDist

import numpy as np

from sweep import Case, sweep, wide

ROWS = (0, 1, 37)


def softmax(scores, counted):
    powers = np.exp(scores - scores.max(-1, keepdims=True)) * counted
    return np.nan_to_num(powers / powers.sum(-1, keepdims=True))


def probit(p):
    return NormalDist().inv_cdf(p) if 0 < p < 1 else {0: -np.inf, 1: np.inf}.get(p, np.nan)


# In the order of their numbers.
TRANSFORMS = {
    "NONE": lambda scores: scores,
    "SOFTMAX": lambda scores: softmax(scores, True),
    "LOGISTIC": lambda scores: 1 / (1 + np.exp(-scores)),
    "SOFTMAX_ZERO": lambda scores: softmax(scores, scores != 0),
    "PROBIT": np.vectorize(probit, [np.float64]),
}


def features(make, element, rows, width=5):
    x = make(element, (rows, width), -2, 2)
    return x, wide(x).astype(np.float64)


def weights(make, *shape):
    """Multiples of 1/64, which float attributes hold exactly."""
    return make.rng.integers(-32, 33, shape) / 64


def class_labels(element, count, integers):
    """The labels as an array, and as an attribute, whose name for integer labels ends with `integers`."""
    if element.name == "string":
        labels = np.array(["cat", "", "été", "dog"][:count], object)
        return labels, {"classlabels_strings": labels.tolist()}
    labels = np.array([2**60 + 1, -4, 7, 0][:count])
    return labels, {f"classlabels_{integers}": labels.tolist()}


def listed(**arrays):
    return {name: np.ravel(values).tolist() for name, values in arrays.items()}


@sweep("LinearRegressor")
def linear_regressor(make, T):
    for (name, transform), rows in itertools.product(TRANSFORMS.items(), ROWS):
        (x, exact), w, b = features(make, T, rows), weights(make, 3, 5), weights(make, 3)
        attributes = listed(coefficients=w, intercepts=b)
        yield Case([x], transform(exact @ w.T + b), magnitude=1.0, targets=3, post_transform=name, **attributes)
    yield Case([x[0]], exact[:1] @ w[:1].T, magnitude=1.0, **listed(coefficients=w[0]))


@sweep("LinearClassifier")
def linear_classifier(make, T1, T2):
    for (name, transform), (classes, scored, rows) in itertools.product(
        TRANSFORMS.items(), [(3, 3, 37), (2, 1, 9), (2, 2, 0)]
    ):
        (x, exact), w, b = features(make, T1, rows), weights(make, scored, 5), weights(make, scored)
        labels, attributes = class_labels(T2, classes, "ints")
        scores = exact @ w.T + b
        scores = scores if scored == classes else np.hstack([-scores, scores])
        attributes |= listed(coefficients=w, intercepts=b) | {"post_transform": name, "multi_class": 1}
        yield Case([x], [labels[scores.argmax(1)], transform(scores)], magnitude=1.0, **attributes)


KERNEL_PARAMS = [0.5, 0.25, 3.0]
KERNELS = {
    "LINEAR": lambda x, vectors: x @ vectors.T,
    "POLY": lambda x, vectors: (0.5 * x @ vectors.T + 0.25) ** 3,
    "RBF": lambda x, vectors: np.exp(-0.5 * ((x[:, None] - vectors) ** 2).sum(-1)),
    "SIGMOID": lambda x, vectors: np.tanh(0.5 * x @ vectors.T + 0.25),
}


@sweep("SVMRegressor")
def svm_regressor(make, T):
    for (name, kernel), rows in itertools.product(KERNELS.items(), ROWS):
        (x, exact), vectors, w = features(make, T, rows), weights(make, 6, 5), weights(make, 6, 1)
        y = kernel(exact, vectors) @ w + 0.125
        attributes = listed(support_vectors=vectors, coefficients=w, kernel_params=KERNEL_PARAMS, rho=0.125)
        yield Case([x], y, magnitude=1.0, kernel_type=name, n_supports=6, **attributes)
        yield Case([x], np.where(y > 0, 1.0, -1.0), kernel_type=name, n_supports=6, one_class=1, **attributes)
    y = TRANSFORMS["LOGISTIC"](exact @ w[:5] - 1)
    yield Case([x], y, post_transform="LOGISTIC", **listed(coefficients=w[:5], rho=-1.0))


@sweep("SVMClassifier")
def svm_classifier(make, T1, T2):
    """Probabilities are checked against scikit-learn, in test_scikit_learn.py."""
    for (name, kernel), counts in itertools.product(KERNELS.items(), [[2, 3], [1, 3, 0, 2]]):
        classes, owners = len(counts), np.repeat(np.arange(len(counts)), counts)
        pairs = list(itertools.combinations(range(classes), 2))
        (x, exact), vectors = features(make, T1, 37), weights(make, len(owners), 5)
        w, rho = weights(make, classes - 1, len(owners)), weights(make, len(pairs))
        by_pair = np.array([w[j - 1] * (owners == i) + w[i] * (owners == j) for i, j in pairs])
        decisions = kernel(exact, vectors) @ by_pair.T + rho
        winners = np.where(decisions > 0, *np.transpose(pairs))
        votes = (winners[..., None] == np.arange(classes)).sum(1)
        labels, attributes = class_labels(T2, classes, "ints")
        attributes |= listed(support_vectors=vectors, coefficients=w, rho=rho, kernel_params=KERNEL_PARAMS)
        scores = decisions if classes > 2 else np.hstack([-decisions, decisions])
        expected = [labels[votes.argmax(1)], scores]
        yield Case([x], expected, magnitude=1.0, kernel_type=name, vectors_per_class=counts, **attributes)
    w, (labels, attributes) = weights(make, 3, 5), class_labels(T2, 3, "ints")
    scores = exact @ w.T + 0.5
    expected = [labels[scores.argmax(1)], TRANSFORMS["SOFTMAX"](scores)]
    yield Case([x], expected, post_transform="SOFTMAX", **attributes, **listed(coefficients=w, rho=0.5))
