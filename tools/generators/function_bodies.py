"""Writes the table behind `tyke audit`: where each function operator's body sends its data."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import onnx
from onnx import TensorProto, defs, helper

from . import NOTICE

FLOAT = "tensor(float)"

# Values for the attributes that a body cannot be built without.
REQUIRED_ATTRIBUTES = {"blocksize": 1, "num_groups": 1, "q_num_heads": 1, "kv_num_heads": 1}
# Last inputs that hold no data, and cannot be given together with all the others.
EXCLUSIVE_INPUTS = {"nonpad_kv_seqlen"}


def variable_at(formals: Sequence[defs.OpSchema.FormalParameter], position: int) -> str:
    return formals[min(position, len(formals) - 1)].type_str


def float_variables(schema: defs.OpSchema) -> set[str]:
    return {each.type_param_str for each in schema.type_constraints if FLOAT in each.allowed_type_strs}


def example_call(schema: defs.OpSchema) -> tuple[bytes, list[bytes]]:
    """A node with every argument, and float input types where they are allowed."""
    inputs = [each for each in schema.inputs if each.name not in EXCLUSIVE_INPUTS]
    node = helper.make_node(schema.name, [each.name for each in inputs], [each.name for each in schema.outputs])
    node.attribute.extend(helper.make_attribute(k, v) for k, v in REQUIRED_ATTRIBUTES.items() if k in schema.attributes)
    types = []
    for formal in inputs:
        name = (FLOAT if FLOAT in formal.types else min(formal.types)).removeprefix("tensor(").removesuffix(")")
        types.append(helper.make_tensor_type_proto(TensorProto.DataType.Value(name.upper()), [1] * 3))
    return node.SerializeToString(), [each.SerializeToString() for each in types]


def bodies(schema: defs.OpSchema) -> Iterator[tuple[int, onnx.FunctionProto]]:
    """Each opset for which this version has a body, and that body."""
    pybind_schema: Any = schema  # The type stubs lack these members.
    for opset in pybind_schema.function_opset_versions:
        yield opset, onnx.FunctionProto.FromString(pybind_schema.get_function_with_opset_version(opset))
    if "body" not in schema.attributes:  # That of SequenceMap is whatever the model gives it.
        for opset in pybind_schema.context_dependent_function_opset_versions:
            body = pybind_schema.get_context_dependent_function_with_opset_version(opset, *example_call(schema))
            yield opset, onnx.FunctionProto.FromString(body)


def reached(nodes: Iterable[onnx.NodeProto], data: set[str], opset: int) -> Iterator[tuple[str, int]]:
    """Each operator and input position that a value of the data's type reaches. Adds such values to `data`."""
    for node in nodes:
        schema = defs.get_schema(node.op_type, opset)
        positions = [position for position, name in enumerate(node.input) if name in data]
        yield from ((node.op_type, position) for position in positions)
        variables = {variable_at(schema.inputs, position) for position in positions}
        data.update(name for i, name in enumerate(node.output) if variable_at(schema.outputs, i) in variables)
        for graph in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
            data.update(graph.input[position].name for position in positions if position < len(graph.input))
            yield from reached(graph.node, data, opset)
            data.update(
                name for name, made in zip(node.output[::-1], graph.output[::-1], strict=False) if made.name in data
            )


def rows() -> Iterator[str]:
    for schema in sorted(defs.get_all_schemas_with_history(), key=lambda each: (each.name, each.since_version)):
        if schema.domain or schema.deprecated or not float_variables(schema):
            continue
        for opset, body in sorted(bodies(schema), key=lambda pair: pair[0]):
            if not body.node:
                raise ValueError(f"onnx built no body for {schema.name}-{schema.since_version}")
            floats = float_variables(schema)
            data = {name for i, name in enumerate(body.input) if variable_at(schema.inputs, i) in floats}
            for op, position in sorted(set(reached(body.node, data, opset))):
                yield f'  {{"{schema.name}", {schema.since_version}, {opset}, "{op}", {position}}},\n'


def generate() -> str:
    return (
        f"{NOTICE}#pragma once\n\n#include <cstddef>\n\nnamespace tyke::cli {{\n\n"
        "/// In the body that version `since` of `function` has for `opset`, its data is input `position` of `op`.\n"
        "struct BodyUse {\n  const char* function;\n  int since;\n  int opset;\n  const char* op;\n"
        "  std::size_t position;\n};\n\n/// By function, version and opset.\n"
        f"inline constexpr BodyUse body_uses[] = {{\n{''.join(rows())}}};\n\n}}  // namespace tyke::cli\n"
    )
