"""Conversion of every code and tie against ml_dtypes, and what the cast and quantisation operators refuse."""

import numpy as np
import pytest
from onnx import TensorProto

from harness import NARROW_FLOATS, PACKED_FLOATS, Code, TykeError, Type, assert_exact, run_node

SMALL_FLOATS = [Type.of(name) for name in (*NARROW_FLOATS, *PACKED_FLOATS, "float8e8m0")]


def every_code(T):
    return np.arange(2**T.info.bits, dtype=f"u{T.dtype.itemsize}").view(T)


@pytest.mark.parametrize("T", SMALL_FLOATS, ids=repr)
def test_every_code_widens_as_ml_dtypes_does(T):
    codes = every_code(T)
    [y] = run_node("Cast", [codes], to=TensorProto.FLOAT)
    assert_exact(y, codes.astype(np.float32))


@pytest.mark.parametrize("T", SMALL_FLOATS, ids=repr)
def test_every_code_and_tie_narrows_as_ml_dtypes_does(T):
    with np.errstate(all="ignore"):
        values = every_code(T).astype(np.float64)
        finite = np.unique(values[np.isfinite(values)])
        if T.name == "float8e8m0":  # Cast's own table decides outside the range, and ml_dtypes has no subnormals
            finite = finite[1:]
        else:
            past_the_end = 2 * finite[-1] - finite[-2]
            finite = np.concatenate([[-past_the_end], finite, [past_the_end]])
        ties = ((finite[1:] + finite[:-1]) / 2).astype(np.float32)
        x = np.concatenate([values.astype(np.float32), ties, np.nextafter(ties, 0), np.nextafter(ties, 2 * ties)])
        expected = x.astype(T)
    [y] = run_node("Cast", [x], to=T.code, saturate=0, round_mode="nearest")
    assert_exact(y, expected)


def test_threads_do_not_share_a_packed_byte():
    x = np.arange(300_001, dtype=np.int32) % 7
    for T in map(Type.of, ("uint2", "int4")):
        [y] = run_node("Cast", [x], to=T.code)
        assert_exact(y, x.astype(T))


def test_text_is_rounded_once():
    just_past_a_tie = "1.000000059604644775390625000000000000001"
    [y] = run_node("Cast", [np.array([just_past_a_tie], object)], to=TensorProto.FLOAT)
    assert_exact(y, np.array([1 + 2**-23], np.float32))


@pytest.mark.parametrize("text", ["", " ", "Hello", "1.5x", "+-1", "1 2", "0x10", "1e"])
@pytest.mark.parametrize("to", [TensorProto.FLOAT, TensorProto.INT64])
def test_text_that_is_no_number_is_named(text, to):
    with pytest.raises(TykeError, match="element 1 is not a number") as refusal:
        run_node("Cast", [np.array(["1", text], object)], to=to)
    assert refusal.value.code == Code.RUN_FAILED


def floats(*shape):
    return np.ones(shape, np.float32)


def codes(*shape):
    return np.ones(shape, np.uint8)


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "cause"),
    [
        ("Cast", [floats(2)], {"to": 999}, "to"),
        ("Cast", [floats(2)], {"to": "REAL", "opset": 1}, "to"),
        ("Cast", [floats(2)], {"to": TensorProto.COMPLEX64}, "complex64"),
        ("Cast", [floats(2)], {"to": TensorProto.FLOAT8E8M0, "round_mode": "sideways"}, "round_mode"),
        ("BitCast", [floats(2)], {"to": TensorProto.INT64}, "bits"),
        ("QuantizeLinear", [floats(2, 3), floats(2)], {}, "scale has shape"),
        ("QuantizeLinear", [floats(2, 3), floats(0)], {}, "scale has shape"),
        ("QuantizeLinear", [floats(2, 3), floats(3)], {"opset": 10}, "scalar"),
        ("QuantizeLinear", [floats(2, 3), floats(3)], {"axis": -(2**63)}, "axis"),
        ("QuantizeLinear", [floats(2, 3), floats(3), codes()], {}, "zero point has shape"),
        ("QuantizeLinear", [floats(2), floats()], {"precision": TensorProto.STRING}, "precision"),
        ("QuantizeLinear", [floats(2), floats(), codes()], {"output_dtype": TensorProto.INT8}, "int8"),
        ("DequantizeLinear", [codes(2, 5), floats(2, 2)], {"block_size": 2}, "scale has shape"),
        ("DequantizeLinear", [codes(2, 5), floats(2, 2)], {"block_size": -3}, "block_size"),
        ("DequantizeLinear", [codes(), floats(2)], {}, "axis"),
    ],
)
def test_invalid_nodes_are_refused(op, inputs, attributes, cause):
    with pytest.raises(TykeError, match=cause) as refusal:
        run_node(op, inputs, **attributes)
    assert refusal.value.code == Code.INVALID_MODEL
