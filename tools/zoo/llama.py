"""SmolLM2 in the form that ONNX Runtime's model builder publishes, with that runtime's own operators."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper

from .builder import Builder
from .hub import download, float_weights

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
LAYERS, KEY_HEADS, HEAD_WIDTH = 30, 3, 64
CACHES = [f"{layer}.{kind}" for layer in range(LAYERS) for kind in ("key", "value")]
MICROSOFT = "com.microsoft"


def smollm2() -> onnx.ModelProto:
    config = json.loads(download(SMOLLM2, "config.json").read_text())
    weights, g, epsilon = float_weights(SMOLLM2), Builder("smollm2"), config["rms_norm_eps"]
    g.model.opset_import.append(helper.make_opsetid(MICROSOFT, 1))

    def linear(x: str, *names: str) -> str:
        return g("MatMul", x, np.concatenate([weights[f"model.{name}_proj.weight"] for name in names]).T)

    def add_and_norm(x: str, skip: str, name: str) -> tuple[str, str]:
        scale = weights[f"model.{name}.weight"]
        outputs = g.several(4, "SkipSimplifiedLayerNormalization", x, skip, scale, domain=MICROSOFT, epsilon=epsilon)
        g.graph.node[-1].output[1:3] = ["", ""]
        return outputs[0], outputs[3]

    tokens = g.input("input_ids", ["batch", "tokens"], TensorProto.INT64)
    mask = g.input("attention_mask", ["batch", "total"], TensorProto.INT64)
    last = g("Cast", g("Sub", g("ReduceSum", mask, [1]), [1]), to=TensorProto.INT32)
    total = g("Cast", g("Gather", g("Shape", mask), 1), to=TensorProto.INT32)
    rates = float(config["rope_theta"]) ** -(np.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
    angles = np.outer(np.arange(config["max_position_embeddings"]), rates)
    tables = g.constant(np.cos(angles)), g.constant(np.sin(angles))
    heads = {"num_heads": config["num_attention_heads"], "kv_num_heads": KEY_HEADS}

    vocabulary = weights["model.embed_tokens.weight"]
    x = g("Gather", vocabulary, tokens)
    y = g("SimplifiedLayerNormalization", x, weights["model.layers.0.input_layernorm.weight"], epsilon=epsilon)
    for layer in range(LAYERS):
        at, caches = f"layers.{layer}", CACHES[2 * layer : 2 * layer + 2]
        past = [g.input(f"past_key_values.{name}", ["batch", KEY_HEADS, "past", HEAD_WIDTH]) for name in caches]
        arguments = [linear(y, *(f"{at}.self_attn.{name}" for name in "qkv")), "", "", *past, last, total, *tables]
        y, *present = g.several(3, "GroupQueryAttention", *arguments, domain=MICROSOFT, do_rotary=1, **heads)
        for value, name in zip(present, caches, strict=True):
            g.output(value, f"present.{name}", ["batch", KEY_HEADS, "total", HEAD_WIDTH])
        y, x = add_and_norm(x, linear(y, f"{at}.self_attn.o"), f"{at}.post_attention_layernorm")
        gate = linear(y, f"{at}.mlp.gate")
        y = linear(g("Mul", g("Mul", gate, g("Sigmoid", gate)), linear(y, f"{at}.mlp.up")), f"{at}.mlp.down")
        y, x = add_and_norm(x, y, f"layers.{layer + 1}.input_layernorm" if layer + 1 < LAYERS else "norm")
    g.output(g("MatMul", y, vocabulary.T), "logits", ["batch", "tokens", len(vocabulary)])
    g.graph.output.insert(0, g.graph.output.pop())
    return g.model


def step_inputs(tokens: list[int], cache: list[np.ndarray] | None = None) -> dict[str, np.ndarray]:
    """The inputs for new tokens after the last step's cache, or for a prompt."""
    cache = cache or [np.zeros((1, KEY_HEADS, 0, HEAD_WIDTH), np.float32)] * len(CACHES)
    return {
        "input_ids": np.array([tokens], np.int64),
        "attention_mask": np.ones((1, cache[0].shape[2] + len(tokens)), np.int64),
        **{f"past_key_values.{name}": value for name, value in zip(CACHES, cache, strict=True)},
    }


def decoding_inputs(past: int = 127) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    return step_inputs([504], [rng.standard_normal((1, KEY_HEADS, past, HEAD_WIDTH), np.float32) / 2 for _ in CACHES])
