"""Lets packages that import onnxruntime run on tyke, unchanged.

```python
import tyke
tyke.compat.install()
import rapidocr
```
"""

import importlib.abc
import importlib.machinery
import importlib.metadata
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from . import _core, binding, errors, options, session

_NAME = "onnxruntime"
_LOG_LEVELS = [logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR, logging.CRITICAL]


def _needs_nothing(*_: Any, **__: Any) -> None:
    """tyke has no telemetry, no verbose log and no libraries to preload."""


def _set_seed(_seed: int) -> None:
    raise errors.Unsupported("tyke has no global seed; give each random operator its attribute `seed`")


_INTERFACE: dict[str, Any] = {
    "__version__": _core.FOLLOWED_VERSION,
    "ExecutionMode": options.ExecutionMode,
    "ExecutionOrder": options.ExecutionOrder,
    "GraphOptimizationLevel": options.GraphOptimizationLevel,
    "InferenceSession": session.InferenceSession,
    "IOBinding": binding.IOBinding,
    "ModelMetadata": session.ModelMetadata,
    "NodeArg": session.NodeArg,
    "OrtValue": binding.OrtValue,
    "RunOptions": options.RunOptions,
    "SessionIOBinding": binding.IOBinding,
    "SessionOptions": options.SessionOptions,
    "disable_telemetry_events": _needs_nothing,
    "enable_telemetry_events": _needs_nothing,
    "get_all_providers": session.get_available_providers,
    "get_available_providers": session.get_available_providers,
    "get_build_info": lambda: f"tyke {_core.VERSION}, which is not ONNX Runtime",
    "get_device": session.get_device,
    "get_version_string": lambda: _core.FOLLOWED_VERSION,
    "preload_dlls": _needs_nothing,
    "set_default_logger_severity": lambda level: logging.getLogger("tyke").setLevel(_LOG_LEVELS[level]),
    "set_default_logger_verbosity": _needs_nothing,
    "set_seed": _set_seed,
}
_EXCEPTIONS: dict[str, Any] = {
    "EPFail": errors.RunFailed,
    "EngineError": errors.RunFailed,
    "Fail": errors.Error,
    "InvalidArgument": errors.BadArgument,
    "InvalidGraph": errors.InvalidModel,
    "InvalidProtobuf": errors.InvalidModel,
    "NoModel": errors.InvalidModel,
    "NoSuchFile": errors.BadArgument,
    "NotImplemented": NotImplementedError,
    "RuntimeException": errors.RunFailed,
}
_MODULES: dict[str, dict[str, Any]] = {
    _NAME: _INTERFACE,
    f"{_NAME}.capi": {},
    f"{_NAME}.capi._pybind_state": _INTERFACE | _EXCEPTIONS,
    f"{_NAME}.capi.onnxruntime_inference_collection": _INTERFACE,
    f"{_NAME}.capi.onnxruntime_pybind11_state": _INTERFACE | _EXCEPTIONS,
}


class _Distribution(importlib.metadata.Distribution):
    """Packages ask for the installed version."""

    def read_text(self, filename: str) -> str | None:
        fields = f"Name: {_NAME}\nVersion: {_core.FOLLOWED_VERSION}\nSummary: tyke, in place of ONNX Runtime\n"
        return f"Metadata-Version: 2.1\n{fields}" if filename == "METADATA" else None

    def locate_file(self, path: str | os.PathLike[str]) -> Any:
        return Path(__file__).parent / path


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname not in _MODULES and fullname != f"{_NAME}.backend":
            return None
        return importlib.machinery.ModuleSpec(fullname, self, origin=__file__, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ not in _MODULES:
            sys.modules[module.__name__] = importlib.import_module("tyke.backend")
            return
        vars(module).update(_MODULES[module.__name__], __file__=__file__)
        if module.__name__ == _NAME:  # ONNX Runtime's own import brings these in too
            for name in _MODULES:
                importlib.import_module(name)

    def find_distributions(self, context: Any = None) -> Iterator[importlib.metadata.Distribution]:
        if getattr(context, "name", None) == _NAME:
            yield _Distribution()


_importer = _Importer()


def install() -> None:
    """Makes `import onnxruntime` give tyke, in this process and in those that it forks.

    Call it before anything has imported the real one. Calling it again does nothing.
    """
    if _importer in sys.meta_path:
        return
    if _NAME in sys.modules:
        raise errors.BadArgument("onnxruntime is imported already; call tyke.compat.install() before that")
    sys.meta_path.insert(0, _importer)
