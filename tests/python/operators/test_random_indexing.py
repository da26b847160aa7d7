"""Seeded random gather and scatter models, against ONNX Runtime. Every fifth is large enough for threads."""

import numpy as np
import pytest

from harness import assert_exact, node_model, run, run_onnxruntime

pytestmark = pytest.mark.parametrize("seed", range(80))


def random_data(seed):
    """Small whole numbers, whose sums and products are exact in any order."""
    rng = np.random.default_rng(seed)
    rank = int(rng.integers(1, 5))
    longest = int((1e6 if seed % 5 == 0 else 500) ** (1 / rank))
    return rng, rng.integers(-9, 10, rng.integers(1, longest + 2, rank)).astype(rng.choice(["float32", "int64"]))


def element_indices(rng, x, axis):
    shape = rng.integers(1, np.array(x.shape) + 1)
    shape[axis] = rng.integers(1, x.shape[axis] + 3)
    return rng.integers(-x.shape[axis], x.shape[axis], shape).astype(rng.choice(["int32", "int64"]))


def tuple_indices(rng, x, batch):
    extents = np.array(x.shape[batch : rng.integers(batch, x.ndim) + 1])
    return rng.integers(-extents, extents, (*x.shape[:batch], *rng.integers(1, 5, rng.integers(3)), len(extents)))


def check(op, inputs, **attributes):
    model, feed = node_model(op, inputs, opset=18, **attributes)
    assert_exact(run(model, feed, threads=3), run_onnxruntime(model, feed))


def check_scatter(rng, op, x, indices, shape, **attributes):
    updates = rng.choice([-1, 1, 2], shape).astype(x.dtype)
    check(op, [x, indices, updates], reduction=str(rng.choice(["none", "add", "mul", "max", "min"])), **attributes)


def test_gather(seed):
    rng, x = random_data(seed)
    axis = int(rng.integers(-x.ndim, x.ndim))
    indices = rng.integers(-x.shape[axis], x.shape[axis], rng.integers(1, 9, rng.integers(3)))
    check("Gather", [x, np.asarray(indices)], axis=axis)


def test_gather_elements(seed):
    rng, x = random_data(seed)
    axis = int(rng.integers(-x.ndim, x.ndim))
    check("GatherElements", [x, element_indices(rng, x, axis)], axis=axis)


def test_gather_nd(seed):
    rng, x = random_data(seed)
    batch = int(rng.integers(x.ndim))
    check("GatherND", [x, tuple_indices(rng, x, batch)], batch_dims=batch)


def test_scatter_elements(seed):
    rng, x = random_data(seed)
    axis = int(rng.integers(-x.ndim, x.ndim))
    indices = element_indices(rng, x, axis)
    check_scatter(rng, "ScatterElements", x, indices, indices.shape, axis=axis)


def test_scatter_nd(seed):
    rng, x = random_data(seed)
    indices = tuple_indices(rng, x, 0)
    check_scatter(rng, "ScatterND", x, indices, indices.shape[:-1] + x.shape[indices.shape[-1] :])
