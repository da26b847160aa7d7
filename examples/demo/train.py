"""Trains digits.onnx, the demo's network: `tools/dev exec python examples/demo/train.py`.

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (1998),
from the UCI Machine Learning Repository.
"""

from pathlib import Path

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.datasets import load_digits

from zoo.builder import Builder

Array = np.ndarray
EPOCHS, BATCH, HELD_OUT = 30, 32, 297


def windows(x: Array) -> Array:
    """The 3x3 neighbourhood of each pixel, as [image, channel, row, column, 3, 3]."""
    return sliding_window_view(np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))


def convolve(x: Array, weight: Array) -> Array:
    return np.einsum("nchwij,ocij->nohw", windows(x), weight, optimize=True)


def pool(x: Array) -> Array:
    return sliding_window_view(x, (2, 2), (2, 3))[:, :, ::2, ::2].max(axis=(4, 5))


def unpool(x: Array) -> Array:
    return x.repeat(2, 2).repeat(2, 3)


def forward(weights: list[Array], x: Array) -> tuple[Array, list[Array]]:
    """The probabilities; and the input, followed by each layer's result before and after pooling."""
    trace = [x]
    for weight, bias in (weights[0:2], weights[2:4]):
        active = np.maximum(convolve(trace[-1], weight) + bias[:, None, None], 0)
        trace += [active, pool(active)]
    scores = trace[-1].reshape(len(x), -1) @ weights[4].T + weights[5]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True), trace


def gradients(weights: list[Array], x: Array, labels: Array) -> list[Array]:
    """Of the mean cross-entropy, in the order of the weights."""
    probabilities, trace = forward(weights, x)
    error = (probabilities - np.eye(10)[labels]) / len(x)
    found = [error.T @ trace[-1].reshape(len(x), -1), error.sum(axis=0)]
    error = (error @ weights[4]).reshape(trace[-1].shape)
    for layer in (2, 0):
        given, active, pooled = trace[layer : layer + 3]
        error = unpool(error) * (active == unpool(pooled)) * (active > 0)
        found = [np.einsum("nchwij,nohw->ocij", windows(given), error, optimize=True), error.sum((0, 2, 3)), *found]
        error = convolve(error, weights[layer].swapaxes(0, 1)[:, :, ::-1, ::-1])
    return found


def train(images: Array, labels: Array) -> list[Array]:
    rng = np.random.default_rng(0)
    weights = []
    for shape in [(16, 1, 3, 3), (32, 16, 3, 3), (10, 128)]:
        weights += [rng.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape), np.zeros(shape[0])]
    velocities = [np.zeros_like(weight) for weight in weights]
    for epoch in range(EPOCHS):
        for batch in np.array_split(rng.permutation(len(images)), len(images) // BATCH):
            for weight, velocity, gradient in zip(
                weights, velocities, gradients(weights, images[batch], labels[batch]), strict=True
            ):
                velocity[...] = 0.9 * velocity - 0.03 * (1 - epoch / EPOCHS) * (gradient + 1e-3 * weight)
                weight += velocity
    return weights


def to_onnx(weights: list[Array]) -> onnx.ModelProto:
    g = Builder("digits")
    x = g.input("image", [1, 1, 8, 8])
    for weight, bias in (weights[0:2], weights[2:4]):
        x = g("MaxPool", g("Relu", g("Conv", x, weight, bias, pads=[1] * 4)), kernel_shape=[2, 2], strides=[2, 2])
    g.output(g("Softmax", g("Gemm", g("Flatten", x), *weights[4:], transB=1)), "probabilities", [1, 10])
    return g.model


def main() -> None:
    digits = load_digits()
    images, labels = digits.images[:, None] / 16, digits.target
    weights = train(images[:-HELD_OUT], labels[:-HELD_OUT])
    right = forward(weights, images[-HELD_OUT:])[0].argmax(axis=1) == labels[-HELD_OUT:]
    print(f"{right.sum()} of {HELD_OUT} held-out digits are right")
    onnx.save(to_onnx(weights), Path(__file__).with_name("digits.onnx"))


if __name__ == "__main__":
    main()
