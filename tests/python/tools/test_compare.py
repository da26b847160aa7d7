"""`tyke compare`."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from harness import Code, model, node, tyke
from harness.files import save

X = np.array([[1, 2, 4], [3, 2, 1]], np.float32)
HOSTILE = "<b>&\x1b"


def scaling(factors):
    nodes = [
        node("Cos", "x", "c"),
        node("Max", "x,c", "m"),
        node("Mul", "m,factors", HOSTILE),
        node("Abs", [HOSTILE], "y"),
    ]
    return model(nodes, {"x": X}, {"y": X}, {"factors": np.float32(factors)})


@pytest.fixture
def pair(tmp_path):
    np.save(tmp_path / "x.npy", X)
    paths = save(scaling([1, 1, 1]), tmp_path, "a.onnx"), save(scaling([1, 1.75, 1]), tmp_path, "b.onnx")
    return [*paths, "--input", tmp_path / "x.npy"]


def test_the_figures(pair):
    [y] = json.loads(tyke("compare", *pair, "--json").stdout)["outputs"]
    other = X * [1, 1.75, 1]
    cosine = (X * other).sum() / np.linalg.norm(X) / np.linalg.norm(other)
    expected = {"error": 1.5 / 4, "largest": 1.5, "mean": 0.5, "cosine": cosine, "top_agreement": 0.5}
    assert {key: y[key] for key in expected} == pytest.approx(expected, rel=1e-5)


def test_it_names_the_first_value_that_drifts_and_draws_them(pair, tmp_path):
    lines = tyke("compare", *pair, "--svg", tmp_path / "error.svg").stdout.splitlines()
    assert lines[1:3] == ["2 of 4 inner values drift past 0.01, first:", "  <b>&\\x1b (Mul): error 0.375"]
    titles = [each.text for each in ElementTree.parse(tmp_path / "error.svg").findall(".//{*}title")]
    assert titles == ["c (Cos): 0", "m (Max): 0", "<b>&\\x1b (Mul): 0.375", "y (Abs): 0.375"]


def test_only_a_bound_makes_it_fail(pair):
    tyke("compare", *pair, "--max-error", 0.4)
    assert "0.375" in tyke("compare", *pair, "--max-error", 0.3, exit_code=1).stderr
    assert "none of" in tyke("compare", pair[0], "--max-error", 0).stdout


def test_it_finds_where_float16_overflows_and_turns_nan(tmp_path):
    nodes = [node("Neg", "x", "n"), node("Mul", "n,n", "square"), node("Sin", "square", "y")]
    path = save(model(nodes, {"x": X}, {"y": X}), tmp_path)
    tyke("convert", path, "--to", "float16", "-o", tmp_path / "half.onnx")
    np.save(tmp_path / "x.npy", X * 100)
    text = tyke("compare", path, tmp_path / "half.onnx", "--input", tmp_path / "x.npy").stdout
    assert "overflow, first:\n  square (Mul)" in text and "turn NaN, first:\n  y (Sin)" in text


def test_models_that_do_not_match(pair, tmp_path):
    longer = save(model([node("Concat", "x,x", "y", axis=0)], {"x": X}, "y"), tmp_path, "longer.onnx")
    assert (
        "got float[4, 3], expected float[2, 3]"
        in tyke("compare", pair[0], longer, "--max-error", 9, exit_code=1).stdout
    )
    renamed = save(model([node("Neg", "z", "y")], {"z": X}, "y"), tmp_path, "renamed.onnx")
    assert "second model" in tyke("compare", pair[0], renamed, exit_code=Code.BAD_ARGUMENT).stderr
    assert "overwrite" in tyke("compare", *pair, "--svg", pair[1], exit_code=Code.BAD_ARGUMENT).stderr
    (tmp_path / "empty").mkdir()
    assert "no image" in tyke("compare", pair[0], "--samples", tmp_path / "empty", exit_code=Code.BAD_ARGUMENT).stderr
