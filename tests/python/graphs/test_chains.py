"""A run of elementwise nodes becomes one kernel, and keeps its bits."""

import json

import numpy as np
import onnx
import pytest

from harness import Code, TykeError, assert_exact, model, node, run, tyke

UNARY = "Neg Abs Sqrt Exp Erf Sin Relu LeakyRelu Sigmoid Tanh HardSigmoid HardSwish Gelu Swish".split()
BINARY = "Add Sub Mul Div Max Min".split()
SPECIAL = np.float32([0, -0.0, np.inf, -np.inf, np.nan, 1e-40, -3e38, 3, -3])


def numbers(rng, shape):
    values = rng.standard_normal(shape).astype(np.float32) * np.float32(3)
    return np.where(rng.random(shape) < 0.1, rng.choice(SPECIAL, shape), values).astype(np.float32)


def random_chain(seed):
    rng = np.random.default_rng(seed)
    whole = [int(rng.choice([1, 2, 3, 17, 40, 300])) for _ in range(2)] + [int(rng.choice([1, 5, 16, 50]))]
    inputs, constants, nodes, values = {}, {}, [], []

    def leaf():
        shape = [int(rng.choice([extent, extent, 1])) for extent in whole[rng.integers(4) :]]
        rng.choice([inputs, constants] if inputs else [inputs])[name := f"x{len(inputs) + len(constants)}"] = numbers(
            rng, shape
        )
        return name

    def operand():
        return rng.choice(values[-3:]) if values and rng.random() < 0.7 else leaf()

    for i in range(rng.integers(2, 25)):
        match rng.integers(8):
            case 0:
                codes = rng.choice([np.int8, np.uint8])
                constants |= {f"s{i}": np.float32(rng.uniform(0.01, 0.1)), f"z{i}": codes(rng.integers(128))}
                nodes.append(node("QuantizeLinear", [operand(), f"s{i}", f"z{i}"], [f"q{i}"]))
                nodes.append(node("DequantizeLinear", [f"q{i}", f"s{i}", f"z{i}"], [f"v{i}"]))
            case 1:
                constants |= {"two": np.float32(2), "low": np.float32(-1)}
                op, *more = [("Pow", "two"), ("Clip", "low", "two")][rng.integers(2)]
                nodes.append(node(op, [operand(), *more], [f"v{i}"]))
            case 2 | 3 | 4:
                nodes.append(node(str(rng.choice(UNARY)), [operand()], [f"v{i}"]))
            case _:
                nodes.append(node(str(rng.choice(BINARY)), [operand(), operand()], [f"v{i}"]))
        values.append(f"v{i}")
    return model(nodes, inputs, list({str(rng.choice(values)): 0, values[-1]: 0}), constants), list(inputs.values())


@pytest.mark.parametrize("seed", range(200))
def test_the_bits_are_those_of_the_nodes(seed):
    proto, inputs = random_chain(seed)
    assert_exact(run(proto, inputs, passes="fuse_elementwise", threads=3), run(proto, inputs, passes="none"))


def gated(x, gate):
    nodes = [node("Sigmoid", "gate", "open"), node("Mul", "x,open", "part"), node("Add", "x,part", "y")]
    return model(nodes, {"x": x, "gate": gate}, "y")


def test_a_gate_is_one_node(tmp_path):
    onnx.save(gated(np.ones((9, 4), np.float32), np.ones(4, np.float32)), tmp_path / "model.onnx")
    profile = json.loads(tyke("bench", tmp_path / "model.onnx", "--runs=1", "--profile", "--json").stdout)
    assert [(each["op"], each["nodes"]) for each in profile["operators"]] == [("tyke.Chain", 1)]


def test_shapes_that_do_not_fit_are_named():
    inputs = [np.ones((9, 4), np.float32), np.ones(5, np.float32)]
    with pytest.raises(TykeError, match=r"Sigmoid.* to .*Add.*\[9, 4\] and \[5\] do not broadcast") as refusal:
        run(gated(*inputs), inputs)
    assert refusal.value.code in (Code.INVALID_MODEL, Code.BAD_ARGUMENT)
