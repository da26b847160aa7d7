"""The operator schemas that tyke knows: those of `onnx.defs`, and those in `extra_schemas`."""

import functools
import importlib
import pkgutil
from dataclasses import dataclass
from typing import SupportsInt, cast

from onnx import AttributeProto, defs

from . import extra_schemas


@dataclass(frozen=True)
class Argument:
    name: str
    variable: str  # a type variable, or a literal type such as "tensor(int64)"
    arity: str  # an enumerator of spec::Arity


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: int  # AttributeProto.AttributeType
    required: bool


@dataclass(frozen=True)
class Schema:
    domain: str
    name: str
    since: int
    variables: dict[str, list[str]]
    inputs: list[Argument]
    outputs: list[Argument]
    attributes: list[Attribute]
    min_inputs: int
    min_outputs: int
    deprecated: bool = False
    standard: bool = True
    function: str = ""  # see fused_bodies.py

    @property
    def spelling(self) -> str:
        """The name of the operator's struct, which selections use too."""
        return f"{self.domain.replace('.', '_')}_{self.name}" if self.domain else self.name


def extra(
    domain: str,
    name: str,
    since: int,
    *,
    types: dict[str, str],
    inputs: str,
    outputs: str,
    attributes: str = "",
    function: str = "",
) -> Schema:
    """Describes an operator in words separated by spaces.

    A value of `types` reads "float float16". An argument reads "X:T" or "shape:tensor(int64)", followed by
    "?" if it is optional, "*" if it is variadic, and "~" for any number of arguments, or none, whose types may
    differ. An attribute reads "axis:int", with "!" if it is required. An operator that passes leave in a saved
    model has a `function`, in the form that fused_bodies.py describes.
    """

    def argument(word: str) -> Argument:
        arity = {"?": "optional", "*": "variadic", "~": "mixed_variadic"}.get(word[-1], "single")
        argument_name, variable = word.rstrip("?*~").split(":")
        return Argument(argument_name, variable, arity)

    def attribute(word: str) -> Attribute:
        attribute_name, kind = word.rstrip("!").split(":")
        return Attribute(attribute_name, AttributeProto.AttributeType.Value(kind.upper()), word.endswith("!"))

    def least(arguments: list[Argument]) -> int:
        return max((i + 1 for i, a in enumerate(arguments) if a.arity in ("single", "variadic")), default=0)

    ins, outs = ([argument(word) for word in words.split()] for words in (inputs, outputs))
    variables = {variable: [f"tensor({t})" for t in names.split()] for variable, names in types.items()}
    fields = [attribute(word) for word in attributes.split()]
    return Schema(
        domain, name, since, variables, ins, outs, fields, least(ins), least(outs), standard=False, function=function
    )


def contrib(name: str, inputs: str, outputs: str, attributes: str = "", **types: str) -> Schema:
    """The same for one of ONNX Runtime's operators, with each type variable as a keyword."""
    return extra("com.microsoft", name, 1, types=types, inputs=inputs, outputs=outputs, attributes=attributes)


def _from_onnx(schema: defs.OpSchema) -> Schema:
    def argument(formal: defs.OpSchema.FormalParameter) -> Argument:
        arity = str(formal.option).rpartition(".")[2].lower()
        mixed = arity == "variadic" and not formal.is_homogeneous
        return Argument(formal.name, formal.type_str, "mixed_variadic" if mixed else arity)

    return Schema(
        schema.domain,
        schema.name,
        schema.since_version,
        {c.type_param_str: list(c.allowed_type_strs) for c in schema.type_constraints},
        [argument(formal) for formal in schema.inputs],
        [argument(formal) for formal in schema.outputs],
        [Attribute(name, int(cast(SupportsInt, a.type)), a.required) for name, a in sorted(schema.attributes.items())],
        schema.min_input,
        schema.min_output,
        schema.deprecated,
    )


@functools.cache
def all_schemas() -> list[Schema]:
    """Every version of every operator, by domain, name and version."""
    schemas = [_from_onnx(schema) for schema in defs.get_all_schemas_with_history()]
    for module in pkgutil.iter_modules(extra_schemas.__path__):
        schemas += importlib.import_module(f"{extra_schemas.__name__}.{module.name}").SCHEMAS
    return sorted(schemas, key=lambda s: (s.domain, s.name, s.since))


def newest_opsets() -> dict[str, int]:
    """The newest opset of each domain, by domain."""
    newest = {domain: versions[1] for domain, versions in defs.C.schema_version_map().items()}
    for schema in all_schemas():
        newest[schema.domain] = max(newest.get(schema.domain, 0), schema.since)
    return dict(sorted(newest.items()))
