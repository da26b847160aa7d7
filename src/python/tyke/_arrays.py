"""Arrays from what is not one yet."""

from typing import Any

import numpy as np

from . import _core
from .errors import BadArgument


def as_array(given: Any, expected: np.dtype[Any] | None) -> np.ndarray:
    """What has a type of its own keeps it. Python's numbers take the expected type, if they fit it."""
    if expected is None or hasattr(given, "dtype"):
        return np.asarray(given)
    if expected.hasobject:
        return np.array(given, object)
    natural = np.asarray(given)
    if natural.size and (natural.dtype.kind not in "biufc" or (natural.dtype.kind == "c" and expected.kind != "c")):
        raise ValueError(f"expected numbers of type {expected}, but got {type(given).__name__} of {natural.dtype}")
    with np.errstate(invalid="ignore"):
        converted = natural.astype(expected)
    is_whole = expected.kind == "b" or "int" in expected.name
    if is_whole and not np.array_equal(converted.astype(natural.dtype), natural):
        raise ValueError(f"it has numbers that {expected} cannot hold")
    if expected.kind == "u" and (natural < 0).any():
        raise ValueError(f"it has negative numbers, which {expected} cannot hold")
    return converted


def dtype_of(element_type: Any) -> np.dtype[Any]:
    """Takes a dtype, or ONNX's number of an element type."""
    if not isinstance(element_type, int):
        return np.dtype(element_type)
    if not 0 < element_type < len(_core.DTYPES):
        raise BadArgument(f"ONNX has no element type {element_type}")
    return _core.DTYPES[element_type]


def element_type_of(dtype: np.dtype[Any]) -> int:
    """ONNX's number for a dtype."""
    plain = np.dtype(object) if dtype.kind in "UST" else dtype
    if plain not in _core.DTYPES[1:]:
        raise BadArgument(f"ONNX has no type for the dtype {dtype}")
    return _core.DTYPES.index(plain, 1)
