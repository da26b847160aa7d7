"""Three kinds of network after each of ONNX Runtime's tools, against ONNX Runtime on the same file."""

import onnx
import pytest

from zoo import EIGHT_BIT_TOLERANCE, FLOAT_TOLERANCE, WORKLOADS, variants
from zoo.running import onnxruntime_outputs, relative_error, tyke_outputs

pytestmark = pytest.mark.models

SOURCES = {"lstm": "lstm", "gated_cnn": "detector", "bert": "minilm_16", "fused_bert": "minilm_fused"}
TOOLS = {
    "dynamic": lambda path, inputs: variants.in_eight_bits(path, signed=False),
    "qoperator": lambda path, inputs: variants.statically_quantized(path, [inputs], "QOperator"),
    "extended": lambda path, inputs: variants.saved_optimized(path),
}
# What each result must hold, so that the comparison is of the operators that it is meant for.
WRITTEN = {
    ("lstm", "dynamic"): {"DynamicQuantizeLSTM"},
    ("lstm", "qoperator"): {"LSTM", "QuantizeLinear"},
    ("lstm", "extended"): {"LSTM"},
    ("gated_cnn", "dynamic"): {"ConvInteger"},
    ("gated_cnn", "qoperator"): {"QLinearSigmoid", "QLinearMul", "QLinearConcat", "QLinearAdd", "QLinearSoftmax"},
    ("gated_cnn", "extended"): {"QuickGelu"},
    ("bert", "dynamic"): {"MatMulInteger"},
    ("bert", "qoperator"): {"QLinearMatMul", "QLinearAdd", "QLinearMul"},
    ("bert", "extended"): {"FusedMatMul", "BiasGelu"},
    ("fused_bert", "dynamic"): {"QAttention"},
}


def rms(x):
    return float((x.astype(float) ** 2).mean() ** 0.5)


@pytest.mark.parametrize("saved_again", [False, True], ids=["", "then_extended"])
@pytest.mark.parametrize(("network", "tool"), WRITTEN)
def test_agrees(network, tool, saved_again, tmp_path):
    source, path = WORKLOADS[SOURCES[network]], tmp_path / "model.onnx"
    inputs = source.inputs()
    rewritten = TOOLS[tool](source.model(), inputs)
    assert WRITTEN[network, tool] <= {node.op_type for node in rewritten.graph.node}
    onnx.save(rewritten, path)
    if saved_again:
        onnx.save(variants.saved_optimized(path), path)
    got, expected = tyke_outputs(path, inputs), onnxruntime_outputs(path, inputs)
    if tool == "extended":
        assert relative_error(got, expected) <= FLOAT_TOLERANCE
    else:  # quantised runs drift apart from one flipped code, but by less than quantising moved them
        [exact] = onnxruntime_outputs(source.model(), inputs)
        assert rms(got[0] - expected[0]) < rms(exact - expected[0])
        assert rms(got[0] - exact) < (1 + EIGHT_BIT_TOLERANCE) * rms(expected[0] - exact)
