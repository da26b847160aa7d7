"""Each form of attention becomes one node, which gives what the spelled-out nodes give and stores no scores."""

import re

import numpy as np
import onnx
import pytest

from attention_cases import CASES, SMALL_MASKS, AttentionNet
from harness import TykeError, assert_close, run, run_onnxruntime
from harness.files import optimize

SHAPE_ARITHMETIC = {"Shape", "Gather", "Concat", "Range", "Unsqueeze"}


def operators(proto):
    """Sorted, without the number that a saved fused operator gets, and without the work on shapes and positions."""
    inferred = onnx.shape_inference.infer_shapes(proto).graph.value_info
    integers = {each.name for each in inferred if each.type.tensor_type.elem_type == onnx.TensorProto.INT64}
    nodes = [each for each in proto.graph.node if each.op_type not in SHAPE_ARITHMETIC]
    kept = ("Attention", "Reshape", "Expand")
    named = [(re.sub(r"_\d+$", "", each.op_type), set(each.input)) for each in nodes]
    return sorted(name for name, inputs in named if name in kept or not inputs & integers)


@pytest.mark.parametrize("name", CASES)
def test_form(name, tmp_path):
    build, left, settings = CASES[name]
    net = AttentionNet(**settings)
    proto = net.model(build(net))
    inputs = list(net.inputs.values())
    expected = run(proto, inputs, passes="none")
    tolerance = {"float16": 1e-2, "float32": 1e-5, "float64": 1e-12}[expected[0].dtype.name]
    assert_close(run(proto, inputs), expected, tolerance, tolerance)

    for declared, value in zip(proto.graph.output, expected, strict=True):  # the checker asks for ranks
        element = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
        declared.type.CopyFrom(onnx.helper.make_tensor_type_proto(element, [None] * value.ndim))
    saved = optimize(proto, tmp_path)
    assert operators(saved) == sorted(left.split())
    onnx.checker.check_model(saved, full_check=True)
    assert_close(run(saved, inputs, passes="none"), expected, tolerance, tolerance)
    assert_close(run(saved, inputs), expected, tolerance, tolerance)
    if "softmax_of_floats" not in name:  # ONNX Runtime drops a Cast to float16 and back
        assert_close(run_onnxruntime(saved, inputs), expected, tolerance, tolerance)
    again = operators(optimize(saved, tmp_path / "again"))
    assert [again.count(op) for op in ("Attention", "Softmax")] == [left.count(op) for op in ("Attention", "Softmax")]


# Each has an input with an element for each query and key, which does not count against the memory limit.
LARGE_MASKS = {
    "added": lambda n, s, length: n.Add(s, n.fed(np.triu(np.full((length, length), -np.inf, n.dtype), 1))),
    "by_where": lambda n, s, length: n.Where(n.fed(np.tri(length, dtype=bool)), s, -np.inf),
    "made_from_bools": lambda n, s, length: n.Add(s, n.Where(n.fed(np.tri(length, dtype=bool)), 0.0, -np.inf)),
}


@pytest.mark.parametrize(
    ("length", "limit"), [(1100, 2**20), pytest.param(10_000, 50 * 10**6, marks=pytest.mark.release)]
)
@pytest.mark.parametrize("name", [*SMALL_MASKS, *LARGE_MASKS])
def test_neither_scores_nor_masks_are_stored(name, length, limit):
    """Each limit is less than a byte for each query and key."""
    net = AttentionNet()
    q, k, v = (net.input(("batch", 1), 2, ("length", length), 64 if length > 1100 else 8) for _ in range(3))
    scores = net.Mul(net.scores(q, k), 0.125)
    scores = SMALL_MASKS[name](net, scores, q, k) if name in SMALL_MASKS else LARGE_MASKS[name](net, scores, length)
    proto, inputs = net.model(net.MatMul(net.without_nan(net.Softmax(scores)), v)), list(net.inputs.values())
    with pytest.raises(TykeError, match="memory limit"):
        run(proto, inputs, memory=limit, passes="none")
    assert_close(run(proto, inputs, memory=limit, threads=2), run(proto, inputs, passes="none"), 1e-5, 1e-5)
