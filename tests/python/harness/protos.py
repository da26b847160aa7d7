"""Python values to and from ONNX's TensorProto, SequenceProto, OptionalProto and MapProto."""

import numpy as np
from onnx import MapProto, OptionalProto, SequenceProto, TensorProto, numpy_helper

from .types import plain

PROTO_OF_KIND = {"tensor": TensorProto, "seq": SequenceProto, "optional": OptionalProto, "map": MapProto}

# How SequenceProto and OptionalProto number and name what they hold.
_HELD = {"tensor": (1, "tensor"), "seq": (3, "sequence"), "map": (4, "map"), "optional": (5, "optional")}


def to_proto(value, declared):
    """The declared type chooses the message. Tensors keep their own element type, so a test can pass a wrong one."""
    value = plain(value)
    if declared.kind == "tensor":
        return numpy_helper.from_array(np.asarray(value))
    if declared.kind == "map":
        items = [np.asarray(item, declared.dtype) for item in value.values()]
        proto = MapProto(key_type=declared.key.code, values=to_proto(items, declared.inner.inside("seq")))
        if declared.key.name == "string":
            proto.string_keys.extend(key.encode() for key in value)
        else:
            proto.keys.extend(int(key) for key in value)
        return proto
    number, field = _HELD[declared.inner.kind]
    if declared.kind == "seq":
        return SequenceProto(elem_type=number, **{f"{field}_values": [to_proto(v, declared.inner) for v in value]})
    if value is None:
        return OptionalProto()
    return OptionalProto(elem_type=number, **{f"{field}_value": to_proto(value, declared.inner)})


def from_proto(proto):
    if isinstance(proto, TensorProto):
        return numpy_helper.to_array(proto)
    if isinstance(proto, MapProto):
        keys = [key.decode() for key in proto.string_keys] or proto.keys
        return dict(zip(keys, from_proto(proto.values), strict=True))
    fields = [field for _, field in _HELD.values()]
    if isinstance(proto, SequenceProto):
        return [from_proto(item) for field in fields for item in getattr(proto, f"{field}_values")]
    held = [getattr(proto, f"{field}_value") for field in fields if proto.HasField(f"{field}_value")]
    return from_proto(held[0]) if held else None
