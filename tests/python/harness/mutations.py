"""Damages a valid model and its inputs by structure, in ways that still reach the kernels."""

import numpy as np
import onnx
from onnx import AttributeProto, numpy_helper

from .models import fed_inputs

INTEGERS = [0, 1, -1, 2, -2, 3, 5, 17, -17, 2**15, 2**31 - 1, 2**31, -(2**31), 2**32, 2**62, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -1.0, 0.5, 1e-30, 3e9, -3e9, 1e30, float("inf"), float("-inf"), float("nan")]


def _nodes(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.type == AttributeProto.GRAPH:
                yield from _nodes(attribute.g)


def _change_list(random, values, choices):
    way = random.randrange(4)
    if way == 0 or not values:
        values.append(random.choice(choices))
    elif way == 1:
        del values[random.randrange(len(values))]
    elif way == 2:
        values[random.randrange(len(values))] = random.choice(choices)
    else:
        values[:] = [random.choice(choices)] * len(values)


def _change_array(random, array):
    if not isinstance(array, np.ndarray):
        return array
    shape, way = list(array.shape), random.randrange(6)
    if way < 2 and array.size != 0 and array.dtype.kind in "iuf":
        changed = array.copy()
        where = random.randrange(array.size) if way == 0 else slice(None)
        with np.errstate(all="ignore"):
            changed.reshape(-1)[where] = np.array(
                random.choice(FLOATS if array.dtype.kind == "f" else INTEGERS)
            ).astype(array.dtype)
        return changed
    if max(shape, default=0) >= 2**31:
        return array
    _change_list(random, shape, [0, 1, 1, 2, 3, 7])
    if 0 in shape and random.randrange(3) == 0:
        shape[random.randrange(len(shape))] *= 2**31
    filler = array if array.size != 0 else np.full(1, "" if array.dtype == object else 0, array.dtype)
    return np.resize(filler, shape)


def _change_tensor(random, tensor):
    tensor.CopyFrom(numpy_helper.from_array(_change_array(random, numpy_helper.to_array(tensor)), tensor.name))


def _change_attribute(random, node, opset):
    """Also adds one that the node leaves at its default."""
    known = onnx.defs.has(node.op_type, opset, node.domain)
    formal = onnx.defs.get_schema(node.op_type, opset, node.domain).attributes if known else {}
    kinds = {name: int(each.type) for name, each in formal.items()} | {each.name: each.type for each in node.attribute}
    if not kinds:
        return
    name = random.choice(sorted(kinds))
    attribute = next((a for a in node.attribute if a.name == name), None) or node.attribute.add(
        name=name, type=kinds[name]
    )
    if random.randrange(8) == 0:
        node.attribute.remove(attribute)
    elif attribute.type == AttributeProto.INT:
        attribute.i = random.choice(INTEGERS)
    elif attribute.type == AttributeProto.FLOAT:
        attribute.f = random.choice(FLOATS)
    elif attribute.type == AttributeProto.STRING:
        attribute.s = attribute.s[: random.randrange(len(attribute.s) + 1)] + random.choice(
            [b"", b"i", b"...", b"\xff"]
        )
    elif attribute.type == AttributeProto.INTS:
        _change_list(random, attribute.ints, INTEGERS)
    elif attribute.type == AttributeProto.FLOATS:
        _change_list(random, attribute.floats, FLOATS)
    elif attribute.type == AttributeProto.STRINGS:
        _change_list(random, attribute.strings, [b"", *attribute.strings])
    elif attribute.HasField("t"):
        _change_tensor(random, attribute.t)


def undeclared(valid):
    """A copy of a model that declares no shapes."""
    model = onnx.ModelProto()
    model.CopyFrom(valid)
    del model.graph.value_info[:]
    for declared in model.graph.output:
        declared.ClearField("type")
    for declared in fed_inputs(model):
        if declared.type.HasField("tensor_type"):
            declared.type.tensor_type.ClearField("shape")
    return model


def mutate(random, valid, inputs):
    """A changed copy of a model, which declares no shapes, and inputs for it."""
    model, inputs = undeclared(valid), list(inputs)
    opsets = {each.domain: each.version for each in model.opset_import}
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        node, way = random.choice(list(_nodes(model.graph))), random.randrange(10)
        if way < 4:
            _change_attribute(random, node, opsets.get(node.domain, 1))
        elif way == 4:
            _change_list(random, node.input, ["", *node.input])
        elif way == 5 and random.randrange(2) == 0:
            node.output.append(random.choice(["", f"added{len(node.output)}"]))
        elif model.graph.initializer and random.randrange(2) == 0:
            _change_tensor(random, random.choice(model.graph.initializer))
        elif inputs:
            position = random.randrange(len(inputs))
            inputs[position] = _change_array(random, inputs[position])
    return model, inputs
