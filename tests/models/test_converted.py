"""Real networks keep their answers after `tyke convert`."""

import onnx
import pytest

from zoo import WORKLOADS
from zoo.file_types import Magika, sample_files
from zoo.running import onnxruntime_outputs, tyke, tyke_outputs
from zoo.sentences import SENTENCES, embeddings, encode

pytestmark = pytest.mark.models


@pytest.mark.parametrize(("to", "cosine"), [("float16", 0.9999), ("bfloat16", 0.999), ("float8e4m3fn", 0.99)])
def test_minilm_embeddings(to, cosine, tmp_path):
    original, converted, inputs = WORKLOADS["minilm_16"].model(), tmp_path / "model.onnx", encode(SENTENCES)
    tyke("convert", original, "--to", to, "-o", converted)
    onnx.checker.check_model(converted, full_check=True)
    got = embeddings(tyke_outputs(converted, inputs)[0], inputs["attention_mask"])
    want = embeddings(onnxruntime_outputs(original, inputs)[0], inputs["attention_mask"])
    assert (got * want).sum(axis=1).min() >= cosine


@pytest.mark.parametrize("to", ["float16", "bfloat16", "float8e4m3fn"])
def test_resnet50_keeps_its_class(to, tmp_path):
    original, converted, inputs = WORKLOADS["resnet50"].model(), tmp_path / "model.onnx", WORKLOADS["resnet50"].inputs()
    tyke("convert", original, "--to", to, "--keep-io-types", "-o", converted)
    onnx.checker.check_model(converted, full_check=True)
    assert tyke_outputs(converted, inputs)[0].argmax() == onnxruntime_outputs(original, inputs)[0].argmax()


def test_magika_keeps_its_labels_in_float16(tmp_path):
    """Its normalisations are spelled out, and sum squares far past float16's largest number."""
    magika, files, converted = Magika(), sample_files(), tmp_path / "model.onnx"
    inputs = magika.inputs(files)
    tyke("convert", magika.model, "--to", "float16", "-o", converted)

    def labels(outputs):
        return {file: magika.labels[best] for file, best in zip(files, outputs[0].argmax(axis=1), strict=True)}

    expected = labels(onnxruntime_outputs(magika.model, inputs))
    assert len(set(expected.values())) >= 30
    assert labels(tyke_outputs(magika.model, inputs)) == expected
    assert labels(tyke_outputs(converted, inputs)) == expected
