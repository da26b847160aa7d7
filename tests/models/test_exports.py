"""Transformers as both of PyTorch's exporters write them today."""

import onnx
import pytest

from zoo import FLOAT_TOLERANCE
from zoo.exports import EXPORTERS, exported
from zoo.running import onnxruntime_outputs, relative_error, tyke, tyke_outputs

pytestmark = pytest.mark.models

ATTENTIONS = {
    "distilbert": 6,
    "dinov2": 12,
    "smollm2": 30,
    "t5_decoder": 12,
    "detr": 18,
    "swin": 12,
    "gpt2": 12,
    "whisper_decoder": 8,
}


@pytest.mark.parametrize("exporter", EXPORTERS)
@pytest.mark.parametrize("name", ATTENTIONS)
def test_every_attention_is_fused(name, exporter, tmp_path):
    (source, inputs), saved = exported(name, exporter), tmp_path / "optimized.onnx"
    tyke("optimize", source, "-o", saved)
    operators = [node.op_type.split("_")[0] for node in onnx.load(saved).graph.node]
    assert (operators.count("Attention"), operators.count("Softmax")) == (ATTENTIONS[name], 0)
    expected = onnxruntime_outputs(source, inputs)
    assert relative_error(tyke_outputs(source, inputs), expected) <= FLOAT_TOLERANCE
    assert relative_error(onnxruntime_outputs(saved, inputs), expected) <= FLOAT_TOLERANCE
    saved.unlink()
