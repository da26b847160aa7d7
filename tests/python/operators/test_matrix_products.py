"""What the sweep leaves out: the fused product, thread counts and bad input."""

import math

import numpy as np
import pytest

from harness import Code, TykeError, assert_exact, assert_ulps, round_to, run_node, wide


def needs(*operators):
    return pytest.mark.operators(function=lambda: operators)


def uniform(shape, element="float"):
    return round_to(np.random.default_rng(list(shape)).uniform(-1, 1, shape), element)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


ACTIVATIONS = [
    ("Relu", None, lambda x: np.maximum(x, 0)),
    ("Clip", [-0.5, 1.0], lambda x: np.clip(x, -0.5, 1)),
    ("LeakyRelu", [0.25], lambda x: np.where(x < 0, x / 4, x)),
    ("Sigmoid", None, sigmoid),
    ("Tanh", None, np.tanh),
    ("HardSigmoid", [0.25, 0.125], lambda x: np.clip(x / 4 + 0.125, 0, 1)),
    ("HardSwish", None, lambda x: x * np.clip(x / 6 + 0.5, 0, 1)),
    ("Gelu", None, lambda x: x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))),
    ("GeluTanh", None, lambda x: x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))),
    ("Swish", None, lambda x: x * sigmoid(x)),
    ("Swish", [1.5], lambda x: x * sigmoid(1.5 * x)),
]


@needs("FusedMatMul")
@pytest.mark.parametrize("element", ["float", "double", "bfloat16"])
@pytest.mark.parametrize(("name", "numbers", "formula"), ACTIVATIONS)
def test_fused_activation(element, name, numbers, formula):
    inputs = [uniform(shape, element) for shape in [(2, 4, 9), (9, 83), (83,), (2, 4, 83)]]
    a, b, bias, residual = map(wide, inputs)
    settings = dict(alpha=0.5, activation=name, activation_params=numbers)
    [y] = run_node("FusedMatMul", inputs, domain="tyke", constants=[1, 2], **settings)
    assert_ulps(y, formula(a @ b / 2 + bias + residual), magnitude=4)


@needs("FusedMatMul")
@pytest.mark.parametrize("element", ["float", "double", "float16"])
@pytest.mark.parametrize("constants", [[], [1]])
@pytest.mark.parametrize(
    "shapes",
    [
        [(2, 3, 4), (4, 5), (3, 1), (2, 1, 5)],
        [(2, 3, 4), (2, 4, 5), (), (3, 5)],
        [(4,), (2, 4, 5), (5,), (2, 1)],
        [(2, 3, 4), (4,), (3,), (2, 3)],
        [(1, 4), (4, 5), (5,), (2, 7, 5)],
        [(3, 4), (4, 1), (20,), (3, 1)],
        [(4,), (4,), (3,), (2, 1)],
        [(3, 0), (0, 5), (5,), (3, 5)],
    ],
)
def test_fused_addends_broadcast_as_add_does(element, constants, shapes):
    a, b, bias, residual = (uniform(shape, element) for shape in shapes)
    expected = wide(a) @ wide(b) + wide(bias) + wide(residual)
    for swap_a, swap_b in np.ndindex(2, 2):
        inputs = [np.swapaxes(x, -1, -2) if swap and x.ndim > 1 else x for x, swap in ((a, swap_a), (b, swap_b))]
        settings = dict(domain="tyke", constants=constants, trans_a=swap_a, trans_b=swap_b)
        assert_ulps(run_node("FusedMatMul", [*inputs, bias, residual], **settings)[0], expected, magnitude=4)


@needs("FusedMatMul")
def test_fused_residual_without_a_bias():
    a, b, residual = uniform((3, 4)), uniform((4, 5)), uniform((3, 5))
    [y] = run_node("FusedMatMul", [a, b, None, residual], domain="tyke")
    assert_ulps(y, wide(a) @ wide(b) + residual, magnitude=4)


@needs("Gemm")
@pytest.mark.parametrize("element", ["float", "float16", "double"])
@pytest.mark.parametrize(("m", "k", "n"), [(1, 800, 1000), (3, 500, 9000), (151, 400, 70), (25, 100, 600)])
@pytest.mark.parametrize(("constants", "transposed"), [([], 0), ([], 1), ([1], 1)])
def test_bits_do_not_depend_on_the_thread_count(element, m, k, n, constants, transposed):
    inputs = [uniform((m, k), element), uniform((n, k) if transposed else (k, n), element)]
    results = [
        run_node("Gemm", inputs, constants=constants, transB=transposed, options={"threads": threads})
        for threads in (1, 2, 7)
    ]
    a, b = wide(inputs[0]), wide(inputs[1].T if transposed else inputs[1])
    assert_ulps(results[0][0], a @ b, magnitude=np.abs(a) @ np.abs(b))
    assert_exact(results[1], results[0])
    assert_exact(results[2], results[0])


def bad(op, shapes, cause, element="f4", **attributes):
    return pytest.param(op, [np.ones(shape, element) for shape in shapes], cause, attributes, marks=needs(op))


@pytest.mark.parametrize(
    ("op", "inputs", "cause", "attributes"),
    [
        bad("MatMul", [(2, 3), (4, 2)], "cannot be multiplied"),
        bad("MatMul", [(), (1,)], "cannot be multiplied"),
        bad("MatMul", [(2, 1, 3), (3, 3, 1)], "do not broadcast"),
        bad("MatMul", [(2**30, 0), (0, 2**30)], "too many elements"),
        bad("Gemm", [(3,), (3, 2)], "must be a matrix", opset=13),
        bad("Gemm", [(2, 3), (3, 2), (3,)], "does not broadcast"),
        bad("Gemm", [(2, 3), (3, 2)], "transB 1", transB=1),
        bad("MatMulInteger", [(2, 3), (3, 2), (3,)], "a_zero_point", "u1"),
        bad("MatMulInteger", [(2, 3), (3, 2), (), (2, 1, 2)], "b_zero_point", "u1"),
        bad("Det", [(2, 3)], "square"),
        bad("Det", [(2,)], "square"),
        bad("Einsum", [(2,)], "2 terms for 1", equation="i,i"),
        bad("Einsum", [(2,)], "does not fit", equation="ij"),
        bad("Einsum", [(2, 3)], "differs", equation="ii"),
        bad("Einsum", [(2,), (3,)], "differs", equation="i,i"),
        bad("Einsum", [(2,)], "output", equation="i->j"),
        bad("Einsum", [(2,)], "output", equation="i->ii"),
        bad("Einsum", [(2,)], "only letters", equation="......"),
        bad("Einsum", [(2,)], "only letters", equation="i->i->i"),
        bad("FusedMatMul", [(2, 2), (2, 2)], "activation", domain="tyke", activation="Cosine"),
        bad("FusedMatMul", [(2, 2), (2, 2)], "numbers", domain="tyke", activation="Relu", activation_params=[1.0]),
    ],
)
def test_bad_input_is_refused_with_its_cause(op, inputs, cause, attributes):
    with pytest.raises(TykeError, match=cause) as refusal:
        run_node(op, inputs, **attributes)
    assert refusal.value.code == Code.INVALID_MODEL
