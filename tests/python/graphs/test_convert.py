"""`tyke convert`: the result is standard ONNX, and computes what the original does."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from harness import REPOSITORY, Type, graph, model, node, run, tyke

RNG = np.random.default_rng(0)
TOLERANCES = {"double": 1e-6, "float16": 4e-3, "bfloat16": 3e-2, "float8e4m3fn": 0.1, "float8e5m2": 0.2}


def noise(*shape):
    return RNG.standard_normal(shape, np.float32)


def f32(value):
    return np.array(value, np.float32)


@pytest.fixture
def convert(tmp_path):
    def converted(original, to, *flags, standard=True):
        onnx.save(original, tmp_path / "in.onnx")
        printed = tyke("convert", tmp_path / "in.onnx", "--to", to, "-o", tmp_path / "out.onnx", *flags).stdout
        result = onnx.load(tmp_path / "out.onnx")
        if standard:
            onnx.checker.check_model(result, full_check=True)
            tyke("check", "--strict", tmp_path / "out.onnx")
        return result, printed

    return converted


def assert_same_results(converted, original, inputs, tolerance):
    given = [x.astype(Type.from_proto(each.type)) for x, each in zip(inputs, converted.graph.input, strict=True)]
    for got, want in zip(run(converted, given), run(original, inputs), strict=True):
        np.testing.assert_allclose(got.astype(np.float64), want, rtol=0, atol=tolerance * np.abs(want).max())


def stored_types(proto):
    return {Type.of(helper.tensor_dtype_to_np_dtype(each.data_type)).name for each in proto.graph.initializer}


def digits():
    return onnx.load(REPOSITORY / "examples/demo/digits.onnx"), [np.abs(noise(1, 1, 8, 8)) / 4]


def old_forms():
    """Opset 9, with the attributes that later became inputs and the Softmax that flattens."""
    x = noise(2, 3, 4)
    nodes = [
        node("MatMul", "x,w", "product"),
        node("Clip", "product", "clipped", min=-1.5),
        node("Pad", "clipped", "padded", pads=[0, 1, 0, 0, 0, 0], value=0.5),
        node("Slice", "padded", "sliced", starts=[0], ends=[3], axes=[1]),
        node("Dropout", "sliced", "kept,mask", ratio=0.3),
        node("Softmax", "kept", "soft", axis=1),
        node("Split", "soft", "left,right", axis=2),
        node("ReduceMean", "left", "mean", axes=[1], keepdims=0),
        node("Unsqueeze", "mean", "row", axes=[1]),
        node("Add", "row,right", "y"),
    ]
    return model(nodes, {"x": x}, {"y": noise(2, 3, 2)}, {"w": noise(4, 4) / 2}, opset=9), [x]


def control_flow():
    """A Loop that reads outer values, and a sequence, which stays float."""
    x, yes, two = noise(2, 3), np.array(True), np.array(2)
    steps = [node("MatMul", "state,w", "mixed"), node("Add", "mixed,shift", "next"), node("Identity", "go", "again")]
    body = graph(steps, {"i": two, "go": yes, "state": x}, {"again": yes, "next": x}, {"w": noise(3, 3) / 2})
    nodes = [
        node("Mul", "x,half", "shift"),
        node("Loop", "two,,x", "looped", body=body),
        node("SequenceConstruct", "looped,half_rows", "list"),
        node("ConcatFromSequence", "list", "y", axis=0),
        node("Relu", "y", "z"),
    ]
    constants = {"two": two, "half": f32(0.5), "half_rows": noise(2, 3)}
    return model(nodes, {"x": x}, {"y": noise(4, 3), "z": noise(4, 3)}, constants, opset=13), [x]


@pytest.mark.parametrize("flags", [[], ["--keep-io-types"]], ids=["all", "inside"])
@pytest.mark.parametrize("to", TOLERANCES)
@pytest.mark.parametrize("make", [digits, old_forms, control_flow])
def test_results_survive(convert, make, to, flags):
    original, inputs = make()
    converted, _ = convert(original, to, *flags)
    boundary = "float" if flags or to.startswith("float8") else to
    for side in ("input", "output"):
        before, after = getattr(original.graph, side), getattr(converted.graph, side)
        assert [(each.name, Type.from_proto(each.type).name) for each in after] == [(v.name, boundary) for v in before]
    assert make is control_flow or to in stored_types(converted)
    assert_same_results(converted, original, inputs, TOLERANCES[to])


@pytest.mark.parametrize("to", ["float16", "bfloat16"])
def test_a_mask_stays_finite_and_is_reported(convert, to):
    scores, masked = f32([[1, 2, -90], [-90, -90, -90]]), f32([[0, 0, 1], [1, 1, 1]])
    nodes = [node("Mul", "masked,lowest", "bias"), node("Add", "scores,bias", "sum"), node("Softmax", "sum", "y")]
    lowest = f32(np.finfo(np.float32).min)
    original = model(nodes, {"scores": scores, "masked": masked}, {"y": scores}, {"lowest": lowest}, opset=13)
    converted, printed = convert(original, to)
    assert "lowest" in printed
    assert_same_results(converted, original, [scores, masked], TOLERANCES[to])


def test_an_epsilon_does_not_vanish(convert):
    x = f32([0, 2])
    nodes = [node("Add", "x,epsilon", "safe"), node("Div", "x,safe", "y")]
    original = model(nodes, {"x": x}, {"y": x}, {"epsilon": f32(1e-12)}, opset=13)
    converted, printed = convert(original, "float16")
    assert "epsilon" in printed
    assert_same_results(converted, original, [x], 0)


def test_sizes_and_scales_are_not_rounded(convert):
    x = noise(1, 1, 1, 1003)
    nodes = [
        node("Resize", "x,,scales", "wide"),
        node("Shape", "wide", "shape"),
        node("Cast", "shape", "sizes", to=TensorProto.FLOAT),
        node("Mul", "sizes,scales", "product"),
        node("Cast", "product", "y", to=TensorProto.INT64),
    ]
    original = model(nodes, {"x": x}, {"y": np.zeros(4, np.int64)}, {"scales": f32([1, 1, 1, 1.003])}, opset=13)
    assert_same_results(convert(original, "bfloat16")[0], original, [x], 0)


def test_an_operator_without_the_type_stays_float(convert):
    x = noise(3, 3)
    original = model([node("Einsum", "x,x", "y", equation="ij,jk->ik")], {"x": x}, {"y": x}, opset=13)
    converted, printed = convert(original, "bfloat16")
    assert "Einsum" in printed
    assert_same_results(converted, original, [x], TOLERANCES["bfloat16"])


def test_a_model_that_cannot_leave_its_opset(convert, tmp_path):
    x = noise(1, 1, 2, 2)
    nodes = [node("Upsample", "x", "y", scales=[1.0, 1.0, 2.0, 2.0])]
    original = model(nodes, {"x": x}, {"y": noise(1, 1, 4, 4)}, opset=7)
    converted, printed = convert(original, "bfloat16", standard=False)
    assert "Upsample" in printed and "not standard" in printed
    assert_same_results(converted, original, [x], TOLERANCES["bfloat16"])
    refusal = tyke("convert", tmp_path / "in.onnx", "--to", "float8e4m3fn", "-o", tmp_path / "no.onnx", exit_code=5)
    assert "Upsample" in refusal.stderr and not (tmp_path / "no.onnx").exists()


@pytest.mark.parametrize("to", ["int16", "float15"])
def test_a_type_that_is_no_target(to, tmp_path):
    source = REPOSITORY / "examples/demo/digits.onnx"
    assert to in tyke("convert", source, "--to", to, "-o", tmp_path / "out.onnx", exit_code=2).stderr
