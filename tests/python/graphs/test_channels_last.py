"""Whole convolutional networks, which a session lowers to a channels-last layout, against ONNX Runtime."""

import re

import numpy as np
import onnx
import pytest
from ml_dtypes import bfloat16

from harness import assert_exact, model, node, run, run_onnxruntime, tyke


class Network:
    """Grows a network from seeded choices. `x` names its latest value, which has `channels`."""

    def __init__(self, seed, rank, dtype=np.float32):
        self.rng, self.rank, self.dtype = np.random.default_rng(seed), rank, dtype
        self.nodes, self.constants, self.outputs = [], {}, []
        self.x, self.channels = "x", int(self.rng.integers(1, 20))
        extents = self.rng.integers(*{1: (30, 90), 2: (13, 30), 3: (5, 8)}[rank], rank)
        self.input = self.numbers((self.rng.integers(1, 3), self.channels, *extents))

    def numbers(self, shape, low=-1, high=1):
        """Exact in every 16-bit float."""
        return np.asarray(np.round(self.rng.uniform(low, high, shape) * 64) / 64).astype(self.dtype)

    def add(self, op, *inputs, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.x = f"v{len(self.nodes)}"
        self.nodes.append(node(op, names, [self.x], **attributes))
        return self.x

    def constant(self, value):
        self.constants[name := f"c{len(self.constants)}"] = np.asarray(value)
        return name

    def conv(self, channels=None, kernel=None, stride=1, group=1):
        channels, kernel = channels or int(self.rng.integers(8, 50)), kernel or int(self.rng.choice([1, 3]))
        shape = (channels, self.channels // group, *[kernel] * self.rank)
        w = self.numbers(shape) * self.dtype(2.0 ** -round(np.log2(np.prod(shape[1:])) / 2 - 1))
        self.channels = channels
        placing = {"pads": [kernel // 2] * 2 * self.rank, "strides": [stride] * self.rank, "group": group}
        return self.add("Conv", self.x, w, self.numbers(channels), **placing)

    def per_channel(self):
        return self.numbers((self.channels, *[1] * self.rank))

    def activation(self):
        op = self.rng.choice(["Relu", "Clip", "LeakyRelu", "HardSwish", "Sigmoid", "PRelu"])
        self.add(op, self.x, *{"Clip": [self.dtype(0), self.dtype(2)], "PRelu": [self.per_channel()]}.get(op, []))

    def residual(self):
        skip, channels = self.x, self.channels
        self.conv()
        self.activation()
        self.add("Relu", self.add(self.rng.choice(["Add", "Sum"]), self.conv(channels), skip))

    def own_residual(self):
        self.add("Add", self.x, self.conv(self.channels, 3))

    def separable(self):
        self.conv(self.channels, 3, int(self.rng.integers(1, 3)), self.channels)
        self.activation()
        self.conv(kernel=1)

    def dense(self):
        for _ in range(2):
            before, channels = self.x, self.channels
            self.add("BatchNormalization", self.x, *self.numbers((3, channels)), self.numbers(channels, 0.5, 2))
            self.add("Relu", self.add("Add", self.add("Mul", self.x, self.per_channel()), self.per_channel()))
            self.add("Concat", before, self.conv(), axis=1)
            self.channels += channels

    def excite(self):
        before, channels = self.x, self.channels
        if self.rng.random() < 0.5:
            self.add("ReduceMean", self.x, axes=list(range(2, 2 + self.rank)))
        else:
            self.add(self.rng.choice(["GlobalAveragePool", "GlobalMaxPool"]), self.x)
        self.add(self.rng.choice(["Mul", "Add"]), self.conv(channels, 1), before)

    def pool(self):
        sizes = {"kernel_shape": [3] * self.rank, "strides": [2] * self.rank, "pads": [1] * 2 * self.rank}
        self.add(self.rng.choice(["MaxPool", "AveragePool"]), self.x, **sizes)

    def split_and_join(self):
        self.conv(16)
        self.nodes.append(node("Split", [self.x], parts := [f"{self.x}.{i}" for i in range(2)], axis=1))
        self.x, self.channels = parts[1], 8
        self.add("Concat", *parts, self.conv(8), axis=1)
        self.channels = 24

    def grow(self):
        w = self.numbers((self.channels, 9, *[4] * self.rank)) * self.dtype(2.0 ** -(2 + self.rank))
        self.add("ConvTranspose", self.x, w, self.numbers(9), strides=[2] * self.rank, pads=[1] * 2 * self.rank)
        self.channels = 9

    def resize(self):
        self.add("Resize", self.x, "", np.float32([1, 1, *[1.5] * self.rank]), mode="linear")

    def leave_layout(self):
        self.outputs.append(self.x)
        self.add("Softmax", self.x, axis=-1)

    def proto(self):
        outputs = dict.fromkeys([*self.outputs, self.x], self.input.dtype)
        made = model(self.nodes, {"x": self.input}, outputs, self.constants, opset=17)
        made.ir_version = 8
        return made


def random_network(seed, dtype=np.float32):
    net = Network(seed, [2, 2, 1, 2, 3][seed % 5], dtype)
    net.conv()
    blocks = [
        net.activation,
        net.residual,
        net.own_residual,
        net.separable,
        net.dense,
        net.excite,
        net.pool,
        net.leave_layout,
        net.split_and_join,
        net.grow,
        net.resize,
    ]
    for block in net.rng.choice(blocks, 6):
        block()
    return net


def run_on_any_threads(net):
    results = run(net.proto(), [net.input], passes="on", threads=1)
    for threads in (2, 7):
        assert_exact(run(net.proto(), [net.input], passes="on", threads=threads), results)
    return results


@pytest.mark.parametrize("seed", range(40))
def test_float_networks(seed):
    net = random_network(seed)
    for got, wanted in zip(run_on_any_threads(net), run_onnxruntime(net.proto(), [net.input]), strict=True):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=2e-5 * np.abs(wanted).max(), strict=True)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 2**-7), (bfloat16, 2**-4)])
@pytest.mark.parametrize("seed", range(8))
def test_narrow_networks(seed, dtype, tolerance):
    """Within 16 roundings of the largest value, against the same numbers in float."""
    wide = random_network(seed)
    results = run_on_any_threads(random_network(seed, dtype))
    for got, wanted in zip(results, run_onnxruntime(wide.proto(), [wide.input]), strict=True):
        assert got.dtype == dtype
        np.testing.assert_allclose(got.astype(np.float32), wanted, rtol=0, atol=tolerance * np.abs(wanted).max())


class QuantizedNetwork(Network):
    """Scales are powers of two, so that float and integer arithmetic are both exact."""

    def requantize(self, code):
        parameters = np.float32(2.0 ** self.rng.integers(-5, -3)), code(np.iinfo(code).min + self.rng.integers(150))
        return self.add("DequantizeLinear", self.add("QuantizeLinear", self.x, *parameters), *parameters)

    def quantized_conv(self, channels, kernel, group=1):
        w = self.rng.integers(-128, 128, (channels, self.channels // group, *[kernel] * self.rank), np.int8)
        x, scales = self.x, np.float32(2.0) ** self.rng.integers(-11, -8, channels).astype(np.float32)
        bias = self.add("DequantizeLinear", self.rng.integers(-999, 999, channels, np.int32), scales, axis=0)
        weights = self.add("DequantizeLinear", w, scales, np.zeros(channels, np.int8), axis=0)
        self.channels = channels
        self.add("Conv", x, weights, bias, pads=[kernel // 2] * 2 * self.rank, group=group)
        if self.rng.random() < 0.5:
            self.add("Relu", self.x)


def quantized_network(seed, code):
    net = QuantizedNetwork(seed, 1 + seed % 2)
    net.requantize(code)
    for channels in net.rng.integers(5, 40, 2).tolist():
        net.quantized_conv(channels, 3)
        skip = net.requantize(code)
        for kernel, group in [(3, channels), (1, 1)]:
            net.quantized_conv(channels, kernel, group)
            net.requantize(code)
        net.add("Add", *net.rng.permutation([net.x, skip]))
        if seed % 4 < 2:
            net.add("Relu", net.x)
        net.requantize(code)
        net.pool()
        net.nodes[-1].op_type = "MaxPool"
        net.requantize(code)
    return net


@pytest.mark.parametrize("code", [np.uint8, np.int8])
@pytest.mark.parametrize("seed", range(8))
def test_quantized_networks(seed, code):
    net = quantized_network(seed, code)
    assert_exact(run_on_any_threads(net), run_onnxruntime(net.proto(), [net.input]))


def operators_that_run(net, folder):
    """How many nodes of each operator a session's profile lists."""
    onnx.save(net.proto(), folder / "model.onnx")
    profile = tyke("bench", folder / "model.onnx", "--runs", 1, "--profile").stdout.split("slowest")[0]
    return {op: int(count) for count, op in re.findall(r"^ +[\d.]+ +[\d.]+ +(\d+) +(\S+)$", profile, re.MULTILINE)}


def test_a_network_stays_in_the_layout(tmp_path):
    net = Network(0, 2)
    for block in (net.conv, net.residual, net.dense, net.pool, net.conv):
        block()
    operators = operators_that_run(net, tmp_path)
    assert operators["Transpose"] == 2
    assert operators["tyke.ChannelsLastConv"] == 6
    assert not operators.keys() & {"Concat", "BatchNormalization", "Add", "Relu"}


def test_a_decoder_stays_in_the_layout(tmp_path):
    net = Network(0, 2)
    for block in (net.conv, net.split_and_join, net.grow, net.resize, net.conv):
        block()
    assert operators_that_run(net, tmp_path)["Transpose"] == 2


def test_a_quantized_network_runs_on_integers(tmp_path):
    operators = operators_that_run(quantized_network(1, np.uint8), tmp_path)
    assert operators["tyke.ChannelsLastQLinearConv"] == 6
    assert not operators.keys() & {"Conv", "tyke.FusedConv", "Add", "Relu", "tyke.ChannelsLastPool"}
    assert (operators["QuantizeLinear"], operators["DequantizeLinear"]) == (1, 1)
