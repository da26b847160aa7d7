"""What ONNX Runtime's quantisers write."""

import ml_dtypes
import numpy as np

from .attention import padding_mask
from .calls import Call, maker


def quantized(draw, T, shape, scale=0.05, optional=True):
    """Codes with their scale and zero point."""
    return [draw.codes(T, *shape), *parameters(draw, T, scale, optional)]


def parameters(draw, T, scale, optional=True):
    return [draw.scale(scale), draw.maybe(draw.zero(T)) if optional else draw.zero(T)]


def broadcasting(draw, count):
    shape = [*draw.extents(draw.between(0, 2)), draw.pick(1, 7, 70)]
    return [
        [draw.pick(size, size, 1) for size in shape[draw.between(0, len(shape)) * draw.flag() :]] for _ in range(count)
    ]


def channels_last(x):
    return np.moveaxis(x, 1, -1)


@maker("QLinearAdd", "QLinearMul")
def binary(draw):
    T, (left, right) = draw.byte_type(), broadcasting(draw, 2)
    inputs = [*quantized(draw, T, left), *quantized(draw, T, right), *parameters(draw, T, 0.15)]
    return Call(inputs, steps=1, narrow=(), zero=np.zeros((), T))


@maker("QLinearSigmoid", "QLinearLeakyRelu")
def activation(draw):
    T, leaky = draw.byte_type(), draw.op == "QLinearLeakyRelu"
    inputs = [*quantized(draw, T, draw.extents(3, 9)), *parameters(draw, T, 0.04 if leaky else 0.008)]
    return Call(inputs, steps=1, narrow=(), zero=np.zeros((), T), alpha=draw.maybe(0.3) if leaky else None)


@maker("QLinearSoftmax")
def softmax(draw):
    """ONNX Runtime's kernel is right only for the result's scale and zero point that its quantiser chooses."""
    T = draw.byte_type()
    inputs = [
        *quantized(draw, T, [2, 3, draw.pick(4, 40)]),
        np.array(1 / 256, np.float32),
        np.array(np.iinfo(T).min, T),
    ]
    return Call(inputs, steps=1, narrow=(), axis=draw.pick(1, 2, -1, -2), opset=draw.pick(11, 13))


@maker("QLinearWhere")
def where(draw):
    T, (chosen, left, right) = draw.byte_type(), broadcasting(draw, 3)
    operands = [part for shape in (left, right) for part in quantized(draw, T, shape, optional=False)]
    return Call([draw.integers(bool, 0, 1, *chosen), *operands, *parameters(draw, T, 0.05, False)], steps=1, narrow=())


@maker("QLinearConcat")
def concat(draw):
    T, shape, axis = draw.byte_type(), draw.extents(3), draw.between(-3, 2)
    inputs = parameters(draw, T, 0.05, False)
    for _ in range(draw.between(1, 4)):
        shape[axis] = draw.between(1, 20)
        inputs += [draw.codes(T, *shape), *draw.pick(inputs[:2], parameters(draw, T, 0.05, False))]
    return Call(inputs, steps=1, narrow=(), axis=axis)


@maker("QLinearAveragePool", "QLinearGlobalAveragePool")
def average_pool(draw):
    T, rank, last, whole = draw.byte_type(), draw.between(1, 3), draw.flag(), "Global" in draw.op
    x, *scaling = quantized(draw, T, [2, draw.pick(3, 19), *draw.image(rank)], optional=not whole)
    attributes = {} if whole else draw.window(rank) | draw.pick({"count_include_pad": 1}, {"ceil_mode": 1}, {})
    inputs = [channels_last(x) if last else x, *scaling, *parameters(draw, T, 0.03, not whole)]
    return Call(inputs, steps=1, narrow=(), zero=np.zeros((), T), channels_last=last, **attributes)


@maker("NhwcMaxPool")
def max_pool(draw):
    rank = draw.between(1, 3)
    window = draw.window(rank)
    if "auto_pad" not in window:
        window["dilations"] = draw.maybe(draw.extents(rank, 2))
    return Call([draw.codes(draw.byte_type(), 2, *draw.image(rank), draw.pick(3, 35))], **window)


@maker("QLinearConv")
def conv(draw):
    T, rank, last = draw.byte_type(), draw.between(1, 3), draw.flag()
    W = np.int8 if T == np.int8 else draw.byte_type()
    group, depth, width = draw.pick((1, 3, 5), (2, 4, 3), (18, 1, 1))
    window, maps = draw.window(rank), group * width
    x, *scaling = quantized(draw, T, [2, group * depth, *draw.image(rank)], optional=False)
    weights = [draw.weights(W, maps, depth, *window["kernel_shape"]), draw.scale(0.01, *draw.pick([], [maps]))]
    inputs = [channels_last(x) if last else x, *scaling, *weights, draw.zero(W) // 2, *parameters(draw, T, 0.3, False)]
    bias = draw.maybe(draw.integers(np.int32, -999, 999, maps))
    return Call([*inputs, bias], steps=1, narrow=(), channels_last=last, group=group, **window)


@maker("QGemm")
def gemm(draw):
    T, (m, k, n) = draw.byte_type(), [draw.pick(1, 5, 37) for _ in range(3)]
    W = np.int8 if T == np.int8 else draw.byte_type()
    turn_a, turn_b, columns = draw.flag(), draw.flag(), draw.pick([], [n])
    inputs = quantized(draw, T, [k, m] if turn_a else [m, k], optional=False)
    inputs += [
        draw.weights(W, *([n, k] if turn_b else [k, n])),
        draw.scale(0.01, *columns),
        draw.zero(W, *columns) // 2,
    ]
    inputs += [draw.maybe(draw.integers(np.int32, -999, 999, *draw.pick([n], [m, n], [m, 1], [1])))]
    inputs += draw.pick([], parameters(draw, T, 0.3, False))
    return Call(inputs, steps=1, narrow=(), alpha=draw.maybe(0.75), transA=turn_a, transB=turn_b)


@maker("QuantizeLinear", "DequantizeLinear")
def quantize(draw):
    T, shape, axis = (
        draw.pick(np.uint8, np.int8, np.uint16, np.int16),
        draw.extents(3, 7),
        draw.maybe(draw.between(-3, 2)),
    )
    along = [] if axis is None else [shape[axis]]
    x = draw.floats(*shape) * 9 if draw.op == "QuantizeLinear" else draw.codes(T, *shape)
    return Call([x, draw.scale(0.05, *along), draw.maybe(draw.zero(T, *along))], narrow=(), axis=axis)


@maker("DynamicQuantizeLSTM")
def lstm(draw):
    """A hidden state is quantised at each step, so the last bit of a sigmoid can move the next sum by one code."""
    direction = draw.pick(None, "reverse", "bidirectional")
    ways, (steps, batch, width, hidden), W = 1 + (direction == "bidirectional"), draw.extents(4, 6), draw.byte_type()
    columns = draw.pick([ways], [ways, 4 * hidden])
    zero = np.full(columns, 0 if W == np.int8 else 64, W)
    inputs = [draw.floats(steps, batch, width), *(draw.weights(W, ways, k, 4 * hidden) for k in (width, hidden))]
    inputs += [draw.maybe(draw.floats(ways, 8 * hidden)), draw.maybe(draw.integers(np.int32, 1, steps, batch))]
    inputs += [
        *(draw.maybe(draw.floats(ways, batch, hidden)) for _ in range(2)),
        draw.maybe(draw.floats(ways, 3 * hidden)),
    ]
    inputs += [draw.scale(0.005, *columns), zero, draw.scale(0.005, *columns), zero]
    attributes = {"clip": draw.maybe(0.9), "input_forget": draw.flag(), "direction": direction}
    return Call(inputs, outputs=3, atol=4e-3, narrow=(), hidden_size=hidden, **attributes)


@maker("QAttention")
def attention(draw):
    (batch, tokens, heads), size, width, W = draw.extents(3, 4), draw.pick(4, 16), draw.pick(8, 21), draw.byte_type()
    hidden, past = heads * size, draw.pick(0, 3)
    columns = draw.pick([], [3 * hidden])
    inputs = [draw.codes(np.uint8, batch, tokens, width), draw.weights(W, width, 3 * hidden), draw.floats(3 * hidden)]
    inputs += [draw.scale(0.01), draw.scale(0.005, *columns), padding_mask(draw, batch, tokens, tokens + past)]
    inputs += [draw.maybe(draw.zero(np.uint8)), draw.maybe(draw.zero(W, *columns) // 2)]
    inputs += [draw.floats(2, batch, heads, past, size) if past else None]
    attributes = {"unidirectional": draw.flag(), "scale": draw.maybe(0.3), "mask_filter_value": draw.maybe(-50.0)}
    return Call(inputs, outputs=2 if past else 1, atol=1e-4, narrow=(), num_heads=heads, **attributes)


@maker("QEmbedLayerNormalization")
def embed(draw):
    T, batch, tokens, hidden, segments = draw.byte_type(), 2, draw.between(1, 6), draw.pick(4, 19), draw.flag()
    tables = [[11, hidden], [8, hidden], [2, hidden] if segments else None, [hidden], [hidden]]
    codes, scales, zeros = zip(
        *(quantized(draw, T, shape, 0.01, False) if shape else [None] * 3 for shape in tables), strict=True
    )
    ids = [
        draw.integers(np.int32, 0, 10, batch, tokens),
        draw.integers(np.int32, 0, 1, batch, tokens) if segments else None,
    ]
    mask = draw.maybe(np.int32(np.arange(tokens) < draw.integers(int, 1, tokens, batch, 1)))
    return Call([*ids, *codes, mask, *scales, *zeros], outputs=2, narrow=(), epsilon=draw.maybe(0.01))


@maker("MatMulNBits")
def mat_mul_n_bits(draw):
    bits, block, (k, n) = draw.pick(2, 4, 8), draw.pick(16, 32, 128), (draw.pick(16, 96, 200), draw.pick(1, 5, 70))
    blocks = -(-k // block)
    inputs = [draw.floats(*draw.extents(draw.between(1, 2)), k), draw.codes(np.uint8, n, blocks, block * bits // 8)]
    inputs += [draw.integers(np.float32, 1, 8, n * blocks) / 2 ** (bits + 5)]
    inputs += [draw.maybe(draw.codes(np.uint8, n * -(-blocks * bits // 8))), None, draw.maybe(draw.floats(n))]
    return Call(inputs, fixed=range(1, 6), K=k, N=n, bits=bits, block_size=block)


@maker("GatherBlockQuantized")
def gather_block_quantized(draw):
    T, block, rows = draw.pick(ml_dtypes.int4, ml_dtypes.uint4), draw.pick(16, 32), draw.between(1, 9)
    width, low = draw.pick(32, 48, 70), int(ml_dtypes.iinfo(T).min)
    shape = rows, -(-width // block)
    inputs = [draw.integers(T, low, low + 15, rows, width), draw.integers(np.int64, -rows, rows - 1, *draw.extents(2))]
    inputs += [draw.floats(*shape), draw.maybe(draw.integers(T, low, low + 15, *shape))]
    return Call(inputs, fixed=[0, 3], block_size=block, gather_axis=0, quantize_axis=draw.pick(1, -1))
