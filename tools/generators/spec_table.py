"""Writes spec/table.hpp, in the layout of spec/rows.hpp."""

import itertools
import re
import textwrap

import onnx

from . import NOTICE
from .schemas import Argument, Schema, all_schemas, newest_opsets

# In the order of tyke::Container.
CONTAINERS = [
    r"tensor\((\w+)\)",
    r"seq\(tensor\((\w+)\)\)",
    r"optional\(tensor\((\w+)\)\)",
    r"optional\(seq\(tensor\((\w+)\)\)\)",
    r"map\(int64, ?(\w+)\)",
    r"map\(string, ?(\w+)\)",
    r"seq\(map\(int64, ?(\w+)\)\)",
    r"seq\(map\(string, ?(\w+)\)\)",
]
ATTRIBUTE_KINDS: dict[int, str] = {
    onnx.AttributeProto.FLOAT: "floating",
    onnx.AttributeProto.INT: "integer",
    onnx.AttributeProto.STRING: "string",
    onnx.AttributeProto.TENSOR: "tensor",
    onnx.AttributeProto.GRAPH: "graph",
    onnx.AttributeProto.FLOATS: "floats",
    onnx.AttributeProto.INTS: "integers",
    onnx.AttributeProto.STRINGS: "strings",
    onnx.AttributeProto.SPARSE_TENSOR: "sparse_tensor",
    onnx.AttributeProto.TYPE_PROTO: "type",
}
INDEX_TYPES = {"tensor(int32)", "tensor(int64)", "tensor(bool)"}
# Indices and sizes that the spec lets have any numeric type.
NUMERIC_INDEX_VARIABLES = {("OneHot", "T1"), ("OneHot", "T2")}
# Inputs of which a kernel takes every type, whichever types it is built for.
MASK_VARIABLES = {("tyke_Attention", "M")}


class Table:
    """The rows of one array. A run of rows that is already there is not stored again."""

    def __init__(self, row_type: str, name: str) -> None:
        self.declaration = f"inline constexpr {row_type} {name}[]"
        self.rows: list[str] = []
        self.starts: dict[tuple[str, ...], int] = {}

    def index(self, rows: list[str]) -> int:
        if tuple(rows) not in self.starts:
            self.starts[tuple(rows)] = len(self.rows)
            self.rows += rows
        return self.starts[tuple(rows)]

    def add(self, rows: list[str]) -> str:
        return f"{{{self.index(rows) if rows else 0}, {len(rows)}}}"

    def __str__(self) -> str:
        return f"{self.declaration} = {{\n" + "".join(f"  {row}\n" for row in self.rows) + "};\n"


def row(*fields: object, note: str = "") -> str:
    text = ", ".join(str(field).lower() if isinstance(field, bool) else str(field) for field in fields)
    return f"{{{text}}}," + (f"  // {note}" if note else "")


def type_masks(types: list[str]) -> list[int]:
    masks = [0] * len(CONTAINERS)
    for spelling in types:
        [(container, element)] = [(i, m[1]) for i, c in enumerate(CONTAINERS) if (m := re.fullmatch(c, spelling))]
        masks[container] |= 1 << onnx.TensorProto.DataType.Value(element.upper())
    return masks


class Writer:
    def __init__(self) -> None:
        self.text = ""
        self.type_sets = Table("TypeSetRow", "type_sets")
        self.variables = Table("VariableRow", "variables")
        self.arguments = Table("ArgumentRow", "arguments")
        self.attributes = Table("AttributeRow", "attribute_rows")
        self.schemas = Table("SchemaRow", "schemas")
        self.operators = Table("OperatorRow", "operators")
        self.domains = Table("DomainRow", "domains")

    def name(self, word: str) -> str:
        if word not in self.text:
            self.text += word
        return f"{{{self.text.index(word)}, {len(word)}}}"

    def variable(self, schema: Schema, name: str) -> str:
        types = schema.variables.get(name, [name])
        if name not in schema.variables:
            role = "fixed"
        elif set(types) <= INDEX_TYPES or (schema.name, name) in NUMERIC_INDEX_VARIABLES:
            role = "whole"
        elif (schema.spelling, name) in MASK_VARIABLES:
            role = "whole"
        else:
            role = "data"
        type_set = self.type_sets.index([row(*(f"{mask:#x}" for mask in type_masks(types)))])
        return row(self.name(name), type_set, f"Role::{role}", note=name)

    def schema(self, op: int, schema: Schema) -> str:
        names = list(dict.fromkeys([*schema.variables, *(a.variable for a in schema.inputs + schema.outputs)]))

        def argument(a: Argument) -> str:
            return row(self.name(a.name), names.index(a.variable), f"Arity::{a.arity}", note=a.name)

        attributes = [
            row(self.name(a.name), f"AttributeKind::{ATTRIBUTE_KINDS[a.kind]}", a.required, note=a.name)
            for a in schema.attributes
        ]
        return row(
            op,
            schema.since,
            schema.min_inputs,
            schema.min_outputs,
            schema.deprecated,
            schema.standard,
            self.variables.add([self.variable(schema, name) for name in names]),
            self.arguments.add([argument(a) for a in schema.inputs]),
            self.arguments.add([argument(a) for a in schema.outputs]),
            self.attributes.add(attributes),
            note=f"{schema.spelling}-{schema.since}",
        )


def generate() -> dict[str, str]:
    writer = Writer()
    opsets = newest_opsets()
    writer.domains.add([row(writer.name(domain), opset, note=f'"{domain}"') for domain, opset in opsets.items()])
    groups = itertools.groupby(all_schemas(), key=lambda s: (s.domain, s.name))
    for op, ((domain, name), versions) in enumerate(groups):
        schemas = writer.schemas.add([writer.schema(op, schema) for schema in versions])
        writer.operators.add([row(writer.name(name), list(opsets).index(domain), schemas, note=name)])
    text = "\n".join(f'  "{line}"' for line in textwrap.wrap(writer.text, 104, break_on_hyphens=False))
    tables = [table for table in vars(writer).values() if isinstance(table, Table)]
    header = (
        f"{NOTICE}// From onnx {onnx.__version__}.\n#pragma once\n\n"
        '#include "tyke/spec/rows.hpp"\n\nnamespace tyke::detail::spec {\n\n'
        f"inline constexpr char text[] =\n{text};\n\n"
        + "\n".join(map(str, tables))
        + "\n}  // namespace tyke::detail::spec\n"
    )
    return {"spec/table.hpp": header}
