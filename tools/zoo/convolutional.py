"""Image networks, with the nodes that PyTorch's exporter gives them."""

import itertools
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from .builder import Builder
from .hub import float_weights

LIGHT_FOLDER = Path(onnx.__file__).parent / "backend" / "test" / "data" / "light"
LIGHT_NETWORKS = sorted(path.stem.removeprefix("light_") for path in LIGHT_FOLDER.glob("*.onnx"))


def _conv(g: Builder, x: str, weight: np.ndarray, *bias: np.ndarray, stride: int = 1, group: int = 1) -> str:
    size = weight.shape[-1]
    return g("Conv", x, weight, *bias, kernel_shape=[size] * 2, pads=[size // 2] * 4, strides=[stride] * 2, group=group)


def _classify(g: Builder, x: str, weight: np.ndarray, bias: np.ndarray) -> onnx.ModelProto:
    features = g("Flatten", g("GlobalAveragePool", x))
    g.output(g("Gemm", features, weight, bias, transB=1), "logits", ["batch", len(bias)])
    return g.model


def _seeded_weight(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Scaled so that activations keep their size through a layer and its Relu."""
    return rng.standard_normal(shape, np.float32) * np.float32(np.sqrt(2 / np.prod(shape[1:])))


def resnet50() -> onnx.ModelProto:
    """timm/resnet50.a1_in1k, with its BatchNormalization nodes."""
    weights, g = float_weights("timm/resnet50.a1_in1k"), Builder("resnet50")

    def conv_norm(x: str, conv: str, norm: str, stride: int = 1) -> str:
        statistics = [weights[f"{norm}.{name}"] for name in ("weight", "bias", "running_mean", "running_var")]
        return g("BatchNormalization", _conv(g, x, weights[f"{conv}.weight"], stride=stride), *statistics)

    x = g("Relu", conv_norm(g.input("image", ["batch", 3, 224, 224]), "conv1", "bn1", 2))
    x = g("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
    for stage, depth in enumerate([3, 4, 6, 3], 1):
        for block in range(depth):
            at, stride = f"layer{stage}.{block}", 2 if block == 0 and stage > 1 else 1
            y = g("Relu", conv_norm(x, f"{at}.conv1", f"{at}.bn1"))
            y = g("Relu", conv_norm(y, f"{at}.conv2", f"{at}.bn2", stride))
            y = conv_norm(y, f"{at}.conv3", f"{at}.bn3")
            if block == 0:
                x = conv_norm(x, f"{at}.downsample.0", f"{at}.downsample.1", stride)
            x = g("Relu", g("Add", y, x))
    return _classify(g, x, weights["fc.weight"], weights["fc.bias"])


def mobilenet_v2() -> onnx.ModelProto:
    """Seeded weights, with normalisation folded into the convolutions."""
    rng, g = np.random.default_rng(2), Builder("mobilenet_v2")

    def conv(x: str, inputs: int, outputs: int, size: int = 1, stride: int = 1, group: int = 1) -> str:
        weight = _seeded_weight(rng, outputs, inputs // group, size, size)
        return _conv(g, x, weight, rng.normal(0, 0.1, outputs), stride=stride, group=group)

    def relu6(x: str) -> str:
        return g("Clip", x, 0.0, 6.0)

    x, channels = relu6(conv(g.input("image", ["batch", 3, 224, 224]), 3, 32, 3, 2)), 32
    stages = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for outputs, depth, stride in stages:
        for block in range(depth):
            hidden = channels if outputs == 16 else 6 * channels
            y = x if hidden == channels else relu6(conv(x, channels, hidden))
            y = conv(relu6(conv(y, hidden, hidden, 3, 1 if block else stride, hidden)), hidden, outputs)
            x, channels = g("Add", x, y) if block else y, outputs
    return _classify(g, relu6(conv(x, channels, 1280)), _seeded_weight(rng, 1000, 1280), rng.normal(0, 0.1, 1000))


def light(name: str) -> onnx.ModelProto:
    """A network of onnx's test data. Its weights are one repeated number there, and seeded random ones here."""
    model, rng = onnx.load(LIGHT_FOLDER / f"light_{name}.onnx"), np.random.default_rng(1)
    graph = model.graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        constants[node.output[0]] = np.empty(constants.pop(node.input[0]), np.float32)
        graph.node.remove(node)

    uses = {value: (node, position) for node in graph.node for position, value in enumerate(node.input)}

    def role(value: str) -> tuple[str, int]:
        node, position = uses[value]
        return role(node.output[0]) if node.op_type in ("Unsqueeze", "Reshape") else (node.op_type, position)

    def seeded(value: str, shape: tuple[int, ...]) -> np.ndarray:
        match role(value):
            case ("Conv" | "Gemm", 1):
                return _seeded_weight(rng, *itertools.dropwhile(lambda size: size == 1, shape)).reshape(shape)
            case ("BatchNormalization", 1 | 4) | ("Mul", _):
                return rng.uniform(0.6, 1.1, shape).astype(np.float32)
        return rng.normal(0, 0.1, shape).astype(np.float32)

    fed = [each for each in graph.input if each.name in uses and each.name not in constants]
    del graph.input[:], graph.initializer[:]
    graph.input.extend(fed)
    for value, array in constants.items():
        if value in uses:
            filled = seeded(value, array.shape) if array.dtype == np.float32 else array
            graph.initializer.append(numpy_helper.from_array(filled, value))
    if graph.node[-1].op_type == "Softmax":  # It can saturate, and then hides every fault.
        graph.output.append(graph.output[0])
        graph.output[1].name = graph.node[-1].input[0]
    model.ir_version = max(model.ir_version, 4)  # Earlier ones list every weight as an input.
    return model
