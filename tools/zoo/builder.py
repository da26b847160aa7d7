"""Writes a graph as straight-line Python."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

Dimensions = Sequence[int | str]


class Builder:
    """`g("Add", x, 1.0)` adds a node and returns its output's name. An argument that is no name is a constant."""

    def __init__(self, name: str) -> None:
        self.model = onnx.ModelProto(ir_version=8, opset_import=[helper.make_opsetid("", 17)])
        self.graph = self.model.graph
        self.graph.name = name

    def __call__(self, op: str, *inputs: Any, **attributes: Any) -> str:
        return self.several(1, op, *inputs, **attributes)[0]

    def several(self, count: int, op: str, *inputs: Any, **attributes: Any) -> list[str]:
        name = f"{op}_{len(self.graph.node)}"
        outputs = [f"{name}_{index}" for index in range(count)]
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.graph.node.append(helper.make_node(op, names, outputs, name, **attributes))
        return outputs

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        name = f"constant_{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def input(self, name: str, shape: Dimensions, element: int = TensorProto.FLOAT) -> str:
        self.graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, value: str, name: str, shape: Dimensions) -> str:
        """Renames `value`, which nothing may have used yet, and makes it an output."""
        producer = next(node for node in self.graph.node if value in node.output)
        producer.output[list(producer.output).index(value)] = name
        self.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name
