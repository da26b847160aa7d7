"""Softmax(scale Q K' + mask) V, with the ways in which exporters split heads, scale and mask."""

from dataclasses import replace

import numpy as np

from harness import round_to

from ..bounds import stored
from .common import carried_on, extent_of, scaled


def _reshaped(g, x, *extents):
    """An extent is a number, or a value and one of its axes. The shape is computed, or else written as a constant."""
    if g.chance(0.6):
        parts = [[each] if isinstance(each, int) else extent_of(g, *each) for each in extents]
        return g.Reshape(x, g.Concat(*parts, axis=0))
    target = [each if isinstance(each, int) else each[0].shape[each[1]] for each in extents]
    if -1 not in target and g.chance():
        target[g.random.randrange(len(target))] = -1
    return g.Reshape(x, target)


def _split_heads(g, x, heads, order=(0, 2, 1, 3)):
    return g.Transpose(_reshaped(g, x, (x, 0), (x, 1), heads, x.shape[2] // heads), perm=order)


def _repeated(g, x, times):
    """Each head of keys or values, once for each query head of its group."""
    batch, heads, length, size = x.shape
    expanded = g.Expand(g.Unsqueeze(x, axes=[2]), [batch, heads, times, length, size])
    return _reshaped(g, expanded, (x, 0), heads * times, (x, 2), size)


def _heads_in_batch(g, x):
    return _reshaped(g, x, -1, (x, 2), x.shape[3])


def _masked(g, scores, only_add=False):
    shape = g.broadcastable(scores.shape)
    fill = g.pick(-np.inf, float(g.type.info.min), -10000.0)
    visible = g.ordinary(*shape, element="bool")
    if len(shape) >= 2 and g.chance(0.3):
        visible = np.tril(np.ones(shape, bool))
    given = g.pick(g.feed, g.feed, g.constant)
    sums = [
        lambda: g.Add(scores, given(round_to(np.where(visible, 0, fill), g.type))),
        lambda: g.Add(scores, g.Where(given(visible), 0.0, fill)),
        lambda: g.Add(scores, g.operand(*shape)),
    ]
    choices = [
        lambda: g.Where(given(visible), scores, fill),
        lambda: g.Where(given(np.asarray(~visible)), fill, scores),
    ]
    return g.pick(*sums, *([] if only_add else choices))()


def _weights(g, scores, is_plain):
    for _ in range(g.pick(0, 1, 1, 1 if is_plain else 2)):
        scores = _masked(g, scores, only_add=is_plain)
    if g.rarely():
        scores = scaled(g, scores, 0.5)
    axis = -2 if g.opset >= 13 and g.rarely() else g.pick(-1, scores.rank - 1)
    if g.type.is_narrow and not is_plain and g.chance(0.3):
        # Fused attention keeps these weights in float, so this one Cast may or may not round.
        wide = g.Softmax(g.Cast(scores, to=1), axis=axis)
        weights = g.add_node("Cast", [wide], stored(replace(wide.bounded, type=g.type)), to=g.type.code)
    else:
        weights = g.Softmax(scores, axis=axis)
    if not is_plain and g.chance(0.4):
        weights = g.Where(g.IsNaN(weights), 0.5 if g.rarely() else 0.0, weights)
    if g.chance(0.1) and g.scope is g.main:
        g.output(weights)
    return weights


def attention(g, x):
    is_plain = g.chance()  # with one added mask at most, and as many heads of keys as of queries
    layout = g.pick("split", "split", "packed", "packed", "folded", "one head")
    heads, size = 1 if layout == "one head" else g.pick(1, 2, 4), g.pick(1, 4, 8, 16)
    if layout == "split":
        q = carried_on(g, x, [g.extent(), heads, g.extent(), size])
        batch, heads, _, size = q.shape
    else:
        q = carried_on(g, x, [g.extent(), g.extent(), heads * size])
        heads = heads if q.shape[2] % heads == 0 else 1
        batch, size = q.shape[0], q.shape[2] // heads
    keys, packed_q = g.width(), q
    # MatMul broadcasts a batch or a head of 1, on either side.
    key_batch = (1 if batch != 1 else 3) if g.chance(0.25) and layout != "folded" else batch
    key_heads = heads if is_plain else g.pick(heads, heads, 1, max(heads // 2, 1))
    is_repeated = key_heads != heads and (key_heads > 1 or layout == "folded" or g.chance())

    def keys_or_values(size):
        if layout == "one head":
            return g.input(key_batch, keys, size)
        if layout == "split":
            value = g.input(key_batch, key_heads, keys, size)
        else:
            value = _split_heads(g, g.input(key_batch, keys, key_heads * size), key_heads)
        value = _repeated(g, value, heads // key_heads) if is_repeated else value
        return _heads_in_batch(g, value) if layout == "folded" else value

    scale_on = g.pick("scores", "scores", "query", "both", "nothing")
    factor = g.pick(max(size, 1) ** -0.5, 0.3, -0.5) * g.scale()
    if scale_on == "query":
        q = scaled(g, q, factor)
    if layout in ("packed", "folded"):
        q = _split_heads(g, q, heads)
    q = _heads_in_batch(g, q) if layout == "folded" else q
    if layout == "packed" and not is_repeated and g.chance():
        k = _split_heads(g, g.input(key_batch, keys, key_heads * size), key_heads, order=(0, 2, 3, 1))
    else:
        k = g.Transpose(keys_or_values(size), perm=[0, 1, 3, 2] if q.rank == 4 else [0, 2, 1])
    if scale_on == "both":
        q, k = scaled(g, q, abs(factor) ** 0.5), scaled(g, k, abs(factor) ** 0.5)

    scores = g.MatMul(q, k)
    scores = scaled(g, scores, factor) if scale_on == "scores" else scores
    if layout == "folded" and not is_plain and g.chance():
        by_head = _reshaped(g, scores, (packed_q, 0), heads, (packed_q, 1), keys)
        scores = _heads_in_batch(g, _masked(g, by_head))
    y = g.MatMul(_weights(g, scores, is_plain), keys_or_values(g.pick(size, size, 3)))

    if layout == "folded":
        y = _reshaped(g, y, (packed_q, 0), heads, (packed_q, 1), y.shape[-1])
    if y.rank == 4 and layout != "one head" and g.chance(0.3 if layout == "split" else 0.9):
        y = g.Transpose(y, perm=[0, 2, 1, 3])
        like = g.pick(y, packed_q) if layout != "split" else y
        y = _reshaped(g, y, (like, 0), (like, 1), y.shape[2] * y.shape[3])
    return y
