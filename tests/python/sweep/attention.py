"""Attention in its four forms."""

import numpy as np

from sweep import Case, graph, node, sweep, wide


def split_heads(x, heads):
    return x.reshape(*x.shape[:2], heads, x.shape[2] // heads).transpose(0, 2, 1, 3)


def join_heads(x):
    return x.transpose(0, 2, 1, 3).reshape(x.shape[0], x.shape[2], x.shape[1] * x.shape[3])


def softmax(x):
    """Zeros for a row that is masked throughout."""
    peak = x.max(-1, keepdims=True, initial=-np.inf)
    powers = np.exp(x - np.where(peak == -np.inf, 0, peak))
    return powers / np.where(peak == -np.inf, 1, powers.sum(-1, keepdims=True))


def attend(q, k, v, scale=None, softcap=0, bias=0.0, edit=lambda weights: weights):
    """The output and the four stages of the scores, then the magnitude of each, for operands of rank 4."""
    q, k, v = wide(q), *(np.repeat(wide(x), q.shape[1] // x.shape[1], 1) for x in (k, v))
    scale = q.shape[3] ** -0.5 if scale is None else scale
    scaled = scale * q @ k.swapaxes(2, 3)
    capped = softcap * np.tanh(scaled / softcap) if softcap else scaled
    weights = edit(softmax(capped + bias))
    size = abs(scale) * np.abs(q) @ np.abs(k).swapaxes(2, 3) + np.where(np.isfinite(bias), np.abs(bias), 0)
    spread = 2 + size.max(-1, keepdims=True, initial=0)  # an error in a score is a relative error in its weight
    sizes = [size, size, size, spread * weights]
    return weights @ v, [scaled, capped, capped + bias, weights], spread * (np.abs(weights) @ np.abs(v)), sizes


def hide(visible):
    return np.where(visible, 0, -np.inf)


# Batch, query heads, key heads, queries, keys, key size, value size: decoding, partial tiles and empty tensors.
SIZES = [(2, 2, 2, 1, 9, 16, 32), (1, 4, 2, 7, 17, 5, 3), (0, 2, 1, 3, 4, 2, 2), (1, 2, 2, 3, 0, 4, 4)]
# Several blocks of keys, panels of a head, and tasks of queries.
LARGE_SIZES = [(1, 3, 1, 1, 600, 70, 80), (1, 2, 2, 53, 270, 80, 64), (1, 2, 1, 200, 200, 8, 8)]


def operands(make, key_type, value_type, batch, heads, key_heads, queries, keys, key_size, value_size):
    return (
        make(key_type, (batch, heads, queries, key_size), -2, 2),
        make(key_type, (batch, key_heads, keys, key_size), -2, 2),
        make(value_type, (batch, key_heads, keys, value_size)),
    )


@sweep("Attention")
def attention(make, version, T1, T2, U):
    def case(sizes, flat=False, past=None, mask=None, lengths=None, causal=0, mode=None, **attributes):
        scale, softcap = attributes.get("scale"), attributes.get("softcap")
        q, k, v = operands(make, T1, T2, *sizes)
        keys = np.arange(k.shape[2])
        first_query = np.reshape(lengths, (-1, 1, 1, 1)) - q.shape[2] if lengths and past is None else past or 0
        ahead = keys - (first_query + np.arange(q.shape[2])[:, None])
        left, right = (attributes.get(f"{side}_window_size", np.inf) for side in ("left", "right"))
        bias = hide((-left <= ahead) & (ahead <= (0 if causal else right)))
        if mask is not None:
            mask = make(U, mask, 0, 3)
            terms = hide(mask) if U.name == "bool" else wide(mask).astype(float)
            short = len(keys) - mask.shape[-1] if version >= 24 or mask.shape[-1] != 1 else 0
            bias = bias + np.concatenate([terms, np.full((*mask.shape[:-1], short), -np.inf)], -1)
        if lengths is not None:
            bias = bias + hide(keys < np.reshape(lengths, (-1, 1, 1, 1)))
        y, stages, size, stage_sizes = attend(q, k, v, scale, softcap, bias)
        fresh = [q, k[:, :, past:], v[:, :, past:]]
        cached = [None, None] if past is None else [k[:, :, :past], v[:, :, :past]]
        inputs = [*(map(join_heads, fresh) if flat else fresh), mask, *cached] + ([lengths] if lengths else [])
        presents = [None, None] if past is None or mode == 1 else [wide(k), wide(v)]
        shaped = join_heads if flat else np.asarray
        return Case(
            inputs,
            [shaped(y), *presents, None if mode is None else stages[mode]],
            magnitude=[shaped(size), 0, 0, stage_sizes[mode or 0]],
            q_num_heads=q.shape[1] if flat else None,
            kv_num_heads=k.shape[1] if flat else None,
            is_causal=causal,
            qk_matmul_output_mode=mode,
            **attributes,
        )

    for i, sizes in enumerate(
        SIZES + (LARGE_SIZES if make.thorough and (T1.name != "float" or U.name in ("float", "bool")) else [])
    ):
        yield case(sizes, flat=i % 2 == 0)
        if sizes[4] >= sizes[3]:
            yield case(sizes, flat=i % 2 == 1, past=sizes[4] - sizes[3], causal=1, mask=sizes[3:5])
    sizes = (2, 4, 2, 5, 19, 8, 6)
    for mode, mask in enumerate([(5, 19), (2, 1, 1, 19), (4, 5, 11), (2, 4, 5, 19)]):
        yield case(sizes, past=3 * mode, mask=mask, mode=mode, causal=mode % 2, softcap=1.5, scale=-0.5)
    yield case(sizes, mask=(5, 1))
    if version >= 24:
        yield case(sizes, mask=(5, 12), lengths=[12, 3], causal=1)
        yield case(sizes, lengths=[0, 19], causal=1, mode=3)
    if version >= 25:
        yield case(sizes, past=14, causal=1, left_window_size=3, mode=2)
        yield case(sizes, past=4, mask=(5, 19), left_window_size=0, right_window_size=2, mode=3)
        yield case(sizes, lengths=[17, 3], right_window_size=0)
        yield case((1, 2, 1, 70, 600, 8, 8), past=530, causal=1, left_window_size=270)


@sweep("FlexAttention")
def flex_attention(make, T1):
    for sizes in SIZES:
        q, k, v = operands(make, T1, T1, *sizes)
        y, _, size, _ = attend(q, k, v)
        yield Case([q, k, v], y, magnitude=size)

    def modifier(op, precision):
        return graph([node(op, "x,x" if op == "Add" else "x", "y")], {"x": precision}, {"y": precision})

    q, k, v = operands(make, T1, T1, *SIZES[1])
    default = "double" if T1.name == "double" else "float"
    y, _, size, _ = attend(q, k, v, 0.5)
    yield Case([q, k, v], y, magnitude=size, scale=0.25, score_mod=modifier("Add", default))
    y, _, size, _ = attend(q, k, v, edit=np.negative)
    yield Case([q, k, v], y, magnitude=size, prob_mod=modifier("Neg", "double"), softmax_precision=11)


def rotate(x, cos, sin, interleaved):
    """`x` has rank 4, and the angles are [batch, token, pair]. Also gives the magnitude."""
    x, cos, sin, pairs = wide(x), wide(cos)[:, None], wide(sin)[:, None], cos.shape[-1]
    first, second = (
        (np.s_[0 : 2 * pairs : 2], np.s_[1 : 2 * pairs : 2])
        if interleaved
        else (np.s_[:pairs], np.s_[pairs : 2 * pairs])
    )
    y = x.copy()
    y[..., first] = x[..., first] * cos - x[..., second] * sin
    y[..., second] = x[..., first] * sin + x[..., second] * cos
    return y, 2 * np.abs(x).max(initial=0)


@sweep("RotaryEmbedding")
def rotary_embedding(make, T):
    for i, (shape, width) in enumerate(
        [((2, 3, 4, 8), None), ((1, 2, 5, 70), 66), ((2, 1, 1, 7), 4), ((2, 2, 0, 4), 0)]
    ):
        x, pairs = make(T, shape), (width or shape[3]) // 2
        cos, sin = (make(T, (9, pairs), -1, 1) for _ in range(2))
        ids = make("int64", (shape[0], shape[2]), 0, 8)
        for interleaved in (0, 1):
            y, size = rotate(x, cos[ids], sin[ids], interleaved)
            angles = [cos, sin, ids] if (i + interleaved) % 2 else [cos[ids], sin[ids]]
            attributes = {"magnitude": size, "interleaved": interleaved, "rotary_embedding_dim": width}
            yield Case([x, *angles], y, **attributes)
            yield Case([join_heads(x), *angles], join_heads(y), num_heads=shape[1], **attributes)


def linear_recurrence(q, k, v, state, decay, beta, sign=-1):
    """Operands have rank 4. On absolute values and with `sign` of 1, it gives the magnitudes."""
    y = np.zeros((*q.shape[:3], v.shape[3]))
    for t in range(q.shape[2]):
        state = state * np.exp(decay[:, :, t, :, None])
        written = (
            v[:, :, t, None]
            if beta is None
            else beta[:, :, t, None] * (v[:, :, t, None] + sign * k[:, :, t, None] @ state)
        )
        state = state + k[:, :, t, :, None] * written
        y[:, :, t] = (q[:, :, t, None] @ np.repeat(state, q.shape[1] // k.shape[1], 1))[:, :, 0]
    return y, state


@sweep("LinearAttention", ulps=8)
def linear_attention(make, version, T, S):
    for rule, (batch, heads, key_heads, tokens, key_size, value_size), by_row, shared_beta, scale in [
        ("linear", (2, 2, 2, 3, 4, 17), False, False, None),
        ("gated", (1, 4, 2, 4, 5, 3), True, False, 0.5),
        ("delta", (2, 2, 2, 1, 3, 32), False, True, 0.0),
        ("gated_delta", (2, 6, 2, 5, 4, 9), False, False, None),
        (None, (1, 2, 1, 0, 4, 4), True, False, None),
    ]:
        q, k = (
            make(T, (batch, heads, tokens, key_size), -1, 1),
            make(T, (batch, key_heads, tokens, key_size), -0.5, 0.5),
        )
        v = make(T, (batch, key_heads, tokens, value_size))
        state = make(S, (batch, key_heads, key_size, value_size))
        has_state = rule != "linear"
        decay = make(T, (batch, key_heads, tokens, key_size if by_row else 1), -1, 0)
        beta = make(T, (batch, 1 if shared_beta else key_heads, tokens, 1), 0, 1)
        gated, delta = (word in (rule or "gated_delta") for word in ("gated", "delta"))
        exact = [wide(q) * (scale or key_size**-0.5), wide(k), wide(v), wide(state) * has_state]
        gates = wide(decay) * gated, wide(beta) if delta else None
        y, last = linear_recurrence(*exact, *gates)
        size, last_size = linear_recurrence(*map(np.abs, exact), *gates, sign=1)
        inputs = [*map(join_heads, (q, k, v)), state if has_state else None]
        yield Case(
            inputs + [join_heads(decay) if gated else None, join_heads(beta) if delta else None],
            [join_heads(y), last],
            magnitude=[join_heads(size), last_size],
            q_num_heads=heads,
            kv_num_heads=key_heads,
            update_rule=rule,
            scale=scale,
        )
    if version >= 29:
        q, k, v = make(T, (2, 2, 3, 4), -1, 1), make(T, (2, 2, 3, 4), -0.5, 0.5), make(T, (2, 6, 3, 5))
        decay, beta = make(T, (2, 6, 3, 1), -1, 0), make(T, (2, 6, 3, 1), 0, 1)
        start = make(S, (2, 6, 4, 5))

        def after(tokens):
            exact = [np.repeat(wide(q) / 2, 3, 1), np.repeat(wide(k), 3, 1), wide(v), wide(decay), wide(beta)]
            seen = [x[:, :, :tokens] for x in exact]
            return linear_recurrence(*seen[:3], wide(start), *seen[3:])

        y, last = after(3)
        yield Case(
            [*map(join_heads, (q, k, v)), start, join_heads(decay), join_heads(beta)],
            [join_heads(y), last, np.stack([after(tokens)[1] for tokens in (1, 2, 3)], 1)],
            magnitude=16.0,
            q_num_heads=2,
            kv_num_heads=2,
            v_num_heads=6,
        )
