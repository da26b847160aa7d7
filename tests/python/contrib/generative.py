"""The operators of published generative models."""

import numpy as np
from onnx import TensorProto

from .calls import Call, maker


@maker("MatMulBnb4")
def mat_mul_bnb4(draw):
    k, n, block = draw.pick(16, 34, 128), draw.pick(1, 5, 70), draw.pick(16, 64, 256)
    inputs = [draw.floats(*draw.extents(draw.between(1, 2), 9), k), draw.codes(np.uint8, k * n // 2)]
    inputs += [draw.floats(-(-k * n // block))]
    return Call(inputs, K=k, N=n, block_size=block, quant_type=draw.flag())


@maker("GatherPacked")
def gather_packed(draw):
    """By GGML's number, each format's elements and bytes in a block. Bytes below 64 make no infinite scale."""
    formats = {2: (32, 18), 6: (32, 22), 8: (32, 34), 13: (256, 176), 14: (256, 210), 16: (256, 66), 17: (256, 74)}
    formats |= {18: (256, 98), 20: (32, 18), 22: (256, 82), 23: (256, 136)}
    number, blocks = draw.pick(*formats), draw.between(1, 3)
    elements, size = formats[number]
    table = draw.codes(np.uint8, 5, blocks * size) & 0xBF
    indices = draw.integers(draw.pick(np.int32, np.int64), -1, 5, *draw.extents(2))
    return Call([table, indices], K=blocks * elements, packed_type=number, output_dtype=TensorProto.FLOAT)


def router_scores(draw, tokens, experts):
    """Without ties, whose order is open."""
    return np.float32([draw.rng.permutation(experts) for _ in range(tokens)]) / 4


def expert_attributes(draw, experts):
    attributes = {"k": draw.between(1, experts), "normalize_routing_weights": draw.flag()}
    attributes["activation_type"] = draw.pick("relu", "gelu", "silu", "identity", "swiglu", "swiglu")
    if attributes["activation_type"] == "swiglu":
        attributes |= {"swiglu_fusion": 1, "swiglu_limit": draw.maybe(0.75)}
        attributes |= {"activation_alpha": draw.maybe(1.702), "activation_beta": draw.maybe(1.0)}
    return attributes


@maker("MoE")
def moe(draw):
    tokens, experts, hidden, inner = draw.pick(1, 6, 20), draw.between(2, 5), draw.pick(8, 19), draw.pick(6, 40)
    attributes = expert_attributes(draw, experts)
    first = inner * (2 if "swiglu_fusion" in attributes else 1)
    inputs = [draw.floats(*draw.pick([], [1]), tokens, hidden), router_scores(draw, tokens, experts)]
    for width, depth in ((first, hidden), (hidden, inner)):
        inputs += [draw.floats(experts, width, depth) / 2, draw.maybe(draw.floats(experts, width))]
    return Call(inputs, atol=1e-4, **attributes)


@maker("QMoE")
def quantized_moe(draw):
    tokens, experts, hidden, inner = draw.pick(1, 6, 20), draw.between(2, 5), draw.pick(32, 64), draw.pick(32, 96)
    attributes, bits, block = expert_attributes(draw, experts), draw.pick(2, 4, 8), draw.pick(None, 16, 32)
    first, with_zeros = inner * (2 if "swiglu_fusion" in attributes else 1), draw.flag()
    inputs, zeros = [draw.floats(tokens, hidden), router_scores(draw, tokens, experts)], []
    for width, depth in ((first, hidden), (hidden, inner)):
        shape = [experts, width, depth // block] if block else [experts, width]
        inputs += [draw.codes(np.uint8, experts, width, depth * bits // 8)]
        inputs += [draw.integers(np.float32, 1, 8, *shape) / 2 ** (bits + 4), draw.maybe(draw.floats(experts, width))]
        zeros += [draw.codes(np.uint8, *shape[:-1], -(-shape[-1] * bits // 8)) if with_zeros else None]
    inputs += [None] * 3 + zeros
    return Call(inputs, atol=1e-4, expert_weight_bits=bits, block_size=block, **attributes)


@maker("MoEGroupRouter")
def group_router(draw):
    groups, size = draw.between(1, 4), draw.between(2, 5)
    kept, experts = draw.between(1, groups), groups * size
    logits = draw.rng.normal(size=(*draw.extents(draw.between(1, 2)), experts)).astype(np.float32)
    return Call(
        [logits, draw.floats(experts) / 4],
        outputs=draw.pick(1, [None, True, True]) if groups == 1 else 1,
        narrow=(),
        n_group=groups,
        topk_group=kept,
        top_k=draw.between(1, kept * size),
        group_topk=draw.maybe(1),
        router_sentinel=draw.maybe(-500.0),
    )


def offsets(draw, sequences):
    return np.int32([0, *np.cumsum(draw.extents(sequences, 6))])


@maker("CausalConvWithState", "VarlenCausalConvWithState")
def causal_conv(draw):
    (batch, kernel, dilation), channels = draw.extents(3, 4), draw.pick(3, 19)
    weight, bias = draw.floats(channels, 1, kernel), draw.maybe(draw.floats(channels))
    state = draw.floats(batch, channels, (kernel - 1) * dilation)
    attributes = {"outputs": 2, "activation": draw.pick(None, "silu", "swish"), "dilation": dilation}
    if draw.op == "VarlenCausalConvWithState":
        starts = offsets(draw, batch)
        return Call([draw.floats(starts[-1], channels), weight, starts, bias, state], **attributes)
    x, last = draw.floats(batch, channels, draw.pick(1, 5, 20)), draw.flag()
    if last:
        x, state = x.swapaxes(1, 2), state.swapaxes(1, 2)
    return Call([x, weight, bias, draw.maybe(state)], channels_last=last, **attributes)


@maker("LinearAttention")
def linear_attention(draw):
    (batch, tokens), key_size, value_size = draw.extents(2), draw.pick(4, 16), draw.pick(3, 19)
    heads, key_heads, states = draw.pick((2, 2, 2), (4, 2, 2), (2, 2, 4), (4, 2, 4))
    rule = draw.pick("linear", "gated", "delta", "gated_delta")
    inputs = [
        draw.floats(batch, tokens, width) / 2 for width in (heads * key_size, key_heads * key_size, states * value_size)
    ]
    inputs += [draw.maybe(draw.floats(batch, states, key_size, value_size))]
    inputs += [-abs(draw.floats(batch, tokens, states * draw.pick(1, key_size))) if "gated" in rule else None]
    inputs += [abs(draw.floats(batch, tokens, draw.pick(1, states))) if "delta" in rule else None]
    return Call(inputs, outputs=2, q_num_heads=heads, kv_num_heads=states, update_rule=rule, scale=draw.maybe(0.5))


@maker("GatedDeltaNet")
def gated_delta_net(draw):
    sequences, key_size, value_size = draw.between(1, 3), draw.pick(4, 16), draw.pick(3, 19)
    (key_heads, heads), starts = draw.pick((2, 2), (2, 4)), draw.maybe(offsets(draw, sequences))
    tokens = [sequences, draw.between(1, 5)] if starts is None else [starts[-1]]
    rule, gate = draw.pick("linear", "gated", "delta", "gated_delta"), draw.pick("none", "qwen")
    gate = gate if "gated" in rule else "none"
    inputs = [draw.floats(*tokens, key_heads, key_size) / 2 for _ in range(2)] + [
        draw.floats(*tokens, heads, value_size)
    ]
    inputs += [starts, -abs(draw.floats(*tokens, heads)) if "gated" in rule else None]
    inputs += [abs(draw.floats(*tokens, heads)) if "delta" in rule else None]
    inputs += [draw.floats(sequences, heads, value_size, key_size)]
    inputs += [draw.floats(heads) if gate != "none" else None for _ in range(2)]
    return Call(
        inputs,
        outputs=2,
        narrow=range(3),
        update_rule=rule,
        gate_activation=gate,
        beta_activation=draw.maybe("sigmoid") if "delta" in rule else None,
        qk_l2_norm=draw.flag(),
        scale=draw.maybe(0.5),
    )


@maker("LinearAttentionGate")
def linear_attention_gate(draw):
    shape, both = [*draw.extents(2), draw.pick(3, 19)], draw.flag()
    inputs = [
        draw.floats(*shape) * 8,
        draw.floats(shape[-1]),
        draw.floats(shape[-1]),
        draw.floats(*shape) if both else None,
    ]
    return Call(inputs, outputs=1 + both, narrow=[0, 3])


@maker("GatedAdd")
def gated_add(draw):
    rows, width = draw.extents(draw.between(1, 2)), draw.pick(1, 7, 70)
    return Call([draw.floats(*rows, width), draw.floats(*rows, width), draw.floats(*rows, 1)])


@maker("ScaledSiLU")
def scaled_silu(draw):
    return Call([draw.floats(*draw.extents(3, 9)) * 4, draw.maybe(draw.floats())], alpha=draw.maybe(0.5))
