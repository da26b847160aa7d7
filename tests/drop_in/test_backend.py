"""ONNX's own test runner, through `tyke.backend`."""

import dataclasses
import re
import unittest

import numpy as np
import onnx.backend.test
import pytest

import tyke
from harness.accidents import correction_for
from small_models import X

# Gradient is the one operator that tyke lacks, and the conformance tests check Bernoulli by its distribution. The
# runner cannot compare a sequence that holds a scalar, not even with itself.
NOT_COMPARABLE = "test_gradient_|test_bernoulli|(?s:test_loop16_seq_none_cpu.*len.. of unsized object)"


def corrected(case):
    right = correction_for(case.name, passes="on")
    if right is None:
        return case
    return dataclasses.replace(case, data_sets=[(inputs, [right(*inputs)]) for inputs, _ in case.data_sets])


@pytest.mark.filterwarnings("ignore::RuntimeWarning:onnx")
def test_onnx_s_runner_passes(monkeypatch):
    load = onnx.backend.test.runner.load_model_tests
    kinds = {"real": lambda _: [], "node": lambda cases: list(map(corrected, cases))}  # "real" would download
    monkeypatch.setattr(
        onnx.backend.test.runner, "load_model_tests", lambda kind: kinds.get(kind, list)(load(kind=kind))
    )
    result = unittest.TestResult()
    onnx.backend.test.BackendTest(tyke.backend).test_suite.run(result)
    skipped = [test.id() for test, _ in result.skipped if test.id().endswith("_cpu")]
    unpassed = [f"{test.id()}: {trace}" for test, trace in result.errors + result.failures] + skipped
    assert [each for each in unpassed if not re.search(NOT_COMPARABLE, each)] == []
    assert result.testsRun - len(result.skipped) > 2200


def test_one_node():
    node = onnx.helper.make_node("Clip", ["x", "", "high"], ["y"])
    np.testing.assert_equal(tyke.backend.run_node(node, [X, np.float32(2)])["y"], np.minimum(X, 2))
    with pytest.raises(tyke.Unsupported, match="CUDA"):
        tyke.backend.run_node(node, [X, np.float32(2)], "CUDA")
