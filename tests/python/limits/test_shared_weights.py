"""A weight that many nodes read is packed once, and only readers that need the same form share it."""

import numpy as np
import pytest

from harness import graph, model, node, run

RANDOM = np.random.default_rng(0)
MICROSOFT = {"domain": "com.microsoft"}
READERS = 100
LIMIT = 2**22  # Each weight takes 128 kB or more, so a copy for each reader would pass it.


def floats(*shape):
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


def codes(*shape, dtype=np.uint8):
    return RANDOM.integers(0, 100, shape).astype(dtype)


class Reader:
    """A node on an input of its own. Operands are names of shared constants, or arrays that each reader repeats."""

    def __init__(self, op, x, *operands, **attributes):
        self.op, self.x, self.operands, self.attributes = op, x, operands, attributes


def model_of(readers, shared, before=()):
    """Gives the model and its inputs."""
    nodes, inputs, constants = list(before), {}, dict(shared)
    for i, reader in enumerate(readers):
        inputs[f"x{i}"] = reader.x
        own = {f"c{i}_{k}": each for k, each in enumerate(reader.operands) if not isinstance(each, str)}
        names = [each if isinstance(each, str) else f"c{i}_{k}" for k, each in enumerate(reader.operands)]
        constants |= own
        nodes.append(node(reader.op, [f"x{i}", *names], f"y{i}", **reader.attributes))
    return model(nodes, inputs, [f"y{i}" for i in range(len(readers))], constants, opset=21), inputs


def check(kinds, shared, before=()):
    """Many readers, of these kinds in turn, fit the limit and give what each gives alone."""
    results = run(*model_of(kinds * (READERS // len(kinds)), shared, before), memory=LIMIT)
    for i, kind in enumerate(kinds):
        [alone] = run(*model_of([kind], shared, before))
        for result in results[i :: len(kinds)]:
            np.testing.assert_allclose(result, alone, rtol=0, atol=1e-5 * np.abs(alone.astype(np.float64)).max())


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_products(dtype):
    x = floats(2, 256).astype(dtype)
    kinds = [Reader("MatMul", x, "w"), Reader("Gemm", x, "w"), Reader("Gemm", x, "w", transB=1)]
    check([*kinds, Reader("MatMul", x, "other")], {name: floats(256, 256).astype(dtype) for name in ["w", "other"]})


def test_integer_products():
    x = codes(2, 512)
    check([Reader("MatMulInteger", x, "w", "", np.uint8(zero)) for zero in [0, 7]], {"w": codes(512, 512)})


def test_products_of_dequantised_weights():
    scales = {"s0": floats(512), "s1": floats(512), "s2": np.float32(0.5)}
    before = [node("DequantizeLinear", ["w", name], f"w_{name}", axis=1) for name in scales]
    kinds = [Reader("MatMul", floats(2, 512), f"w_{name}") for name in scales]
    check(kinds, {"w": codes(512, 512, dtype=np.int8), **scales}, before)


def test_products_of_weights_in_blocks():
    x, settings = floats(2, 512), MICROSOFT | {"K": 512, "N": 512, "bits": 4, "block_size": 16}
    operands = [("s0",), ("s1",), ("s0", "z")]
    shared = {"w": codes(512, 32, 8), "s0": floats(512, 32), "s1": floats(512, 32), "z": codes(512, 16)}
    check([Reader("MatMulNBits", x, "w", *each, **settings) for each in operands], shared)


@pytest.mark.parametrize("side", [1, 3])
def test_convolutions(side):
    channels = 192 // side
    kinds = [
        Reader("Conv", floats(1, channels * group, 6, 6), "w", floats(channels), group=group, strides=[stride] * 2)
        for group, stride in [(1, 1), (1, 2), (2, 1)]
    ]
    check(kinds, {"w": floats(channels, channels, side, side)})


def test_integer_convolutions():
    kinds = [
        Reader("ConvInteger", codes(1, 128 * group, 3, 3), "w", np.uint8(0), np.uint8(zero), group=group)
        for group, zero in [(1, 128), (1, 3), (2, 3)]
    ]
    check(kinds, {"w": codes(128, 128, 3, 3)})


def test_recurrent_layers():
    x, settings = floats(2, 1, 96), {"hidden_size": 96, "direction": "bidirectional"}
    kinds = [
        Reader("GRU", x, *weights, linear_before_reset=linear, **settings)
        for weights, linear in [("wr", 0), ("wr", 1), ("rw", 0)]
    ]
    check(kinds, {"w": floats(2, 288, 96), "r": floats(2, 288, 96)})


def test_attention():
    check([Reader("Attention", floats(1, 2, 128), "w", floats(384), num_heads=2, **MICROSOFT)], {"w": floats(128, 384)})


def test_readers_in_subgraphs():
    x, w = floats(1, 256), floats(256, 256)

    def branch(i):
        return graph([node("MatMul", f"x{i},w", f"b{i}")], "", f"b{i}")

    nodes = [node("If", "flag", f"y{i}", then_branch=branch(i), else_branch=branch(i)) for i in range(READERS)]
    inputs = {"flag": np.array(True)} | {f"x{i}": x for i in range(READERS)}
    for y in run(model(nodes, inputs, [f"y{i}" for i in range(READERS)], {"w": w}), inputs, memory=LIMIT):
        np.testing.assert_allclose(y, x @ w, atol=1e-4)
