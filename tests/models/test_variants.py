"""Quantised, 16-bit and fused models against ONNX Runtime on the same file. docs/models.md explains the limits."""

import numpy as np
import pytest

from zoo import EIGHT_BIT_TOLERANCE, WORKLOADS, llama
from zoo.running import onnxruntime_outputs, relative_error, tyke_outputs
from zoo.sentences import SENTENCES, embeddings, encode

pytestmark = pytest.mark.models


@pytest.mark.parametrize("name", [name for name in WORKLOADS if name.startswith("minilm") and not name[7].isdigit()])
def test_minilm_variant(name):
    model, inputs = WORKLOADS[name].model(), encode(SENTENCES[:4])
    got, expected = tyke_outputs(model, inputs), onnxruntime_outputs(model, inputs)
    assert relative_error(got, expected) <= WORKLOADS[name].tolerance
    if WORKLOADS[name].tolerance == EIGHT_BIT_TOLERANCE:  # which is loose, so also: nearer than quantising moved it
        original = onnxruntime_outputs(WORKLOADS["minilm_16"].model(), inputs)
        ours, theirs, exact = (embeddings(hidden, inputs["attention_mask"]) for [hidden] in (got, expected, original))
        assert (np.linalg.norm(ours - theirs, axis=1) < np.linalg.norm(exact - theirs, axis=1)).all()


def test_resnet50_in_qdq_form():
    workload = WORKLOADS["resnet50_qdq"]
    got, expected = (run(workload.model(), workload.inputs()) for run in (tyke_outputs, onnxruntime_outputs))
    assert relative_error(got, expected) <= workload.tolerance


@pytest.mark.parametrize("name", ["smollm2_step", "smollm2_q4_step", "smollm2_q4f16_step"])
def test_smollm2_logits(name):
    """A prompt on an empty cache, and then one token on that prompt's cache."""
    model, inputs = WORKLOADS[name].model(), llama.step_inputs([504, 3575, 282, 4649, 314])
    for _ in range(2):
        got, expected = tyke_outputs(model, inputs), onnxruntime_outputs(model, inputs)
        assert relative_error(got, expected) <= WORKLOADS[name].tolerance
        inputs = llama.step_inputs([int(np.argmax(got[0][0, -1]))], got[1:])
