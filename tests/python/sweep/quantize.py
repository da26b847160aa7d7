"""QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear."""

import numpy as np

from harness import PACKED_FLOATS
from sweep import Case, Type, round_to, sweep, wide


def real(x):
    return wide(x).astype(np.float64)


def layouts(make, version):
    """The data's shape, the scale's, the attributes, and a function that spreads parameters over the data."""
    for shape in make.shapes:
        yield shape, (), {}, real
    yield (5,), (1,), {}, real
    if version >= 13:
        for shape, axis in [((2, 3, 5), None), ((7,), 0), ((70, 19), -1), ((2, 1100), 0)]:
            at = 1 if axis is None else axis % len(shape)
            trailing = (1,) * (len(shape) - at - 1)
            yield shape, (shape[at],), {"axis": axis}, lambda p, trailing=trailing: real(p).reshape(-1, *trailing)
    if version >= 21:
        for shape, axis, size in [((31, 37), 1, 8), ((3, 11, 35), -2, 4), ((5, 2), 0, 2**62), ((0, 4), 1, 2)]:
            block_of = np.arange(shape[axis]) // size
            blocks = list(shape)
            blocks[axis] = block_of[-1] + 1
            attributes = {"axis": axis, "block_size": size}
            yield shape, tuple(blocks), attributes, lambda p, b=block_of, a=axis: np.take(real(p), b, a)


def scales(make, T, shape):
    return make(T, shape, 1, 9) if T.is_integer else make(T, shape, 0.02, 2)


@sweep("QuantizeLinear", exact=True)
def quantize_linear(make, version, T1, T2, T3):
    Scale, Y = (T2, T3) if version >= 23 else (T1 if version >= 19 else Type.of("float"), T2)
    natural = "double" if "int32" in (T1.name, Scale.name) else "float"
    if version >= 23 and Scale.name in ("float16", "bfloat16"):
        natural = Scale.name

    def quantized(x, scale, zero, precision=natural, saturate=True):
        quotient = real(round_to(real(round_to(x, precision)) / real(round_to(scale, precision)), precision))
        if Y.is_integer:
            whole = np.rint(np.where(np.isnan(quotient), 0, quotient)) + zero
            return np.clip(whole, int(Y.info.min), int(Y.info.max)).astype(np.int64)
        total = np.where(zero == 0, quotient, real(round_to(quotient + zero, "float")))
        return np.clip(total, -float(Y.info.max), float(Y.info.max)) if saturate else total

    for shape, parameters, attributes, spread in layouts(make, version):
        x, scale, zero = make(T1, shape, -200, 200), scales(make, Scale, parameters), make(Y, parameters)
        yield Case([x, scale, zero], quantized(real(x), spread(scale), spread(zero)), **attributes)

    ties, two, one = round_to(np.arange(-12, 13), T1), round_to(2, Scale), round_to(1, Y)
    yield Case([ties, two, one], quantized(real(ties), 2.0, 1), constants=[1, 2])
    x, scale = make.any(T1, (67,)), scales(make, Scale, ())
    if Y.name in PACKED_FLOATS:
        x[np.isnan(real(x))] = 0
    if version >= 21 or Y.name == "uint8":
        output_dtype = None if Y.name == "uint8" else Y.code
        yield Case([x, scale], quantized(real(x), real(scale), 0), output_dtype=output_dtype)
    if version >= 19:
        yield Case([x, scale, round_to(0, Y)], quantized(real(x), real(scale), 0, saturate=False), saturate=0)
    if version >= 23:
        x = make(T1, (67,), -200, 200)
        for precision in map(Type.of, ("float16", "bfloat16", "float", "double")):
            yield Case([x, scale, one], quantized(real(x), real(scale), 1, precision), precision=precision.code)


@sweep("DequantizeLinear", ulps=1)
def dequantize_linear(make, version, T, T1, T2, T3):
    X, Scale = T or T1, T2 or Type.of("float")
    output_dtype = T3.code if T3 and T3 != Scale else None
    for shape, parameters, attributes, spread in layouts(make, version):
        x, scale, zero = make.any(X, shape), scales(make, Scale, parameters), make(X, parameters)
        expected = real(round_to(real(x) - spread(zero), "float")) * spread(scale)
        yield Case([x, scale, zero], expected, output_dtype=output_dtype, **attributes)
    x, scale = make.any(X, (67,)), scales(make, Scale, ())
    yield Case([x, scale], real(x) * real(scale), output_dtype=output_dtype, constants=[1])
    if X.name == "int32":
        x = np.array([2**30 + 2, 2**30], np.int32)
        yield Case([x, scale, 2**30 + 1], real(scale) * [1, -1], output_dtype=output_dtype)


@sweep("DynamicQuantizeLinear", exact=True)
def dynamic_quantize_linear(make, T1):
    inputs = [make(T1, shape) for shape in (*make.shapes, (300_000,))]
    inputs += [make(T1, (40,), 1, 3), make(T1, (40,), -3, -1), round_to([0, 0], T1)]
    inputs += [round_to([np.nan, -2, 5] * 30, T1)]
    for x in inputs:
        values = np.nan_to_num(x.astype(np.float32))
        low, high = values.min(initial=0), values.max(initial=0)
        scale = (high - low) / np.float32(255) or np.float32(1)
        zero = np.rint(-low / scale)
        y = np.clip(np.rint(values / scale) + zero, 0, 255)
        yield Case([x], [np.asarray(y), np.asarray(scale), np.asarray(zero)])
