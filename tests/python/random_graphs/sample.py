"""From a seed to a model, its inputs and the bounds of its outputs."""

import itertools
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .bounds import Bounded
from .builder import Builder, declare
from .patterns import any_pattern
from .patterns.control import FUNCTION_DOMAIN, reader_in_subgraph


@dataclass(frozen=True)
class Sample:
    model: onnx.ModelProto
    inputs: list[np.ndarray]
    outputs: list[Bounded]


def draw(seed):
    for attempt in itertools.count():
        g = Builder(f"{seed}/{attempt}")
        try:
            with np.errstate(all="ignore"):
                _fill(g)
        except ValueError:  # the shapes that were drawn do not fit each other
            continue
        return Sample(_model(g), list(g.inputs.values()), [value.bounded for value in g.outputs])


def _fill(g):
    x = None
    for _ in range(g.pick(1, 1, 1, 2, 2, 3)):
        x = any_pattern(g, x)
    if x.type.is_float and g.chance(0.1):
        x = g.Greater(x, 0.0)  # turns the least noise into a different answer
    g.output(x if x in g.main.values else g.Identity(x))
    for value in list(g.main.values):
        if value.type == g.type and g.rarely():
            g.output(g.pick(lambda x: x, g.Neg, lambda x: reader_in_subgraph(g, x))(value))


def _model(g):
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), g.declared_shapes[name])
        for name, array in g.inputs.items()
    ]
    constants = [numpy_helper.from_array(array, name) for name, array in g.constants.items()]
    opsets = [helper.make_opsetid("", g.opset)] + [helper.make_opsetid(FUNCTION_DOMAIN, 1)] * bool(g.functions)
    graph = helper.make_graph(g.main.nodes, "random", inputs, declare(g.outputs), constants)
    return helper.make_model(graph, ir_version=11, opset_imports=opsets, functions=g.functions)
