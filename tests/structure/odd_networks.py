"""Small networks whose sizes suit no vector or tile."""

import numpy as np
import onnx
from onnx import numpy_helper

from zoo.builder import Builder
from zoo.variants import statically_quantized


def odd_convolutions(seed):
    """A model of one input and one output, and the input."""
    rng, g = np.random.default_rng(seed), Builder("odd")
    shape = [1, int(rng.choice([1, 3, 5])), 13, 11]

    def conv(x, inputs, outputs, group=1, **attributes):
        kernel = attributes.pop("kernel", rng.integers(1, 4, 2).tolist())
        weights = rng.normal(0, (inputs / group * np.prod(kernel)) ** -0.5, (outputs, inputs // group, *kernel))
        return g("Conv", x, weights, rng.normal(0, 0.3, outputs), group=group, **attributes)

    channels = int(rng.choice([6, 10, 18, 34]))
    x = g("Relu", conv(g.input("x", shape), shape[1], channels, pads=[1, 0, 2, 1]))
    y = conv(x, channels, channels, channels, kernel=[3, 3], pads=[2] * 4, dilations=[2, 2])
    x = g("Add", x, conv(g("Sigmoid", y), channels, channels, kernel=[1, 1]))
    x = g("MaxPool", conv(x, channels, 14, 2, strides=[2, 1]), kernel_shape=[2, 2], pads=[0, 1, 1, 0])
    x = g("Concat", x, g("AveragePool", x, kernel_shape=[3, 3], pads=[1] * 4), axis=1)
    x = g("Flatten", g("GlobalAveragePool", conv(x, 28, 7, strides=[1, 2])))
    g.output(g("Gemm", x, rng.normal(0, 0.4, (7, 21)), rng.normal(0, 0.3, 21)), "y", [1, 21])
    return g.model, [rng.standard_normal(shape, np.float32)]


def output_step(source):
    """The scale of the DequantizeLinear that gives the output."""
    [last] = [each for each in source.graph.node if source.graph.output[0].name in each.output]
    return float(next(numpy_helper.to_array(each) for each in source.graph.initializer if each.name == last.input[1]))


def quantized(source, inputs, folder, signed=True):
    """By ONNX Runtime's quantiser, with the step of its output."""
    onnx.save(source, folder / "float.onnx")
    result = statically_quantized(folder / "float.onnx", [{"x": inputs[0]}], "QDQ", signed)
    return result, output_step(result)
