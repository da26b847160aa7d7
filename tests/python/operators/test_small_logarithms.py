"""A logarithm of nearly 1 keeps its digits, where 1 + x would round them away."""

import numpy as np
import pytest

from harness import assert_close, assert_exact, run_node
from harness.marks import needs

GAPS = [(np.float32, 17.3), (np.float32, 60), (np.float64, 50), (np.float64, 300)]
confident = pytest.mark.parametrize(("T", "gap"), GAPS)
lengths = pytest.mark.parametrize("length", [2, 17, 1500])


def scores(T, gap, length):
    """Rows whose peak of 0 comes first, in the middle and last; the peaks' places; and each row's log(sum(exp))."""
    places = np.array([0, length // 2, length - 1])
    x = np.tile(-gap - np.arange(length) % 5, (3, 1)).astype(T)
    x[range(3), places] = 0
    return x, places, np.log1p(np.where(x == 0, 0, np.exp(x.astype(np.float64))).sum(1))


def assert_digits(actual, expected, T):
    assert_close(actual, expected.astype(T), rtol=20 * np.finfo(T).eps, atol=0)


@needs("LogSoftmax")
@confident
@lengths
def test_log_softmax(T, gap, length):
    x, _, log_sum = scores(T, gap, length)
    assert_digits(run_node("LogSoftmax", [x])[0], x - log_sum[:, None], T)
    assert_digits(run_node("LogSoftmax", [x.T], axis=0)[0], x.T - log_sum, T)


@needs("LogSoftmax")
def test_equal_peaks_all_count():
    x = np.float32([[3, 3, -np.inf, 3], [-np.inf, 5, -np.inf, -np.inf]])
    [y] = run_node("LogSoftmax", [x])
    assert_digits(y[0], x[0] - 3 - np.log(3), np.float32)
    assert_exact(y[1], x[1] - 5)


@needs("SoftmaxCrossEntropyLoss")
@confident
@lengths
def test_cross_entropy(T, gap, length):
    x, places, log_sum = scores(T, gap, length)
    for reduction, expected in {"none": log_sum, "sum": log_sum.sum(), "mean": log_sum.mean()}.items():
        assert_digits(run_node("SoftmaxCrossEntropyLoss", [x, places], reduction=reduction)[0], np.array(expected), T)


@needs("ReduceLogSumExp")
@confident
@lengths
def test_log_sum_exp(T, gap, length):
    x, _, log_sum = scores(T, gap, length)
    assert_digits(run_node("ReduceLogSumExp", [x, np.array([1])], keepdims=0)[0], log_sum, T)
    assert_digits(run_node("ReduceLogSumExp", [x.T, np.array([0])], keepdims=0)[0], log_sum, T)


@needs("Softplus")
@confident
def test_softplus(T, gap):
    x = np.array([-gap], T)
    assert_digits(run_node("Softplus", [x])[0], np.log1p(np.exp(x.astype(np.float64))), T)
