"""Cast, CastLike and BitCast."""

import math

import numpy as np

from harness import PACKED_FLOATS
from sweep import Case, round_to, sweep, wide

FP8 = ("float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz")


def to_integer(value, T):
    """A float is truncated and saturates, except that the 2- and 4-bit types wrap what int32 holds."""
    if math.isnan(value):
        return 0
    info = np.iinfo(np.int32) if T.info.bits < 8 else T.info
    return int(min(max(value, int(info.min)), int(info.max)))


def to_power_of_two(value, saturate, round_mode):
    value = abs(value)
    if math.isnan(value) or not (saturate or 2.0**-127 <= value <= 2.0**127):
        return math.nan
    value = min(max(value, 2.0**-127), 2.0**127)
    below = 2.0 ** (value.bit_length() - 1 if isinstance(value, int) else math.frexp(value)[1] - 1)
    return 2 * below if {"up": value > below, "down": False, "nearest": value >= 1.5 * below}[round_mode] else below


def to_text(value):
    if not isinstance(value, np.floating):
        return str(int(value))
    if not np.isfinite(value):
        return "NaN" if np.isnan(value) else "INF" if value > 0 else "-INF"
    return str(int(value)) if abs(value) >= 2**24 and value % 1 == 0 else np.format_float_positional(value, trim="-")


def each(function, x, dtype=object):
    return np.array([function(value) for value in x.ravel().tolist()], dtype).reshape(x.shape)


def converted(x, T1, T2, version, saturate, round_mode):
    if T2.name == "string":
        shown = x.astype(np.float32) if T1.is_narrow else x
        return np.array([to_text(value) for value in shown.ravel()], object).reshape(x.shape)
    exact = wide(x.astype(np.uint8) if T1.name == "bool" else x)
    if T2.name == "bool":
        return np.asarray(exact != 0, bool)
    if T2.is_integer:
        return each(lambda value: to_integer(value, T2), exact) if T1.is_float else exact
    if T2.name == "float8e8m0":
        return each(lambda value: to_power_of_two(value, saturate, round_mode), exact, np.float64)
    if T2.name in FP8 and saturate:
        bounded = np.clip(exact.astype(np.float64), -float(T2.info.max), float(T2.info.max))
        infinity_is_nan = T1.is_float and T2.name.endswith("uz") and 19 <= version < 24
        return np.where(np.isinf(exact), np.nan, bounded) if infinity_is_nan else bounded
    return exact


def text_cases(T2):
    """Strings, and the numbers that they mean."""
    if T2.name == "string":
        return [("tyke", "tyke"), ("", "")]
    if T2.name == "bool":
        return [("0", False), ("-0.0", False), ("0.25", True), ("36", True), ("nan", True)]
    if T2.is_integer:
        low, high = int(T2.info.min), int(T2.info.max)
        return [(str(low), low), (str(high), high), (f" +{high - 1} ", high - 1), ("1.75", 1), ("10e-1", 1)]
    plain = [("2", 2), ("0.5", 0.5), ("+4E0", 4), ("100e-2", 1)]
    if T2.name in ("float8e8m0", *PACKED_FLOATS):
        return plain
    plain += [("-1.3", -1.3), ("NaN", math.nan), ("nAn", math.nan), ("1e-999", 0.0)]
    infinite = [("INF", math.inf), ("+inf", math.inf), ("-Inf", -math.inf), ("-1e999", -math.inf)]
    return plain if T2.name in FP8 else plain + infinite + [("-1e-99999999999999999999", -0.0)]


@sweep("Cast", exact=True, pairs=("T1", "T2"))
def cast(make, op, version, T1, T2):
    def case(x, expected, **attributes):
        if op == "CastLike":
            return Case([x, make(T2, (2,), low=1)], expected, **attributes)
        return Case([x], expected, to=T2.code if version >= 6 else T2.name.upper(), **attributes)

    if op == "Cast" and not make.thorough and "float" not in (T1.name, T2.name):
        return  # The newest version runs every pair.
    if T1.name == "string":
        texts, numbers = zip(*text_cases(T2), strict=True)
        yield case(np.array(texts, object), round_to(list(numbers), T2))
        return

    settings = [(None, None)]
    if version >= 19 and T2.name in FP8:
        settings += [(0, None)]
    if T2.name == "float8e8m0":
        settings += [(0, "nearest"), (1, "down"), (1, "nearest")]
    shapes = [(67,)]
    if make.thorough and op == "Cast":
        shapes = make.shapes if "float" in (T1.name, T2.name) else [(), (0,), (1025,)]
    for saturate, round_mode in settings:
        for shape in shapes:
            x = np.where(make("bool", shape), make.any(T1, shape), make(T1, shape)).astype(T1)
            if T2.name in PACKED_FLOATS and T1.is_float:
                x = np.where(np.isnan(wide(x)), make(T1, shape), x).astype(T1)
            expected = converted(x, T1, T2, version, saturate != 0, round_mode or "up")
            yield case(x, expected, saturate=saturate, round_mode=round_mode)


sweep("CastLike", exact=True)(cast)


def bits(T):
    return T.info.bits if T.is_integer or T.is_float else 8 * T.dtype.itemsize


@sweep("BitCast", exact=True, pairs=("T1", "T2"), where=lambda T1, T2: bits(T1) == bits(T2))
def bit_cast(make, T1, T2):
    for shape in [(), (2, 0), (3, 7)]:
        x = make.any(T1, shape)
        if bits(T1) < 8:
            x = np.asarray(x.view(np.uint8) & (2 ** bits(T1) - 1)).view(T1)
        yield Case([x], np.asarray(x.view(np.uint8) != 0) if T2.name == "bool" else x.view(T2), to=T2.code)
