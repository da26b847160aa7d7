"""One session runs from several threads at once. `tools/dev release-check thread` looks for races in these."""

import numpy as np
import onnx
import pytest

from harness import assert_exact, operators_of, run
from harness.folders import assert_as_onnx_does, data_sets
from harness.suites import LIGHT_MODELS, suite

CALLERS = 3


@pytest.mark.parametrize("name", ["node", "simple", "pytorch-converted"])
def test_conformance_cases(name):
    for folder in suite(name):
        model = onnx.load(folder / "model.onnx")
        if operators_of(model) & {"Gradient", "Bernoulli", "RandomUniformLike"}:
            continue
        inputs, expected = data_sets(folder, model)[0]
        assert_as_onnx_does(run(model, inputs, callers=CALLERS, threads=2), expected * CALLERS, folder)


@pytest.mark.parametrize("passes", ["all", "none"])
@pytest.mark.parametrize("name", ["squeezenet", "shufflenet", "inception_v1"])
def test_a_network_gives_the_same_bits(name, passes):
    """These are large enough for each node to share its work with the pool."""
    model = onnx.load(LIGHT_MODELS / f"light_{name}.onnx")
    image = [np.random.default_rng(0).random((1, 3, 224, 224), np.float32)]
    assert_exact(
        run(model, image, passes=passes, callers=CALLERS, threads=3), run(model, image, passes=passes) * CALLERS
    )
