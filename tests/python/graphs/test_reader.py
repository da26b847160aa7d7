"""tyke reads the wire format itself. Protobuf is the oracle: both must see the same model in the same bytes."""

import numpy as np
import onnx
import pytest
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper

from harness import Code, TykeError, model, node
from harness.reading import meaning, resaved
from harness.suites import LIGHT_MODELS, every_case

MODELS = sorted([*(folder / "model.onnx" for folder in every_case()), *LIGHT_MODELS.glob("*.onnx")])
PARTS = 16


@pytest.mark.parametrize("part", range(PARTS))
def test_conformance_models_are_read_whole(part):
    assert MODELS
    for path in MODELS[part::PARTS]:
        assert meaning(resaved(path.read_bytes())) == meaning(onnx.load(path)), path


def outcome(content):
    try:
        return resaved(content).SerializeToString()
    except TykeError as error:
        return error.code, error.message


def check_against_protobuf(content):
    """Protobuf writes each field once, in order and in its usual encoding. That must change nothing."""
    found = outcome(content)
    is_refused_as_bytes = isinstance(found, tuple) and "not an ONNX model" in found[1]
    try:
        parsed = onnx.ModelProto.FromString(content)
    except DecodeError:
        assert is_refused_as_bytes
        return
    if is_refused_as_bytes:  # tyke also refuses groups, which are in no version of ONNX
        assert not parsed.HasField("graph") or has_unknown_fields(parsed)
    else:
        assert found == outcome(parsed.SerializeToString())


def has_unknown_fields(message):
    size = message.ByteSize()
    message.DiscardUnknownFields()
    return message.ByteSize() != size


@pytest.mark.parametrize("part", range(PARTS))
def test_mutated_bytes_are_read_as_protobuf_reads_them(part):
    random = np.random.default_rng(part)
    for path in MODELS[part::PARTS]:
        content = bytearray(path.read_bytes())
        for _ in range(4 if len(content) < 4096 else 0):
            content[random.integers(len(content))] ^= 1 << int(random.integers(8))
            check_against_protobuf(bytes(content))


def field(number, content):
    assert len(content) < 128
    return bytes([number * 8 + 2, len(content)]) + content


def with_graph_part(part):
    return model([node("Neg", "x", "y")], {"x": np.float32}, "y").SerializeToString() + field(7, part)


def input_of_type(content):
    return with_graph_part(field(11, field(1, b"z") + field(2, content)))


FLOATS = helper.make_tensor_type_proto(TensorProto.FLOAT, [2]).SerializeToString()
SEQUENCE = field(4, field(1, FLOATS))
WEIGHT = numpy_helper.from_array(np.float32([1, 2]), "w").SerializeToString()
UNUSUAL = {
    "a graph in two parts": with_graph_part(field(5, WEIGHT)),
    "a name given twice": with_graph_part(field(5, WEIGHT + field(8, b"v"))),
    "packed extents": with_graph_part(field(5, field(1, b"\x01\x01") + WEIGHT)),
    "floats one by one and packed": with_graph_part(
        field(5, b"\x08\x02\x10\x01" + field(8, b"w") + b"\x25\0\0\x80\x3f" + field(4, b"\0\0\0\x40"))
    ),
    "a type that changes its kind": input_of_type(FLOATS + SEQUENCE + FLOATS),
    "a type in two parts": input_of_type(FLOATS + FLOATS),
    "a number after a symbol": input_of_type(field(1, b"\x08\x01" + field(2, field(1, field(2, b"n") + b"\x08\x03")))),
    "a name that is a number": with_graph_part(b"\x10\x05"),
    "a field of a later ONNX": with_graph_part(b"\xfa\x07\x01x"),
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_encodings_that_protobuf_allows_and_does_not_write(name):
    assert meaning(resaved(UNUSUAL[name])) == meaning(onnx.ModelProto.FromString(UNUSUAL[name]))


def test_types_that_nest_without_end_are_refused():
    def long_field(number, content):
        length = bytes((len(content) >> shift) & 127 | 128 for shift in (0, 7, 14)) + b"\0"
        return bytes([number * 8 + 2]) + length + content

    nested = FLOATS
    for _ in range(20_000):
        nested = long_field(4, long_field(1, nested))
    code, _ = outcome(with_graph_part(b"") + long_field(7, long_field(11, long_field(2, nested))))
    assert code == Code.INVALID_MODEL
