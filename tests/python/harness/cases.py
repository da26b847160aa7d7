"""Helpers for lists of small models, each with its inputs and the right results."""

import json

import numpy as np
import pytest
from onnx import helper

from .folders import write_values
from .models import graph, operators_of

EXACT = {"rtol": 0, "atol": 0}


class Cases(list):
    """Functions that each make a `Test`."""

    def add(self, make):
        self.append(make)
        return make

    def parameters(self):
        """For `pytest.mark.parametrize`, with the marks that `--ops` reads."""

        def parameter(make):
            needs = pytest.mark.operators(function=lambda: operators_of(make().model))
            return pytest.param(make, id=make.__name__, marks=needs)

        return list(map(parameter, self))


def f32(values):
    return np.array(values, np.float32)


def i64(values):
    return np.array(values, np.int64)


def ramp(*shape):
    """Small whole numbers of both signs in no regular order, exact in every float type."""
    return f32((np.arange(np.prod(shape)) * 7 + 3) % 17 - 8).reshape(shape)


class Test:
    __test__ = False  # not a class for pytest to collect

    def __init__(self, opset, nodes, inputs, outputs, constants=None, tolerance=None):
        imports = [helper.make_opsetid("", opset)]
        ir_version = max(4, helper.find_min_ir_version_for(imports))
        body = graph(nodes, inputs, outputs, constants)
        self.model = helper.make_model(body, opset_imports=imports, ir_version=ir_version)
        self.inputs = [value for name, value in inputs.items() if name not in (constants or {})]
        self.outputs = list(outputs.values())
        self.tolerance = tolerance or {}
        self.files = {}  # external data, by file name

    def write(self, folder):
        """In ONNX's test-data layout."""
        write_values(folder / "test_data_set_0", "input", self.inputs)
        write_values(folder / "test_data_set_0", "output", self.outputs)
        (folder / "data.json").write_text(json.dumps(self.tolerance))
        for name, content in {"model.onnx": self.model.SerializeToString(), **self.files}.items():
            (folder / name).write_bytes(content)


def declare(test, **shapes):
    """Changes the declared shapes of inputs and outputs. A name or None is an open extent."""
    for value in [*test.model.graph.input, *test.model.graph.output]:
        if value.name in shapes:
            value.type.CopyFrom(helper.make_tensor_type_proto(value.type.tensor_type.elem_type, shapes[value.name]))
    return test
