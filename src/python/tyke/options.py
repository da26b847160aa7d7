"""The options of sessions and runs, with ONNX Runtime's names."""

import enum
import os
from dataclasses import dataclass, field
from typing import Any, NoReturn

from . import _core
from .errors import BadArgument, Unsupported


class GraphOptimizationLevel(enum.IntEnum):
    """Every level but the first runs all of tyke's passes."""

    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    """A hint. tyke runs one node at a time, on several threads."""

    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(enum.IntEnum):
    """A hint."""

    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


def _entry(entries: dict[str, str], key: str) -> str:
    if key not in entries:
        raise BadArgument(f"there is no config entry {key!r}")
    return entries[key]


@dataclass(slots=True, kw_only=True)
class SessionOptions:
    """How a session is made. The fields without a description are hints that tyke accepts and does not need."""

    intra_op_num_threads: int = 0
    """0 gives a thread for each core that the process may use."""
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    """`ORT_DISABLE_ALL` runs the nodes as the file has them."""
    optimized_model_filepath: str | os.PathLike[str] = ""
    """Where to save the optimised model, as standard ONNX."""
    log_severity_level: int = -1
    """Above 2, the loader's warnings do not go to the logger `tyke`."""
    inter_op_num_threads: int = 0
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    enable_profiling: bool = False
    profile_file_prefix: str = "onnxruntime_profile_"
    log_verbosity_level: int = 0
    logid: str = ""
    use_deterministic_compute: bool = False
    use_per_session_threads: bool = True
    _entries: dict[str, str] = field(default_factory=dict, init=False)
    _extents_by_name: dict[str, int] = field(default_factory=dict, init=False)
    _extents_by_denotation: dict[str, int] = field(default_factory=dict, init=False)
    _initializers: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def add_session_config_entry(self, key: str, value: str) -> None:
        """Sets one of ONNX Runtime's entries, or one of tyke's own, such as `tyke.time_limit_ms`."""
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        """The value that `add_session_config_entry` gave the key."""
        return _entry(self._entries, key)

    def add_free_dimension_override_by_name(self, name: str, extent: int) -> None:
        """Fixes each open extent of this name, such as `batch`."""
        self._extents_by_name[name] = extent

    def add_free_dimension_override_by_denotation(self, denotation: str, extent: int) -> None:
        """Fixes each extent with this denotation, such as `DATA_BATCH`."""
        self._extents_by_denotation[denotation] = extent

    def add_initializer(self, name: str, value: Any) -> None:
        """Replaces the model's weight of this name by an array or `OrtValue` of the same type and shape."""
        self._initializers[name] = value

    def add_external_initializers(self, *_: Any) -> NoReturn:
        """Raises `Unsupported`."""
        raise Unsupported("external data must be in files; name their folder in the config entry " + _DATA_FOLDER)

    add_external_initializers_from_files_in_memory = add_external_initializers

    def register_custom_ops_library(self, path: str) -> NoReturn:
        """Raises `Unsupported`."""
        raise Unsupported(f"tyke cannot load ONNX Runtime's custom operators, such as those in {path!r}")


_DATA_FOLDER = "session.model_external_initializers_file_folder_path"


@dataclass(slots=True, kw_only=True)
class RunOptions:
    """Lets another thread end a run. The fields are hints that tyke accepts and does not need."""

    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    only_execute_path_to_fetches: bool = False
    _entries: dict[str, str] = field(default_factory=dict, init=False)
    _terminator: _core.Terminator = field(default_factory=_core.Terminator, init=False, repr=False)

    @property
    def terminate(self) -> bool:
        """While it is true, every run with these options fails with `RunFailed`, also one that has begun."""
        return self._terminator.is_set

    @terminate.setter
    def terminate(self, value: bool) -> None:
        self._terminator.is_set = bool(value)

    def add_run_config_entry(self, key: str, value: str) -> None:
        """Sets one of ONNX Runtime's entries. They are all hints."""
        _core.check_run_entry(key, value)
        self._entries[key] = value

    def get_run_config_entry(self, key: str) -> str:
        """The value that `add_run_config_entry` gave the key."""
        return _entry(self._entries, key)

    def add_active_adapter(self, _adapter: Any) -> NoReturn:
        """Raises `Unsupported`."""
        raise Unsupported("tyke has no LoRA adapters; feed the adapter's weights as inputs")
