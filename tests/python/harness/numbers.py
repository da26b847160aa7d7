"""Exact widening and single rounding, for references that do not share tyke's arithmetic."""

import numpy as np

from .types import Type, type_of


def wide(x):
    """Floats as float64, complex numbers as complex128, integers as Python's; bool and strings as they are."""
    x = np.asarray(x)
    element = type_of(x)
    if element.is_integer:
        return x.astype(np.uint64 if element.is_unsigned else np.int64).astype(object)
    with np.errstate(invalid="ignore"):
        return x.astype(np.float64) if element.is_float else x.astype(np.complex128) if element.is_complex else x


def round_to(values, element):
    """Rounds once, to nearest even and without saturation. Integers wrap, and must be whole already."""
    element = Type.of(element)
    if not isinstance(values, np.ndarray | np.generic):
        values = np.array(values, object if element.is_integer or element.name == "string" else None)
    values = np.asarray(values)
    if values.dtype == element.dtype:
        return values
    with np.errstate(all="ignore"):
        if element.is_integer:
            return _wrap(values, element)
        if not element.is_float:
            return values.astype(element.dtype)
        if values.dtype.kind in "iuO":
            values = values.astype(np.longdouble)  # holds every 64-bit integer
        elif values.dtype != np.longdouble:
            values = values.astype(np.float64)
        return (_to_odd_float32(values) if element.is_narrow else values).astype(element.dtype)


def spacing(magnitude, element):
    """One unit in the last place of a float type at this magnitude. It goes on growing past the largest number."""
    info = Type.of(element).info
    _, exponent = np.frexp(np.maximum(np.abs(magnitude), float(info.smallest_normal)))
    return np.ldexp(1.0, exponent - 1 - info.nmant)


def _wrap(values, element):
    if values.dtype.kind in "iub":
        return values.astype(element.dtype)
    given = values.ravel().tolist()
    whole = [int(value) for value in given]
    if whole != given:
        raise ValueError(f"the reference for {element} has fractions: round them as the operator does")
    return np.array([value % 2**64 for value in whole], np.uint64).astype(element.dtype).reshape(values.shape)


def _to_odd_float32(values):
    """Truncates and sets the last bit where anything was lost, so that a second rounding acts like a first."""
    near = values.astype(np.float32)
    bits = near.view(np.uint32) - (np.abs(near) > np.abs(values)).astype(np.uint32)
    return np.asarray(bits | (near != values).astype(np.uint32)).view(np.float32)
