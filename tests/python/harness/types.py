"""ONNX types, and the Python values that stand for them.

A tensor is a NumPy array (of `object` for strings), a sequence a list, a map a dict, and an optional its content.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import ml_dtypes
import numpy as np
import onnx
from onnx import TensorProto, helper

NARROW_FLOATS = ("float16", "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz")
# The floats without infinity or NaN, which files pack into fewer bits than a byte.
PACKED_FLOATS = ("float4e2m1", "float6e2m3", "float6e3m2")

# An optional without content, where None would mean an omitted input or output.
NOTHING = type("Nothing", (), {"__repr__": lambda self: "NOTHING"})()


@dataclass(frozen=True, repr=False)
class Type:
    """An ONNX type. NumPy takes it as a dtype: `x.astype(T)`. Containers answer for their innermost element."""

    kind: str  # "tensor", "seq", "optional" or "map"
    name: str  # of the element type: "float", "int64"...
    inner: "Type | None" = None
    key: "Type | None" = None

    @staticmethod
    def of(what):
        """From a Type, a dtype, or text such as "float", "seq(tensor(int8))" or "map(string, float)"."""
        if isinstance(what, Type):
            return what
        return _parse(what) if isinstance(what, str) else _from_dtype(np.dtype(what))

    @staticmethod
    def from_proto(proto):
        match proto.WhichOneof("value"):
            case "tensor_type":
                return _from_code(proto.tensor_type.elem_type)
            case "sequence_type":
                return Type.from_proto(proto.sequence_type.elem_type).inside("seq")
            case "optional_type":
                return Type.from_proto(proto.optional_type.elem_type).inside("optional")
            case "map_type":
                return Type.from_proto(proto.map_type.value_type).inside("map", _from_code(proto.map_type.key_type))
        raise TypeError(f"no Python value stands for the type {proto}")

    def inside(self, kind, key=None):
        return Type(kind, self.name, self, key)

    def with_element(self, name):
        return Type(self.kind, name, self.inner and self.inner.with_element(name), self.key)

    def to_proto(self, shape=None):
        match self.kind:
            case "tensor":
                return helper.make_tensor_type_proto(self.code, shape)
            case "seq":
                return helper.make_sequence_type_proto(self.inner.to_proto())
            case "optional":
                return helper.make_optional_type_proto(self.inner.to_proto())
        return helper.make_map_type_proto(self.key.code, self.inner.to_proto())

    @cached_property
    def code(self):
        """The element's `TensorProto.DataType`, as attributes such as `to` take it."""
        return TensorProto.DataType.Value(self.name.upper())

    @cached_property
    def dtype(self):
        return helper.tensor_dtype_to_np_dtype(self.code)

    @cached_property
    def info(self):
        """`finfo` or `iinfo`: has `min`, `max` and `bits`."""
        return ml_dtypes.iinfo(self.dtype) if self.is_integer else ml_dtypes.finfo(self.dtype)

    @property
    def is_float(self):
        return "float" in self.name or self.name == "double"

    @property
    def is_narrow(self):
        return self.is_float and self.name not in ("float", "double")

    @property
    def is_integer(self):
        return "int" in self.name

    @property
    def is_unsigned(self):
        return self.name.startswith("uint")

    @property
    def is_complex(self):
        return self.name.startswith("complex")

    def __repr__(self):
        if self.kind == "tensor":
            return self.name
        return f"map({self.key}, {self.inner})" if self.kind == "map" else f"{self.kind}({self.inner})"


@dataclass
class Typed:
    """A value whose type cannot be told from it: `Typed([], "seq(float)")`, `Typed(x, "optional(float)")`."""

    value: object
    type: Type

    def __post_init__(self):
        self.type = Type.of(self.type)


def plain(value):
    """The value without its `Typed` wrapper, and None for NOTHING."""
    value = value.value if isinstance(value, Typed) else value
    return None if value is NOTHING else value


def type_of(value):
    if isinstance(value, Typed):
        return value.type
    if isinstance(value, list | dict) and not value:
        raise TypeError("an empty sequence or map needs its type: wrap it in Typed")
    if isinstance(value, list):
        return type_of(value[0]).inside("seq")
    if isinstance(value, dict):
        key, item = next(iter(value.items()))
        return type_of(item).inside("map", type_of(key))
    return _from_dtype(np.asarray(value).dtype)


@cache
def _parse(text):
    kind, _, rest = text.partition("(")
    if not rest:
        return _from_code(TensorProto.DataType.Value(text.upper()))
    if kind == "tensor":
        return _parse(rest[:-1])
    if kind == "map":
        key, item = rest[:-1].split(",", 1)
        return _parse(item.strip()).inside("map", _parse(key))
    return _parse(rest[:-1]).inside(kind)


@cache
def _from_code(code):
    return Type("tensor", onnx.TensorProto.DataType.Name(code).lower())


@cache
def _from_dtype(dtype):
    return _from_code(helper.np_dtype_to_tensor_dtype(dtype))
