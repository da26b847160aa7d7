"""Transformers with attention and Gelu spelt out, as PyTorch's exporter writes them at opset 17."""

import math

import onnx
from onnx import TensorProto

from .builder import Builder
from .hub import float_weights

LAYERS, HEADS, WIDTH = 12, 12, 768
HEAD_WIDTH = WIDTH // HEADS


def _heads(g: Builder, x: str, order: tuple[int, ...] = (0, 2, 1, 3)) -> str:
    return g("Transpose", g("Reshape", x, [0, 0, HEADS, HEAD_WIDTH]), perm=order)


def _attend(g: Builder, query: str, transposed_key: str, value: str) -> str:
    scores = g("Div", g("MatMul", query, transposed_key), math.sqrt(HEAD_WIDTH))
    mixed = g("MatMul", g("Softmax", scores, axis=-1), value)
    return g("Reshape", g("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, WIDTH])


def vit_base() -> onnx.ModelProto:
    """google/vit-base-patch16-224, on one image."""
    weights, g = float_weights("google/vit-base-patch16-224"), Builder("vit_base")

    def linear(x: str, name: str) -> str:
        return g("Add", weights[f"{name}.bias"], g("MatMul", x, weights[f"{name}.weight"].T))

    def norm(x: str, name: str) -> str:
        return g("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=1e-12)

    projection = [weights[f"vit.embeddings.patch_embeddings.projection.{name}"] for name in ("weight", "bias")]
    x = g("Conv", g.input("image", [1, 3, 224, 224]), *projection, kernel_shape=[16, 16], strides=[16, 16])
    x = g("Transpose", g("Reshape", x, [0, 0, -1]), perm=[0, 2, 1])
    x = g("Concat", weights["vit.embeddings.cls_token"], x, axis=1)
    x = g("Add", x, weights["vit.embeddings.position_embeddings"])
    for layer in range(LAYERS):
        at = f"vit.encoder.layer.{layer}"
        y = norm(x, f"{at}.layernorm_before")
        query, key, value = (linear(y, f"{at}.attention.attention.{name}") for name in ("query", "key", "value"))
        y = _attend(g, _heads(g, query), _heads(g, key, (0, 2, 3, 1)), _heads(g, value))
        x = g("Add", linear(y, f"{at}.attention.output.dense"), x)
        y = linear(norm(x, f"{at}.layernorm_after"), f"{at}.intermediate.dense")
        y = g("Mul", g("Mul", y, g("Add", g("Erf", g("Div", y, math.sqrt(2))), 1.0)), 0.5)
        x = g("Add", linear(y, f"{at}.output.dense"), x)
    first = g("Gather", norm(x, "vit.layernorm"), 0, axis=1)
    g.output(g("Gemm", first, weights["classifier.weight"], weights["classifier.bias"], transB=1), "logits", [1, 1000])
    return g.model


def gpt2_step() -> onnx.ModelProto:
    """openai-community/gpt2 on one new token, with the keys and values of those before it."""
    weights, g = float_weights("openai-community/gpt2"), Builder("gpt2_step")

    def linear(x: str, name: str) -> str:
        weight = weights[f"{name}.weight"]
        y = g("Gemm", g("Reshape", x, [-1, weight.shape[0]]), weight, weights[f"{name}.bias"])
        return g("Reshape", y, [-1, 1, weight.shape[1]])

    def norm(x: str, name: str) -> str:
        return g("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def cached(x: str, name: str) -> str:
        past = g.input(f"past.{name}", ["batch", HEADS, "past", HEAD_WIDTH])
        joined = g("Concat", past, _heads(g, x), axis=2)
        return g.output(joined, f"present.{name}", ["batch", HEADS, "total", HEAD_WIDTH])

    token, position = (g.input(name, ["batch", 1], TensorProto.INT64) for name in ("input_ids", "position_ids"))
    x = g("Add", g("Gather", weights["wte.weight"], token), g("Gather", weights["wpe.weight"], position))
    for layer in range(LAYERS):
        at = f"h.{layer}"
        y = linear(norm(x, f"{at}.ln_1"), f"{at}.attn.c_attn")
        query, key, value = g.several(3, "Split", y, [WIDTH] * 3, axis=2)
        key, value = cached(key, f"{layer}.key"), cached(value, f"{layer}.value")
        y = _attend(g, _heads(g, query), g("Transpose", key, perm=[0, 1, 3, 2]), value)
        x = g("Add", linear(y, f"{at}.attn.c_proj"), x)
        y = linear(norm(x, f"{at}.ln_2"), f"{at}.mlp.c_fc")
        inner = g("Mul", g("Add", y, g("Mul", g("Pow", y, 3.0), 0.044715)), math.sqrt(2 / math.pi))
        y = g("Mul", g("Mul", y, 0.5), g("Add", g("Tanh", inner), 1.0))
        x = g("Add", x, linear(y, f"{at}.mlp.c_proj"))
    vocabulary = weights["wte.weight"]
    g.output(g("MatMul", norm(x, "ln_f"), vocabulary.T), "logits", ["batch", 1, len(vocabulary)])
    g.graph.output.insert(0, g.graph.output.pop())
    return g.model
