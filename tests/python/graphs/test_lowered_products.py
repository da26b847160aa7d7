"""Products and Gather on quantised or narrow weights give the results of the model as it is written."""

import json

import numpy as np
import onnx
import pytest

from harness import Type, assert_close, assert_exact, model, node, round_to, run, tyke, wide

pytestmark = pytest.mark.operators(
    function=lambda: "Add Cast DequantizeLinear Gather Gemm MatMul MatMulInteger Mul Relu Transpose".split()
)
DEPTH, COLUMNS = 70, 83


def draw(element, shape, seed=0):
    info, rng = Type.of(element).info, np.random.default_rng([seed, *shape])
    is_integer = Type.of(element).is_integer
    return round_to(rng.integers(info.min, info.max + 1, shape) if is_integer else rng.uniform(-1, 1, shape), element)


def weights(element, shape, axis=None, block=0, zero=False, result="float"):
    """The node that makes "w", its constants, and the values of "w"."""
    codes = draw(element, shape)
    if axis == "cast":
        return node("Cast", "codes", "w", to=Type.of(result).code), dict(codes=codes), wide(codes)
    each = (
        ()
        if axis is None
        else tuple(-(-n // block) if i == axis else n for i, n in enumerate(shape))
        if block
        else (shape[axis],)
    )
    constants = dict(codes=codes, scale=draw(result, each, 1)) | (dict(zero=draw(element, each, 2)) if zero else {})

    def spread(values):
        values = np.asarray(wide(values), np.float64)
        if block:
            return np.take(values, np.arange(shape[axis]) // block, axis)
        return values[:, None] if axis == 0 else values

    values = (np.asarray(wide(codes), np.float64) - (spread(constants["zero"]) if zero else 0)) * spread(
        constants["scale"]
    )
    return node("DequantizeLinear", list(constants), "w", axis=axis, block_size=block or None), constants, values


def check(nodes, inputs, constants, expected, tolerance=1e-5):
    """Both as written and lowered, on any thread count."""
    proto = model(nodes, inputs, "y", constants)
    results = [run(proto, inputs, **options) for options in (dict(passes="off"), dict(threads=1), dict(threads=3))]
    for [y] in results:
        assert_close(wide(y), expected, 0, tolerance * np.abs(expected).max())
    assert_exact(results[2], results[1])


FORMS = [
    ("float16", dict(axis="cast")),
    ("float8e5m2", dict(axis="cast", result="bfloat16")),
    ("float8e4m3fn", {}),
    ("float8e4m3fn", dict(axis=0)),
    ("float8e4m3fnuz", dict(axis=1, result="float16")),
    ("int8", {}),
    ("int8", dict(axis=0)),
    ("uint8", dict(axis=1, zero=True)),
    ("uint8", dict(axis=0, block=32)),
    ("int4", dict(axis=0, block=16, zero=True)),
    ("uint4", dict(axis=1, block=32, zero=True, result="float16")),
    ("int2", dict(zero=True)),
]


@pytest.mark.parametrize(("element", "form"), FORMS)
@pytest.mark.parametrize("rows", [1, 9])
def test_product_with_narrow_weights(element, form, rows):
    result = form.get("result", "float")
    tolerance = 1e-5 if result == "float" else 2e-2
    x, bias, skip = (draw(result, shape) for shape in [(rows, DEPTH), (COLUMNS,), (2, rows, COLUMNS)])
    widen, constants, w = weights(element, (DEPTH, COLUMNS), **form)
    nodes = [
        widen,
        node("MatMul", "x,w", "p"),
        node("Add", "p,bias", "q"),
        node("Add", "skip,q", "r"),
        node("Relu", "r", "y"),
    ]
    expected = np.maximum(wide(x) @ w + wide(bias) + wide(skip), 0)
    check(nodes, dict(x=x, skip=skip), constants | dict(bias=bias), expected, tolerance)

    widen, constants, w = weights(element, (COLUMNS, DEPTH), **form)
    nodes = [widen, node("Gemm", "x,w,bias", "y", transB=1, alpha=0.5)]
    check(nodes, dict(x=x), constants | dict(bias=bias), wide(x) @ w.T / 2 + wide(bias), tolerance)


@pytest.mark.parametrize(("element", "form"), FORMS)
def test_embedding_that_is_gathered_and_multiplied(element, form):
    widen, constants, w = weights(element, (9000, 20), **form)
    tokens = np.array([[8999, -3]])
    nodes = [widen, node("Gather", "w,tokens", "x"), node("Transpose", "w", "t"), node("MatMul", "x,t", "y")]
    check(nodes, dict(tokens=tokens), constants, w[tokens] @ w.T, 2e-2 if "result" in form else 1e-5)


@pytest.mark.parametrize(("element", "form"), [("int8", dict(axis=1)), ("uint8", dict(zero=True))])
@pytest.mark.parametrize("activations", ["uint8", "int8"])
def test_product_of_two_dequantised_operands(element, form, activations):
    x, zero, step = draw(activations, (2, 5, DEPTH)), draw(activations, ()), np.float32(0.3)
    widen, constants, w = weights(element, (DEPTH, COLUMNS), **form)
    nodes = [widen, node("DequantizeLinear", "x,step,x_zero", "a"), node("MatMul", "a,w", "p"), node("Relu", "p", "y")]
    expected = np.maximum((x.astype(np.float64) - zero) * step @ w, 0)
    check(nodes, dict(x=x), constants | dict(step=step, x_zero=zero), expected)


@pytest.mark.parametrize("scale_shape", [(), (COLUMNS,), (5, 1), (3, 1, 1, 1)])
def test_scaled_integer_product(scale_shape):
    inputs = dict(x=draw("uint8", (2, 5, DEPTH)), zero=draw("uint8", ()), scale=draw("float", scale_shape))
    constants = dict(
        w=draw("int8", (DEPTH, COLUMNS)), shift=draw("int8", (COLUMNS,)), bias=draw("float", (COLUMNS,)) * 1000
    )
    nodes = [
        node("MatMulInteger", "x,w,zero,shift", "sums"),
        node("Cast", "sums", "real", to=Type.of("float").code),
        node("Mul", "scale,real", "scaled"),
        node("Add", "bias,scaled", "y"),
    ]
    sums = (inputs["x"].astype(np.float64) - inputs["zero"]) @ (constants["w"].astype(np.float64) - constants["shift"])
    check(nodes, inputs, constants, sums * inputs["scale"] + constants["bias"])


@pytest.mark.parametrize(("element", "form"), [("bfloat16", dict(axis="cast")), ("float8e4m3fn", dict(axis=0))])
def test_a_tied_embedding_is_never_widened(element, form, tmp_path):
    widen, constants, _ = weights(element, (300, 20), **form)
    nodes = [widen, node("Gather", "w,tokens", "x"), node("Transpose", "w", "t"), node("MatMul", "x,t", "y")]
    onnx.save(model(nodes, dict(tokens=np.array([0])), "y", constants), tmp_path / "model.onnx")
    profile = json.loads(tyke("bench", tmp_path / "model.onnx", "--runs", 1, "--profile", "--json").stdout)
    operators = {each["op"].split(".")[-1] for each in profile["nodes"]}
    assert operators - {"Mul"} == {"Gather", "Cast", "DequantizedMatMul"}


@pytest.mark.parametrize(("layout", "code_bytes"), [("q4_0", 16), ("q8_0", 32)])
def test_packed_weights_reach_the_product_as_codes(layout, code_bytes, tmp_path):
    rng = np.random.default_rng(0)
    scales = (2.0 ** rng.integers(-3, 3, (210, 1))).astype(np.float16).view(np.uint8)
    blocks = np.hstack([scales, rng.integers(0, 256, (210, code_bytes), np.uint8)])
    nodes = [
        node("DequantizePacked", "blocks", "w", format=f"gguf:{layout}", shape=[70, 96]),
        node("Transpose", "w", "columns"),
        node("MatMul", "x,columns", "y"),
    ]
    x = rng.integers(-9, 9, (7, 96)).astype(np.float32)
    proto = model(nodes, {"x": x}, "y", {"blocks": blocks.ravel()})
    assert_exact(run(proto, [x], passes="on"), run(proto, [x], passes="off"))
    onnx.save(proto, tmp_path / "model.onnx")
    assert "tyke.DequantizedMatMul" in tyke("bench", tmp_path / "model.onnx", "--runs=1", "--profile").stdout
