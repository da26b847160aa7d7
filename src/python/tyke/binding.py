"""ONNX Runtime's wrapped values and I/O binding. Everything lies in the CPU's memory."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import dtype_of, element_type_of
from .errors import BadArgument, Unsupported

_ONNX_NAMES = {"float32": "float", "float64": "double", "object": "string", "float8_e8m0fnu": "float8e8m0"}
_ONNX_NAMES |= {f"{name}fn": name.replace("_", "") for name in ("float4_e2m1", "float6_e2m3", "float6_e3m2")}


def _require_cpu(device_type: str) -> None:
    if device_type.lower() != "cpu":
        raise Unsupported(f"tyke runs only on the CPU, and not on the device {device_type!r}")


def _array_at(address: int, element_type: Any, shape: Sequence[int]) -> np.ndarray:
    dtype = dtype_of(element_type)
    size = math.prod(shape) * dtype.itemsize
    if dtype.hasobject or min(shape, default=0) < 0 or (size and not address):
        raise BadArgument(f"there can be no buffer of {dtype}{list(shape)} at address {address}")
    return np.ndarray(shape, dtype, memoryview((ctypes.c_byte * size).from_address(address)) if size else None)


class OrtValue:
    """An array, or another input or output, with the methods of ONNX Runtime's class."""

    def __init__(self, value: Any) -> None:
        self._tyke_value = value

    @classmethod
    def ortvalue_from_numpy(cls, array: np.ndarray, device_type: str = "cpu", device_id: int = 0) -> OrtValue:
        """Shares the array's memory, if that is contiguous."""
        _require_cpu(device_type)
        return cls(np.asarray(array, order="C"))

    @classmethod
    def ortvalue_from_numpy_with_onnx_type(cls, data: np.ndarray, onnx_element_type: int) -> OrtValue:
        """Takes the array's bits for another type of the same size, such as uint16 for bfloat16."""
        dtype = dtype_of(onnx_element_type)
        if dtype.itemsize != data.itemsize:
            raise BadArgument(f"{data.dtype} cannot hold the bits of {dtype}")
        return cls(np.asarray(data, order="C").view(dtype))

    @classmethod
    def ortvalue_from_shape_and_type(
        cls, shape: Sequence[int], element_type: Any, device_type: str = "cpu", device_id: int = 0
    ) -> OrtValue:
        """A new array of zeros."""
        _require_cpu(device_type)
        return cls(np.zeros(shape, dtype_of(element_type)))

    @classmethod
    def from_dlpack(cls, data: Any) -> OrtValue:
        """Shares the memory of another library's tensor."""
        return cls(np.from_dlpack(data))

    def numpy(self) -> np.ndarray:
        """The array, without a copy."""
        if not self.is_tensor():
            raise BadArgument(f"the value is no tensor, but {type(self._tyke_value).__name__}")
        return self._tyke_value

    def update_inplace(self, data: Any) -> None:
        """Copies an array of the same type and shape into this one."""
        own, given = self.numpy(), np.asarray(data)
        if (own.dtype, own.shape) != (given.dtype, given.shape):
            raise BadArgument(f"{given.dtype}{list(given.shape)} cannot replace {own.dtype}{list(own.shape)}")
        own[...] = given

    def shape(self) -> list[int]:
        """The extents of the array."""
        return list(self.numpy().shape)

    def element_type(self) -> int:
        """ONNX's number of the element type."""
        return element_type_of(self.numpy().dtype)

    def data_type(self) -> str:
        """Such as `tensor(float)` or `seq(tensor(int64))`."""
        if self.is_tensor_sequence() and self._tyke_value:
            return f"seq({OrtValue(self._tyke_value[0]).data_type()})"
        name = dtype_of(self.element_type()).name
        return f"tensor({_ONNX_NAMES.get(name, name.replace('_', ''))})"

    def data_ptr(self) -> int:
        """The address of the first element."""
        return self.numpy().ctypes.data

    def tensor_size_in_bytes(self) -> int:
        """The size of the array."""
        return self.numpy().nbytes

    def device_name(self) -> str:
        """Always `cpu`."""
        return "cpu"

    def has_value(self) -> bool:
        """False for an empty optional."""
        return self._tyke_value is not None

    def is_tensor(self) -> bool:
        """Whether it holds an array."""
        return isinstance(self._tyke_value, np.ndarray)

    def is_tensor_sequence(self) -> bool:
        """Whether it holds a list of arrays."""
        return isinstance(self._tyke_value, list) and all(isinstance(each, np.ndarray) for each in self._tyke_value)

    def is_sparse_tensor(self) -> bool:
        """Always false."""
        return False

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __dlpack__(self, **options: Any) -> Any:
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.numpy().__dlpack_device__()


class IOBinding:
    """Inputs and output buffers that stay bound for many calls of `run_with_iobinding`."""

    def __init__(self, _session: object = None) -> None:
        self._inputs: dict[str, Any] = {}
        self._buffers: dict[str, np.ndarray | None] = {}
        self._results: list[Any] | None = None

    def bind_cpu_input(self, name: str, arr_on_cpu: Any) -> None:
        """Each run reads the array as it is then."""
        self._inputs[name] = arr_on_cpu

    def bind_ortvalue_input(self, name: str, ortvalue: OrtValue) -> None:
        """The same for an `OrtValue`."""
        self._inputs[name] = ortvalue

    def bind_input(
        self, name: str, device_type: str, device_id: int, element_type: Any, shape: Sequence[int], buffer_ptr: int
    ) -> None:
        """Binds the memory at an address, which the caller keeps alive."""
        _require_cpu(device_type)
        self._inputs[name] = _array_at(buffer_ptr, element_type, shape)

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: Any = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        """Asks for an output: in the memory at an address, or without one in new memory."""
        _require_cpu(device_type)
        if buffer_ptr is None:
            self._buffers[name] = None
        elif element_type is None or shape is None:
            raise BadArgument(f"the buffer of output {name!r} needs an element type and a shape")
        else:
            self._buffers[name] = _array_at(buffer_ptr, element_type, shape)

    def bind_ortvalue_output(self, name: str, ortvalue: OrtValue) -> None:
        """Asks for an output in this value's memory."""
        self._buffers[name] = ortvalue.numpy()

    def get_outputs(self) -> list[OrtValue]:
        """The last run's results, in the order in which they were bound."""
        if self._results is None:
            raise BadArgument("nothing has run with this binding yet")
        return [OrtValue(each) for each in self._results]

    def copy_outputs_to_cpu(self) -> list[Any]:
        """Copies of those results, which later runs leave alone."""
        return [each.numpy().copy() if each.is_tensor() else each._tyke_value for each in self.get_outputs()]

    def clear_binding_inputs(self) -> None:
        """Unbinds every input."""
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        """Unbinds every output."""
        self._buffers.clear()
        self._results = None

    def synchronize_inputs(self) -> None:
        """There is nothing to wait for on the CPU."""

    def synchronize_outputs(self) -> None:
        """There is nothing to wait for on the CPU."""
