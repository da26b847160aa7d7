"""Networks with the architectures of MLPerf Tiny's four, and a small float CNN, all with seeded weights."""

import numpy as np
import onnx

from .builder import Builder


class _Layers:
    def __init__(self, name: str, shape: list[int]) -> None:
        self.g, self.rng = Builder(name), np.random.default_rng(20)
        self.x, self.channels = self.g.input("x", shape), shape[1]

    def weights(self, *shape: int, fan_in: int) -> list[np.ndarray]:
        """With a bias. Their spread keeps activations of one size from layer to layer."""
        return [self.rng.normal(0, np.sqrt(2 / fan_in), shape), self.rng.normal(0, 0.1, shape[0])]

    def conv(self, x: str, outputs: int, kernel: tuple[int, int], stride: int = 1, group: int = 1) -> str:
        inputs, self.channels = self.channels // group, outputs
        weights = self.weights(outputs, inputs, *kernel, fan_in=inputs * kernel[0] * kernel[1])
        return self.g("Conv", x, *weights, strides=[stride] * 2, group=group, auto_pad="SAME_UPPER")

    def separable(self, x: str, outputs: int, stride: int = 1) -> str:
        x = self.g("Relu", self.conv(x, self.channels, (3, 3), stride, self.channels))
        return self.g("Relu", self.conv(x, outputs, (1, 1)))

    def dense(self, x: str, outputs: int) -> str:
        inputs, self.channels = self.channels, outputs
        return self.g("Gemm", x, *self.weights(outputs, inputs, fan_in=inputs), transB=1)

    def classify(self, x: str, classes: int) -> onnx.ModelProto:
        logits = self.dense(self.g("Flatten", self.g("GlobalAveragePool", x)), classes)
        self.g.output(self.g("Softmax", logits), "y", [1, classes])
        return self.g.model


def keyword_spotting() -> onnx.ModelProto:
    """DS-CNN, on 49 frames of 10 coefficients."""
    net = _Layers("keyword_spotting", [1, 1, 49, 10])
    x = net.g("Relu", net.conv(net.x, 64, (10, 4), 2))
    for _ in range(4):
        x = net.separable(x, 64)
    return net.classify(x, 12)


def visual_wake_words() -> onnx.ModelProto:
    """MobileNetV1 at a quarter of its width."""
    net = _Layers("visual_wake_words", [1, 3, 96, 96])
    x = net.g("Relu", net.conv(net.x, 8, (3, 3), 2))
    for outputs, stride in [(16, 1), (32, 2), (32, 1), (64, 2), (64, 1), (128, 2), *[(128, 1)] * 5, (256, 2), (256, 1)]:
        x = net.separable(x, outputs, stride)
    return net.classify(x, 2)


def image_classification() -> onnx.ModelProto:
    """ResNet-8."""
    net = _Layers("image_classification", [1, 3, 32, 32])
    x = net.g("Relu", net.conv(net.x, 16, (3, 3)))
    for outputs, stride in [(16, 1), (32, 2), (64, 2)]:
        inputs = net.channels
        shortcut = net.conv(x, outputs, (1, 1), stride) if stride > 1 else x
        net.channels = inputs
        y = net.conv(net.g("Relu", net.conv(x, outputs, (3, 3), stride)), outputs, (3, 3))
        x = net.g("Relu", net.g("Add", y, shortcut))
    return net.classify(x, 10)


def anomaly_detection() -> onnx.ModelProto:
    """A dense autoencoder."""
    net = _Layers("anomaly_detection", [1, 640])
    x = net.x
    for outputs in [128] * 4 + [8] + [128] * 4:
        x = net.g("Relu", net.dense(x, outputs))
    net.g.output(net.dense(x, 640), "y", [1, 640])
    return net.g.model


def small_cnn() -> onnx.ModelProto:
    """Two convolutions with pools and two dense layers, as for MNIST."""
    net = _Layers("small_cnn", [1, 1, 28, 28])
    x = net.x
    for outputs in (8, 16):
        x = net.g("MaxPool", net.g("Relu", net.conv(x, outputs, (3, 3))), kernel_shape=[2, 2], strides=[2, 2])
    net.channels = 16 * 7 * 7
    x = net.dense(net.g("Relu", net.dense(net.g("Flatten", x), 32)), 10)
    net.g.output(net.g("Softmax", x), "y", [1, 10])
    return net.g.model


SHAPES = {
    keyword_spotting: (1, 1, 49, 10),
    visual_wake_words: (1, 3, 96, 96),
    image_classification: (1, 3, 32, 32),
    anomaly_detection: (1, 640),
    small_cnn: (1, 1, 28, 28),
}
