"""Seeded random models that rearrange a tensor, against ONNX's reference. Every fifth is large enough for threads."""

import numpy as np
import pytest

from harness import assert_exact, node_model, run, run_onnxruntime, run_reference

pytestmark = pytest.mark.parametrize("seed", range(80))


def random_tensor(seed):
    rng = np.random.default_rng(seed)
    rank = int(rng.integers(1, 6))
    longest = int((2e6 if seed % 5 == 0 else 2e3) ** (1 / rank))
    shape = rng.integers(1, longest + 2, rank)
    return rng, rng.integers(0, 250, shape).astype(rng.choice(["uint8", "float16", "float32", "int64"]))


def some_axes(rng, rank):
    axes = rng.permutation(rank)[: rng.integers(1, rank + 1)]
    return axes - rank * rng.integers(2, size=len(axes))


def check(op, inputs, oracle=run_reference, **arguments):
    model, feed = node_model(op, inputs, opset=19, **arguments)
    assert_exact(run(model, feed, threads=3), oracle(model, feed))


def test_transpose(seed):
    rng, x = random_tensor(seed)
    check("Transpose", [x], perm=rng.permutation(x.ndim).tolist())


def test_slice(seed):
    """ONNX Runtime judges, since the reference does not clamp a backward start as the text does."""
    rng, x = random_tensor(seed)
    axes = some_axes(rng, x.ndim)
    reach = np.array(x.shape)[axes] + 2
    steps = rng.choice([1, 1, 1, 2, 5, -1, -3], len(axes))
    starts, ends = rng.integers(-reach, reach), rng.integers(-reach, reach)
    ends = np.where(rng.random(len(axes)) < 0.6, np.sign(steps) * 2**40, ends)
    check("Slice", [x, starts, ends, axes, steps], run_onnxruntime)


def test_pad(seed):
    """The text names `numpy.pad`, which reflects again and again where the reference refuses."""
    rng, x = random_tensor(seed)
    axes = some_axes(rng, x.ndim)[:3]
    mode = str(rng.choice(["constant", "reflect", "edge", "wrap"]))
    pads, widths = rng.integers(0, 12, (2, len(axes))), np.zeros((x.ndim, 2), int)
    widths[axes] = pads.T
    padded = np.pad(x, widths, mode, **({"constant_values": np.array(7, x.dtype)} if mode == "constant" else {}))
    check("Pad", [x, pads.ravel(), np.array(7, x.dtype), axes], lambda *_: [padded], mode=mode)


def test_pad_that_crops(seed):
    rng, x = random_tensor(seed)
    pads = rng.integers(np.tile(-((np.array(x.shape) - 1) // 2), 2), 3)
    check("Pad", [x, pads], run_onnxruntime)


def test_tile(seed):
    rng, x = random_tensor(seed)
    check("Tile", [x, rng.choice([1, 1, 2, 3], x.ndim)])


def test_expand(seed):
    rng, x = random_tensor(seed)
    thin = x[tuple(slice(rng.choice([1, None])) for _ in x.shape)]
    check("Expand", [thin, np.array([2, *x.shape])])


def test_split_and_concat(seed):
    rng, x = random_tensor(seed)
    axis = int(rng.integers(-x.ndim, x.ndim))
    cuts = np.sort(rng.integers(0, x.shape[axis] + 1, 3))
    check("Split", [x, np.diff([0, *cuts, x.shape[axis]])], outputs=4, axis=axis)
    check("Concat", np.split(x, cuts, axis)[::-1], axis=axis)
