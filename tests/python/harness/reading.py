"""Compares what tyke's reader makes of a file with what protobuf does."""

import onnx
from google.protobuf.message import Message

from .server import request


def resaved(content):
    """The ModelProto that tyke saves after it has loaded these bytes."""
    [reply] = request("resave", content)
    return onnx.ModelProto.FromString(reply.string_data[0])


def meaning(message):
    """The fields as plain values. Defaults are left out, and so is the way in which a tensor is stored."""
    if isinstance(message, onnx.TensorProto) and message.data_type != onnx.TensorProto.STRING:
        elements = onnx.numpy_helper.to_array(message).tobytes()
        return message.name, message.doc_string, message.data_type, list(message.dims), elements

    def plain(value):
        return meaning(value) if isinstance(value, Message) else repr(value) if isinstance(value, float) else value

    fields = {
        field.name: [plain(each) for each in value] if field.is_repeated else plain(value)
        for field, value in message.ListFields()
    }
    defaults = ("", b"", 0, "0.0")
    kept = {name: value for name, value in fields.items() if value not in defaults or name == "dim_value"}
    return {name: value for name, value in kept.items() if (name, value) != ("type", {})}
