"""Seeded random reductions against ONNX Runtime, and the properties of long sums."""

import numpy as np
import pytest

from harness import Type, assert_close, assert_exact, assert_ulps, node_model, run, run_node, run_onnxruntime, wide

REDUCTIONS = ["Sum", "SumSquare", "L1", "L2", "LogSum", "LogSumExp", "Mean", "Prod", "Max", "Min"]
seeds = pytest.mark.parametrize("seed", range(20))


def random_tensor(op, seed):
    """Every fifth is large enough for threads. The values lie near 1, so that no product overflows."""
    rng = np.random.default_rng([seed, *op.encode()])
    rank = int(rng.integers(1, 6))
    longest = int((1e6 if seed % 5 == 0 else 2e3) ** (1 / rank))
    shape = rng.integers(1, longest + 2, rank)
    return rng, np.exp(rng.uniform(-0.02, 0.02, shape)).astype(np.float32)


@seeds
@pytest.mark.parametrize("op", [f"Reduce{kind}" for kind in REDUCTIONS])
def test_reduction(op, seed):
    rng, x = random_tensor(op, seed)
    axes = rng.permutation(x.ndim)[: rng.integers(x.ndim + 1)]
    axes -= x.ndim * rng.integers(2, size=len(axes))
    arguments = {"opset": 18, "keepdims": int(rng.integers(2))}
    [y] = run_node(op, [x, axes], options={"threads": 3}, **arguments)
    [expected] = run_onnxruntime(*node_model(op, [x.astype(np.float64), axes], **arguments, outputs=["double"]))
    assert_close(y, expected.astype(np.float32), rtol=1e-6, atol=1e-7)
    assert_exact(y, run_node(op, [x, axes], options={"threads": 1}, **arguments)[0])


@seeds
@pytest.mark.parametrize("op", ["ArgMax", "ArgMin"])
def test_position(op, seed):
    rng, x = random_tensor(op, seed)
    model, feed = node_model(
        op,
        [x.round(3)],
        opset=13,
        axis=int(rng.integers(-x.ndim, x.ndim)),
        keepdims=int(rng.integers(2)),
        select_last_index=int(rng.integers(2)),
    )
    assert_exact(run(model, feed, threads=3), run_onnxruntime(model, feed))


@pytest.mark.parametrize("element", ["float", "double", "bfloat16"])
@pytest.mark.parametrize(("shape", "axis"), [((2, 1_000_003), 1), ((300_001, 3), 0)])
def test_a_long_sum_does_not_drift(element, shape, axis):
    x = np.full(shape, 0.1).astype(Type.of(element))
    [y] = run_node("ReduceSum", [x, np.array([axis])], keepdims=0)
    assert_ulps(y, wide(x).take(0, axis) * shape[axis], ulps=4)


def test_only_the_result_has_to_be_in_range():
    x = np.array([3e38, 3e38, 2e38, -3e38], np.float32)
    assert_ulps(run_node("ReduceMean", [x], keepdims=0)[0], wide(x).mean(), ulps=1)
    for scale in (1e30, 1e-30):
        x = np.array([3 * scale, 4 * scale], np.float32)
        assert_ulps(run_node("ReduceL2", [x], keepdims=0)[0], np.linalg.norm(wide(x)), ulps=1)
