"""ONNX Runtime's own activations and normalisations against its results, and tyke's against the standard's."""

import numpy as np
import pytest

from harness import (
    NARROW_FLOATS,
    Code,
    TykeError,
    Type,
    assert_close,
    assert_exact,
    node_model,
    run,
    run_node,
    run_onnxruntime,
    type_of,
    wide,
)

MICROSOFT = {"domain": "com.microsoft"}
RNG = np.random.default_rng(0)


def values(*shape):
    """Exact in every float type."""
    return (RNG.integers(-7, 8, shape) / 4).astype(np.float32)


def ids(limit, *shape):
    return RNG.integers(limit, size=shape, dtype=np.int32)


X, ROW = values(2, 5, 19), [values(19) for _ in range(3)]
TABLES = [values(11, 19), values(8, 19), values(2, 19)]
MASK = np.array([[1, 1, 1, 0, 0], [1] * 5], np.int32)
WITH_SUM = {"outputs": [True, None, None, True]}

CASES = [
    ("Gelu", [X], MICROSOFT),
    ("BiasGelu", [X, ROW[0]], MICROSOFT),
    ("FastGelu", [X], MICROSOFT),
    ("FastGelu", [X, ROW[0]], MICROSOFT),
    ("QuickGelu", [X], MICROSOFT),
    ("QuickGelu", [X], MICROSOFT | {"alpha": 0.5}),
    ("LayerNormalization", [X, *ROW[:2]], {"opset": 11, "outputs": 3}),
    ("LayerNormalization", [X, values(5, 19)], {"opset": 16, "axis": 1, "epsilon": 0.5}),
    ("SimplifiedLayerNormalization", [X, ROW[0]], {"opset": 14, "outputs": 2}),
    ("SimplifiedLayerNormalization", [X, values(5, 19)], {"opset": 21, "axis": -2, "epsilon": 0.5, "stash_type": 1}),
    ("SkipLayerNormalization", [X, values(2, 5, 19), ROW[0]], MICROSOFT),
    ("SkipLayerNormalization", [X, values(1, 5, 19), *ROW], MICROSOFT | WITH_SUM | {"epsilon": 0.5}),
    ("SkipLayerNormalization", [X, values(5, 19), ROW[0], None, ROW[1]], MICROSOFT),
    ("SkipSimplifiedLayerNormalization", [X[0], X[1], ROW[0]], MICROSOFT),
    ("SkipSimplifiedLayerNormalization", [X, values(2, 5, 19), *ROW[:2]], MICROSOFT | WITH_SUM),
    ("EmbedLayerNormalization", [ids(11, 2, 5), ids(2, 2, 5), *TABLES, *ROW[:2], MASK], MICROSOFT | {"outputs": 3}),
    (
        "EmbedLayerNormalization",
        [ids(11, 2, 5), None, *TABLES[:2], None, *ROW[:2], None, ids(8, 1, 5)],
        MICROSOFT | {"outputs": 2, "epsilon": 0.5},
    ),
]


def onnxruntime_results(op, inputs, arguments):
    model, feed = node_model(op, inputs, **arguments)
    model.ir_version = 10
    model.opset_import[0].version = arguments.get("opset", 21)
    return run_onnxruntime(model, feed)


@pytest.mark.parametrize(("op", "inputs", "arguments"), CASES)
def test_every_float_type_agrees_with_onnxruntime(op, inputs, arguments):
    expected = onnxruntime_results(op, inputs, arguments)
    assert_close(run_node(op, inputs, **arguments), expected, rtol=1e-5, atol=2e-6)
    for element in map(Type.of, ["double", *NARROW_FLOATS]):
        converted = [each.astype(element) if each is not None and each.dtype == np.float32 else each for each in inputs]
        results = run(*node_model(op, converted, **arguments))
        assert type_of(results[0]) == element
        step = max(float(element.info.eps), 1e-5)
        least = max(float(element.info.smallest_subnormal), 2e-6)
        assert_close(wide(results[0]), wide(expected[0]), rtol=step, atol=least)


def test_skip_layer_normalization_gives_its_statistics():
    _, mean, inverse = run_node("SkipLayerNormalization", [X, X, ROW[0]], outputs=3, **MICROSOFT)
    assert_close(mean, (2 * X).mean(-1, keepdims=True), rtol=1e-6)
    assert_close(inverse, 1 / (2 * X).std(-1, keepdims=True), rtol=1e-6)


@pytest.mark.parametrize("element", ["float", "double", *NARROW_FLOATS])
@pytest.mark.parametrize(
    ("op", "inputs", "attributes"),
    [
        ("Gelu", [X], {}),
        ("Gelu", [X], {"approximate": "tanh"}),
        ("LayerNormalization", [X, *ROW[:2]], {"axis": 1, "epsilon": 0.5}),
        ("RMSNormalization", [X, ROW[0]], {}),
    ],
)
def test_fused_operators_are_the_standard_ones(op, inputs, attributes, element):
    inputs = [each.astype(Type.of(element)) for each in inputs]
    assert_exact(run_node(op, inputs, domain="tyke", **attributes), run_node(op, inputs, **attributes))


@pytest.mark.parametrize(
    ("op", "inputs", "code", "words"),
    [
        ("BiasGelu", [X, values(5)], Code.INVALID_MODEL, "last axis"),
        ("SkipLayerNormalization", [X, values(2, 1, 19), ROW[0]], Code.INVALID_MODEL, "does not match"),
        ("SkipLayerNormalization", [X, X, ROW[0], values(3)], Code.INVALID_MODEL, "shape [19]"),
        ("EmbedLayerNormalization", [MASK, MASK, *TABLES[:2], None, *ROW[:2]], Code.INVALID_MODEL, "together"),
        ("EmbedLayerNormalization", [MASK, MASK[:1], *TABLES, *ROW[:2]], Code.INVALID_MODEL, "does not match"),
        ("EmbedLayerNormalization", [MASK * 11, MASK, *TABLES, *ROW[:2]], Code.RUN_FAILED, "index 11"),
        ("EmbedLayerNormalization", [ids(2, 1, 9), None, *TABLES[:2], None, *ROW[:2]], Code.RUN_FAILED, "index 8"),
    ],
)
def test_refusal(op, inputs, code, words):
    with pytest.raises(TykeError) as failure:
        run_node(op, inputs, **MICROSOFT)
    assert failure.value.code == code
    assert words in failure.value.message
