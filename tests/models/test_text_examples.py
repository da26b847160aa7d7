"""The programs in examples/text, which must be built first, against ONNX Runtime."""

import subprocess
import sys

import numpy as np
import pytest

from harness import REPOSITORY, build_folder
from zoo import WORKLOADS, llama
from zoo.hub import download
from zoo.running import onnxruntime_outputs, onnxruntime_session
from zoo.sentences import MINILM, SENTENCES, embeddings, encode

pytestmark = pytest.mark.models


def output_of(*command, given=""):
    return subprocess.run(list(map(str, command)), input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def tokens_script(action, repository, *texts, given=""):
    script = REPOSITORY / "examples/text/tokens.py"
    return output_of(sys.executable, script, action, download(repository, "tokenizer.json"), *texts, given=given)


def test_embed():
    model, inputs = WORKLOADS["minilm_16"].model(), encode(SENTENCES)
    printed = output_of(
        build_folder() / "examples/text/embed", model, given=tokens_script("encode", MINILM, *SENTENCES)
    )
    expected = embeddings(onnxruntime_outputs(model, inputs)[0], inputs["attention_mask"])
    np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["smollm2_step", "smollm2_q4_step"])
def test_generate(name):
    model, prompt = WORKLOADS[name].model(), tokens_script("encode", llama.SMOLLM2, "The capital of France is")
    printed = output_of(build_folder() / "examples/text/generate", model, 32, given=prompt)

    session, inputs, expected = onnxruntime_session(model), llama.step_inputs(list(map(int, prompt.split()))), []
    for _ in range(32):
        logits, *cache = session.run(None, inputs)
        expected.append(int(logits[0, -1].argmax()))
        inputs = llama.step_inputs(expected[-1:], cache)
    assert list(map(int, printed.split())) == expected
    if name == "smollm2_step":  # shows that the graph was built right; in 4 bits the model forgets the answer
        assert "Paris" in tokens_script("decode", llama.SMOLLM2, given=printed)
