"""Real networks through `tyke run`, against ONNX Runtime."""

import pytest

from zoo import FLOAT_TOLERANCE, WORKLOADS, write_inputs
from zoo.convolutional import LIGHT_NETWORKS
from zoo.running import onnxruntime_outputs, relative_error, tyke, tyke_outputs
from zoo.sentences import SENTENCES, embeddings, encode

pytestmark = pytest.mark.models

NETWORKS = ["resnet50", "mobilenet_v2", "vit_base", "whisper_encoder", "gpt2_step"]


def check(model, inputs):
    outputs = tyke_outputs(model, inputs)
    assert relative_error(outputs, onnxruntime_outputs(model, inputs)) <= FLOAT_TOLERANCE
    return outputs


@pytest.mark.parametrize("name", NETWORKS + [f"light_{name}" for name in LIGHT_NETWORKS])
def test_network(name):
    check(WORKLOADS[name].model(), WORKLOADS[name].inputs())


@pytest.mark.parametrize(("batch", "length"), [(1, None), (1, 2), (3, 7), (8, None), (2, 129)])
def test_minilm_sentences(batch, length):
    check(WORKLOADS["minilm_16"].model(), encode(SENTENCES[:batch], length))


def test_minilm_at_its_longest():
    check(WORKLOADS["minilm_16"].model(), encode([" ".join(SENTENCES * 5)], 512))


def test_minilm_finds_the_paraphrase():
    inputs = encode(SENTENCES)
    [hidden] = tyke_outputs(WORKLOADS["minilm_16"].model(), inputs)
    vectors = embeddings(hidden, inputs["attention_mask"])
    assert (vectors[1:] @ vectors[0]).argmax() == 0


@pytest.mark.parametrize("name", ["minilm_128", "minilm_int8", "resnet50", "mobilenet_v2", "gpt2_step"])
def test_any_number_of_threads_gives_the_same_bits(name, tmp_path):
    inputs = write_inputs(tmp_path, WORKLOADS[name].inputs())
    results = []
    for threads in (1, 2, 7):
        tyke("run", WORKLOADS[name].model(), "--input-dir", inputs, "--threads", threads, "--output-dir", tmp_path)
        results.append((tmp_path / "output_0.pb").read_bytes())
    assert results[0] == results[1] == results[2]
