"""Comparisons of tensors, sequences, optionals and maps. All of them check shapes."""

import numpy as np

from .numbers import round_to, spacing, wide
from .types import plain, type_of


def assert_exact(actual, expected):
    """Same type and values. Zeros must have the same sign; any NaN equals any other."""
    for got, want in tensor_pairs(actual, expected):
        _assert_same_type(got, want)
        _report(_identical(got, want), got, want, "differ")


def assert_close(actual, expected, rtol=1e-3, atol=1e-7):
    """Same type, floats within `atol + rtol * |expected|` (by default ONNX's test tolerance), the rest exact."""
    for got, want in tensor_pairs(actual, expected):
        _assert_same_type(got, want)
        if type_of(got).is_float or type_of(got).is_complex:
            good = np.isclose(wide(got), wide(want), rtol, atol, equal_nan=True)
            _report(good, got, want, f"are outside rtol={rtol}, atol={atol}")
        else:
            assert_exact(got, want)


def assert_ulps(actual, reference, ulps=4, magnitude=0.0):
    """Compares with a reference in a wide type, which is rounded once to the type of `actual`.

    float and double may be off by `ulps` units in the last place of the larger of the reference and `magnitude`,
    which for a sum that cancels is the sum of its terms' absolute values. A narrow float is computed in float and
    rounded once, so it gets float's allowance plus one unit of its own. Other types, and `ulps=0`, must be exact.
    """
    for got, want in tensor_pairs(actual, reference):
        element = type_of(got)
        if ulps != 0 and element.is_complex:
            assert_ulps([got.real, got.imag], [want.real, want.imag], ulps, magnitude)
            continue
        if ulps == 0 or not element.is_float:
            assert_exact(got, round_to(want, element))
            continue
        value, rounded = wide(got), wide(round_to(want, element))
        if np.array_equal(value, rounded):
            continue
        with np.errstate(all="ignore"):
            want = want.astype(np.float64)
            scale = np.fmax(np.abs(want), np.asarray(magnitude, np.float64))
            allowed = ulps * spacing(scale, "float" if element.is_narrow else element)
            good = np.abs(value - rounded) <= allowed + (spacing(want, element) if element.is_narrow else 0)
            for edge in (want - allowed, want + allowed):  # covers infinities, NaN and the brink of overflow
                edge = wide(round_to(edge, element))
                good |= (value == edge) | (np.isnan(value) & np.isnan(edge))
        _report(good, got, want, f"are outside {ulps} ulps")


def tensor_pairs(actual, expected):
    """Walks two values of the same structure and yields their tensors in pairs."""
    actual, expected = plain(actual), plain(expected)
    if expected is None or actual is None:
        assert actual is None and expected is None, f"got {actual!r}, expected {expected!r}"
    elif isinstance(actual, dict):
        assert isinstance(expected, dict) and actual.keys() == expected.keys(), f"got {actual}, expected {expected}"
        for key in expected:
            yield from tensor_pairs(actual[key], expected[key])
    elif isinstance(actual, list):
        assert isinstance(expected, list | tuple), "got a sequence, expected a tensor"
        assert len(actual) == len(expected), f"got {len(actual)} values, expected {len(expected)}"
        for got, want in zip(actual, expected, strict=True):
            yield from tensor_pairs(got, want)
    else:
        got, want = np.asarray(actual), np.asarray(expected)
        assert got.shape == want.shape, f"got shape {got.shape}, expected {want.shape}"
        yield got, want


def _assert_same_type(got, want):
    if type_of(got) != type_of(want):
        raise AssertionError(f"got {type_of(got)}, expected {type_of(want)}")


def _identical(got, want):
    element = type_of(got)
    if element.is_complex:
        return _identical(got.real, want.real) & _identical(got.imag, want.imag)
    if not element.is_float:
        return got == want
    got, want = wide(got), wide(want)
    return ((got == want) & (np.signbit(got) == np.signbit(want))) | (np.isnan(got) & np.isnan(want))


def _report(good, got, want, problem):
    if np.all(good):
        return
    bad = [tuple(map(int, index)) for index in np.argwhere(~np.asarray(good, bool))]
    examples = "; ".join(f"at {list(index)} got {got[index]}, expected {want[index]}" for index in bad[:4])
    raise AssertionError(f"{len(bad)} of {got.size} {type_of(got)} values {problem}: {examples}")
