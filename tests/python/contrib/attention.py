"""Softmax attention and rotary embeddings. operators/test_contrib_attention.py has the steps of a cache."""

import numpy as np

from .calls import Call, maker


def padding_mask(draw, batch, queries, keys):
    """One of its forms, or none. The first key is never hidden."""
    lengths = draw.integers(np.int32, 1, keys, batch)
    return draw.pick(
        None,
        lengths,
        np.concatenate([lengths, np.zeros(batch, np.int32)]),
        *(draw.integers(np.int32, 0, 1, batch, *rows, keys) | (np.arange(keys) == 0) for rows in ([], [queries])),
    )


def softmax_attributes(draw):
    return {"unidirectional": draw.flag(), "scale": draw.maybe(0.3), "mask_filter_value": draw.maybe(-50.0)}


@maker("Attention")
def attention(draw):
    (batch, tokens, heads), size, width, past = draw.extents(3, 4), draw.pick(4, 16), draw.pick(8, 21), draw.pick(0, 3)
    sizes = [heads * size, heads * size, heads * (size if past else draw.pick(size, 3))]
    inputs = [draw.floats(batch, tokens, width), draw.floats(width, sum(sizes)) / 2, draw.floats(sum(sizes))]
    inputs += [padding_mask(draw, batch, tokens, tokens + past)]
    if past:
        inputs += [draw.floats(2, batch, heads, past, size)]
    else:
        inputs += [None, draw.maybe(draw.floats(draw.pick(1, batch), draw.pick(1, heads), tokens, tokens))]
    attributes = softmax_attributes(draw) | {"rotary_embedding_dim": draw.maybe(32)}
    attributes["qkv_hidden_sizes"] = sizes if sizes[2] != sizes[0] else draw.maybe(sizes)
    return Call(inputs, outputs=2 if past else 1, num_heads=heads, **attributes)


@maker("MultiHeadAttention")
def multi_head_attention(draw):
    (batch, tokens, heads), size, past = draw.extents(3, 4), draw.pick(4, 16), draw.pick(0, 3)
    attributes = softmax_attributes(draw)
    fresh = tokens if past or attributes["unidirectional"] else draw.between(1, 9)
    keys = fresh + past
    mask = padding_mask(draw, batch, tokens, keys)
    if mask is not None and mask.shape == (2 * batch,):  # here the lengths are followed by two lists of offsets
        mask = np.int32([*mask[:batch], *np.arange(batch + 1) * tokens, *np.arange(batch + 1) * keys])
    inputs = [draw.floats(batch, length, heads * size) for length in (tokens, fresh, fresh)]
    inputs += [draw.maybe(draw.floats(3 * heads * size)), mask]
    inputs += [draw.maybe(draw.floats(draw.pick(1, batch), draw.pick(1, heads), tokens, keys))]
    if past:
        inputs += [draw.floats(batch, heads, past, size) for _ in range(2)]
    return Call(inputs, outputs=3 if past else 1, num_heads=heads, **attributes)


@maker("GroupQueryAttention")
def group_query_attention(draw):
    (tokens, key_heads, repeats), size, past = draw.extents(3, 3), draw.pick(16, 32), draw.pick(0, 5)
    batch, heads, keys = 1 if past and tokens > 1 else 2, key_heads * repeats, past + tokens
    fresh = [draw.floats(batch, tokens, count * size) for count in (heads, key_heads, key_heads)]
    inputs = draw.pick(fresh, [np.concatenate(fresh, -1), None, None])
    inputs += [draw.floats(batch, key_heads, past, size) if past else None for _ in range(2)]
    inputs += [np.full(batch, keys - 1, np.int32), np.array(keys, np.int32)]
    rotary, stage = draw.flag(), draw.pick(None, 1, 2)
    inputs += [draw.floats(20, size // 2) if rotary else None for _ in range(2)]
    inputs += [None, draw.maybe(draw.floats(batch, 1, tokens, keys)), draw.maybe(draw.floats(heads))]
    return Call(
        inputs,
        outputs=4 if stage else 3,
        num_heads=heads,
        kv_num_heads=key_heads,
        do_rotary=rotary,
        rotary_interleaved=draw.flag(),
        local_window_size=draw.pick(None, -1, 0, 2),
        softcap=draw.maybe(0.75),
        scale=draw.maybe(0.3),
        smooth_softmax=draw.maybe(1),
        qk_output=stage,
        qk_norm_epsilon=draw.maybe(1e-3),
    )


def rotated_input(draw, batch, tokens, heads, size):
    return draw.pick(draw.floats(batch, tokens, heads * size), draw.floats(batch, heads, tokens, size))


@maker("RotaryEmbedding")
def rotary_embedding(draw):
    (batch, tokens, heads), width = draw.extents(3, 4), draw.maybe(8)
    positions = draw.pick(draw.integers(np.int64, 0, 8, batch, tokens), np.array([3]))
    pairs = draw.pick(4, 8) if width else 8
    inputs = [rotated_input(draw, batch, tokens, heads, 16), positions, draw.floats(9, pairs), draw.floats(9, pairs)]
    attributes = {"interleaved": draw.flag(), "scale": draw.maybe(0.5), "is_packed_batching": draw.flag()}
    return Call(inputs, num_heads=heads if width else draw.maybe(heads), rotary_embedding_dim=width, **attributes)


@maker("MRotaryEmbedding")
def m_rotary_embedding(draw):
    (batch, tokens, heads), width = draw.extents(3, 4), draw.maybe(12)
    pairs = (width or 16) // 2
    inputs = [rotated_input(draw, batch, tokens, heads, 16), draw.integers(np.int64, 0, 8, 3, batch, tokens)]
    height, across = draw.extents(2, 2)
    return Call(
        [*inputs, draw.floats(9, pairs), draw.floats(9, pairs)],
        num_heads=heads,
        rotary_embedding_dim=width,
        mrope_section=[pairs - height - across, height, across],
        mrope_layout=draw.flag(),
        interleaved=draw.flag(),
        scale=draw.maybe(0.5),
    )
