"""The standard's own test cases, at their own tolerances."""

import numpy as np
import onnx
import pytest

from harness import Code, TykeError, operators_of, run
from harness.accidents import correction_for
from harness.folders import assert_as_onnx_does, data_sets
from harness.suites import every_case

SUITES = {"node": 2228, "simple": 23, "pytorch-operator": 35, "pytorch-converted": 82}
FOLDERS = every_case()
GRADIENT = [folder for folder in FOLDERS if folder.name.startswith("test_gradient_")]
BERNOULLI = [folder for folder in FOLDERS if folder.name.startswith("test_bernoulli")]
CORRECTED = [folder for folder in FOLDERS if correction_for(folder.name)]


def load(folder):
    return onnx.load(folder / "model.onnx")


def each_of(folders):
    def case(folder):
        needs = pytest.mark.operators(function=lambda: operators_of(load(folder)))
        return pytest.param(folder, id=f"{folder.parent.name}/{folder.name}", marks=needs)

    return pytest.mark.parametrize("folder", list(map(case, folders)))


def test_every_case_is_found():
    assert {suite: sum(folder.parent.name == suite for folder in FOLDERS) for suite in SUITES} == SUITES
    assert (len(GRADIENT), len(BERNOULLI), len(CORRECTED)) == (2, 6, 20)


@each_of(CORRECTED)
def test_correction_is_still_needed(folder):
    model = load(folder)
    [(inputs, stored)] = data_sets(folder, model, corrected=False)
    with pytest.raises(AssertionError, match="are outside"):
        assert_as_onnx_does(run(model, inputs, passes="off"), stored, folder)


@each_of([folder for folder in FOLDERS if folder not in GRADIENT + BERNOULLI])
def test_case(folder):
    model = load(folder)
    for passes in ("on", "off"):
        sets = data_sets(folder, model, passes=passes)
        assert sets
        for inputs, expected in sets:
            assert_as_onnx_does(run(model, inputs, passes=passes), expected, folder)


@each_of([folder for folder in FOLDERS if folder.parent.name == "node" and folder not in BERNOULLI])
def test_passes_know_the_shapes(folder, request):
    """With the later inputs constant, the passes can fold more, and work out most shapes before the run."""
    model = load(folder)
    [(inputs, expected)] = data_sets(folder, model)
    while len(inputs) > 1 and model.graph.input[-1].type.HasField("tensor_type"):
        model.graph.initializer.append(onnx.numpy_helper.from_array(inputs.pop(), model.graph.input.pop().name))
    has_shape = request.config.getoption("--ops") is None and any(each.domain == "" for each in model.opset_import)
    shapes = []
    for declared, value in zip(list(model.graph.output), expected, strict=True):
        if has_shape and declared.type.HasField("tensor_type") and value.dtype in (np.float32, np.int64, bool):
            model.graph.node.add(op_type="Shape", input=[declared.name], output=[f"shape of {declared.name}"])
            model.graph.output.add(name=f"shape of {declared.name}")
            shapes.append(np.array(value.shape, np.int64))
    assert_as_onnx_does(run(model, inputs), expected + shapes, folder)


@each_of(GRADIENT)
def test_gradient_is_unsupported(folder):
    model = load(folder)
    with pytest.raises(TykeError, match="Gradient") as refusal:
        run(model, data_sets(folder, model)[0][0])
    assert refusal.value.code == Code.UNSUPPORTED


@each_of(BERNOULLI)
def test_bernoulli_distribution(folder):
    """The spec leaves the values open, so each probability is drawn many times."""
    model, draws = load(folder), 20_000
    [([probability], [example])] = data_sets(folder, model)
    for declared in (*model.graph.input, *model.graph.output):
        declared.type.tensor_type.ClearField("shape")
    [sample] = run(model, [np.tile(probability, (draws, 1))])
    assert (sample.dtype, sample.shape) == (example.dtype, (draws, *example.shape))
    assert np.isin(sample, [0, 1]).all()
    # The standard's function body is `uniform > p`, so its expansion gives 1 with probability 1 - p.
    mean = 1 - probability if "Greater" in operators_of(model) else probability
    six_sigma = 6 * np.sqrt(mean * (1 - mean) / draws)
    assert (np.abs(sample.mean(axis=0, dtype=np.float64) - mean) <= six_sigma).all()
