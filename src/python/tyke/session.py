"""`InferenceSession`, as ONNX Runtime has it."""

import copy
import logging
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _core
from .binding import IOBinding, OrtValue
from .errors import BadArgument, Error, RunFailed, Unsupported
from .options import RunOptions, SessionOptions

_CPU = "CPUExecutionProvider"
_WARNING_LEVEL = 2
_log = logging.getLogger("tyke")

Providers = Sequence[str | tuple[str, Mapping[str, Any]]]


def get_available_providers() -> list[str]:
    """Only the CPU's."""
    return [_CPU]


def get_device() -> str:
    """Always `CPU`."""
    return "CPU"


@dataclass(frozen=True)
class NodeArg:
    """An input or output as the model declares it."""

    name: str
    type: str
    """Such as `tensor(float)`."""
    shape: list[int | str | None]
    """An open extent is its name, or None."""


@dataclass(frozen=True)
class ModelMetadata:
    """What a model says about itself."""

    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


def _stamp(path: bytes) -> tuple[int, int] | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return facts.st_size, facts.st_mtime_ns


class InferenceSession:
    """A model that is ready to run. Threads may share it, and it survives `fork` and pickling."""

    def __init__(
        self,
        path_or_bytes: str | bytes | os.PathLike[str],
        sess_options: SessionOptions | None = None,
        providers: Providers | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
        **hints: Any,
    ) -> None:
        """Loads a model from a path, or from the bytes of an `.onnx` file."""
        if not isinstance(path_or_bytes, str | os.PathLike | bytes | bytearray | memoryview):
            raise TypeError(f"a model is a path or bytes, and not {type(path_or_bytes).__name__}")
        if hints.get("read_config_from_model"):
            raise Unsupported("tyke does not read session options from a model")
        self._options = options = copy.deepcopy(sess_options or SessionOptions())
        if not isinstance(options.intra_op_num_threads, int):
            raise BadArgument(f"intra_op_num_threads is {options.intra_op_num_threads!r}, and no whole number")
        options.intra_op_num_threads = max(options.intra_op_num_threads, 0)
        self.set_providers(providers)
        if isinstance(path_or_bytes, str | os.PathLike):
            self._source, self._is_path = os.fsencode(os.path.abspath(path_or_bytes)), True
            if b"\0" in self._source:
                raise BadArgument(f"the path {path_or_bytes!r} has a null character")
        else:
            self._source, self._is_path = bytes(path_or_bytes), False
        self._stamp = _stamp(self._source) if self._is_path else None
        said = ["tyke keeps no profile here; use `tyke bench --profile`"] if options.enable_profiling else []
        self._session = _core.open_session(self._source, self._is_path, options, said)
        for message in said if options.log_severity_level <= _WARNING_LEVEL else []:
            _log.warning("%s", message)

    def run(
        self, output_names: Iterable[str] | None, input_feed: Mapping[str, Any], run_options: RunOptions | None = None
    ) -> list[Any]:
        """Computes the named outputs, or all for None, and skips the work that they do not need.

        A tensor is an array, a sequence a list, a map a dict and an empty optional None. Inputs may also be nested
        lists, or tensors of another library that has DLPack. Other threads run meanwhile, and Ctrl-C ends it.
        """
        if isinstance(output_names, str):
            raise BadArgument(f"the outputs are a list of names, such as [{output_names!r}]")
        names = [] if output_names is None else list(output_names)
        return self._session.run(names, dict(input_feed), (), run_options._terminator if run_options else None)

    def run_with_ort_values(
        self,
        output_names: Iterable[str] | None,
        input_dict_ort_values: Mapping[str, OrtValue],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        """As `run`, with wrapped results."""
        return [OrtValue(each) for each in self.run(output_names, input_dict_ort_values, run_options)]

    def run_async(
        self,
        output_names: Iterable[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: Any,
        run_options: RunOptions | None = None,
    ) -> None:
        """Runs on a new thread, which then calls `callback(results, user_data, message of a failure)`."""

        def work(feed: dict[str, Any]) -> None:
            try:
                results, failure = self.run(output_names, feed, run_options), ""
            except Error as error:
                results, failure = [], str(error)
            callback(results, user_data, failure)

        threading.Thread(target=work, args=[dict(input_feed)]).start()

    def io_binding(self) -> IOBinding:
        """A new binding, for `run_with_iobinding`."""
        return IOBinding(self)

    def run_with_iobinding(self, iobinding: IOBinding, run_options: RunOptions | None = None) -> None:
        """Computes the bound outputs from the bound inputs."""
        if not iobinding._buffers:
            raise BadArgument("no output is bound")
        iobinding._results = None
        iobinding._results = self._session.run(
            list(iobinding._buffers),
            dict(iobinding._inputs),
            tuple(iobinding._buffers.values()),
            run_options._terminator if run_options else None,
        )

    def get_inputs(self) -> list[NodeArg]:
        """The inputs that a run must be given."""
        return [NodeArg(*each) for each in self._session.inputs()]

    def get_outputs(self) -> list[NodeArg]:
        """The outputs, in the order in which `run` gives them."""
        return [NodeArg(*each) for each in self._session.outputs()]

    def get_overridable_initializers(self) -> list[NodeArg]:
        """The inputs that have a default."""
        return [NodeArg(*each) for each in self._session.overridable_initializers()]

    def get_modelmeta(self) -> ModelMetadata:
        """The model's producer, descriptions and metadata."""
        return ModelMetadata(*self._session.metadata())

    def get_session_options(self) -> SessionOptions:
        """A copy of the options that the session was made with."""
        return copy.deepcopy(self._options)

    def get_providers(self) -> list[str]:
        """Only the CPU's."""
        return [_CPU]

    def get_provider_options(self) -> dict[str, dict[str, Any]]:
        """The CPU's provider has none."""
        return {_CPU: {}}

    def set_providers(self, providers: Providers | None = None, provider_options: object = None) -> None:
        """Warns of each provider but the CPU's, as ONNX Runtime does of one that it lacks."""
        for provider in providers or []:
            name = provider if isinstance(provider, str) else provider[0]
            if name != _CPU:
                warnings.warn(f"tyke has no provider {name!r}, and runs on the CPU", stacklevel=2)

    def disable_fallback(self) -> None:
        """There is no other provider to fall back on."""

    def enable_fallback(self) -> None:
        """There is no other provider to fall back on."""

    def end_profiling(self) -> str:
        """No profile is kept, so the name of its file is empty."""
        return ""

    def __reduce__(self) -> tuple[Any, ...]:
        """The pickle holds the model and its external data. Past ONNX's limit of 2 GB it holds the path."""
        source: str | bytes = self._source
        if self._is_path:
            if _stamp(self._source) != self._stamp:
                raise BadArgument(f"cannot pickle the session: {os.fsdecode(source)} has changed since it was loaded")
            try:
                source = _core.with_data_inside(self._source, self._options)
            except RunFailed:
                source = os.fsdecode(source)
        options = self.get_session_options()
        options.optimized_model_filepath = ""
        return InferenceSession, (source, options)
