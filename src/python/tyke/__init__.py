"""Runs ONNX models on every element type, through the interface of ONNX Runtime.

```python
session = tyke.InferenceSession("model.onnx")
[scores] = session.run(None, {"image": image})
```
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import _core, compat, ops
from .binding import IOBinding, OrtValue
from .errors import BadArgument, Error, InvalidModel, NotBuilt, RunFailed, Unsupported
from .options import ExecutionMode, ExecutionOrder, GraphOptimizationLevel, RunOptions, SessionOptions
from .session import InferenceSession, ModelMetadata, NodeArg, get_available_providers, get_device

__version__ = _core.VERSION
__all__ = [
    "BadArgument",
    "Error",
    "ExecutionMode",
    "ExecutionOrder",
    "GraphOptimizationLevel",
    "IOBinding",
    "InferenceSession",
    "InvalidModel",
    "ModelMetadata",
    "NodeArg",
    "NotBuilt",
    "OrtValue",
    "RunFailed",
    "RunOptions",
    "SessionOptions",
    "Unsupported",
    "compat",
    "get_available_providers",
    "get_device",
    "ops",
]

if TYPE_CHECKING:
    from . import backend as backend
else:

    def __getattr__(name: str) -> ModuleType:
        """`backend` needs the package onnx, so it is imported on first use."""
        if name == "backend":
            return importlib.import_module(".backend", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
