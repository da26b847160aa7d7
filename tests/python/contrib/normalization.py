"""Activations and normalisations of transformers."""

import numpy as np

from .calls import Call, maker


@maker("Gelu", "BiasGelu", "FastGelu", "QuickGelu")
def gelu(draw):
    width = draw.pick(1, 7, 70)
    x, bias = draw.floats(*draw.extents(2), width) * 4, draw.floats(width)
    bias = {"BiasGelu": bias, "FastGelu": draw.maybe(bias)}.get(draw.op)
    return Call([x, bias], alpha=draw.maybe(0.5) if draw.op == "QuickGelu" else None)


@maker("SkipLayerNormalization", "SkipSimplifiedLayerNormalization")
def skip_normalization(draw):
    batch, tokens, width = *draw.extents(2), draw.pick(7, 70)
    skip = draw.floats(*draw.pick([batch], [1], []), tokens, width)
    rows = [draw.maybe(draw.floats(width)) for _ in range(1 if "Simplified" in draw.op else 2)]
    inputs = [draw.floats(batch, tokens, width), skip, draw.floats(width), *rows]
    return Call(inputs, outputs=draw.pick(1, [True, None, None, True]), epsilon=draw.pick(0.25, 1e-5))


@maker("EmbedLayerNormalization")
def embed(draw):
    batch, tokens, width, segments = *draw.extents(2), draw.pick(7, 70), draw.flag()
    inputs = [draw.integers(np.int32, 0, 10, batch, tokens)]
    inputs += [draw.integers(np.int32, 0, 1, batch, tokens) if segments else None]
    inputs += [draw.floats(11, width), draw.floats(8, width), draw.floats(2, width) if segments else None]
    inputs += [draw.floats(width), draw.floats(width)]
    inputs += [draw.maybe(np.int32(np.arange(tokens) < draw.integers(int, 1, tokens, batch, 1)))]
    inputs += [draw.maybe(draw.integers(np.int32, 0, 7, draw.pick(batch, 1), tokens))]
    return Call(inputs, outputs=draw.between(2, 3), epsilon=draw.maybe(0.25))


@maker("GatedRMSNorm")
def gated_rms_norm(draw):
    size = draw.pick(4, 19)
    shape = [*draw.extents(2), draw.between(1, 3) * size]
    inputs = [draw.floats(*shape), draw.floats(size), draw.floats(*shape) * 3]
    return Call(inputs, activation=draw.pick(None, "silu", "swish", "sigmoid"), epsilon=draw.maybe(0.25))


@maker("BranchwiseRMSNorm")
def branchwise_rms_norm(draw):
    branches, size, flat = draw.between(1, 4), draw.pick(4, 19), draw.flag()
    x = draw.floats(*draw.extents(2), *([branches * size] if flat else [branches, size]))
    scale = draw.pick(None, draw.floats(size), draw.floats(branches * size), draw.floats(branches, size))
    return Call([x, scale], epsilon=draw.maybe(0.25), num_branches=branches if flat else None)
