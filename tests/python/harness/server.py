"""The client of `tests/serve`, which runs one model for each request, so that a case costs no process start.

Integers are little-endian uint32, and a blob is a length and that many bytes.
Request: options blob, model blob, count, one blob for each input.
Reply: exit code, message blob, count, a kind and a blob for each output.
"""

import atexit
import enum
import os
import select
import struct
import subprocess
import tempfile
import time

from onnx import MapProto, OptionalProto, SequenceProto, TensorProto

from .models import fed_inputs, named_inputs, node_model
from .program import build_folder, is_sanitized
from .protos import from_proto, to_proto
from .types import Type

_OUTPUT_KINDS = (TensorProto, SequenceProto, OptionalProto, MapProto)


class Code(enum.IntEnum):
    BAD_ARGUMENT = 2
    INVALID_MODEL = 3
    NOT_BUILT = 4
    UNSUPPORTED = 5
    RUN_FAILED = 6


class TykeError(Exception):
    """tyke refused the model or its inputs."""

    def __init__(self, code, message):
        self.code, self.message = Code(code), message
        super().__init__(f"{self.code.name.lower()}: {message}")


class ServerDied(AssertionError):
    """tyke crashed or hung. The next request starts a new server."""


class Server:
    def __init__(self, command=None):
        self._command = command or [build_folder() / "tests" / "serve"]
        self._process = None

    def request(self, options, model, inputs, timeout):
        """Takes serialized messages, and returns the outputs as messages."""
        if self._process is None:
            self._start()
        timeout *= 5 if is_sanitized() else 1
        self._deadline = time.monotonic() + timeout
        try:
            self._write(b"".join([_blob(options.encode()), _blob(model), _number(len(inputs)), *map(_blob, inputs)]))
            code, message = self._read_number(), self._read_blob().decode(errors="replace")
            outputs = [(self._read_number(), self._read_blob()) for _ in range(self._read_number())]
        except TimeoutError:
            raise ServerDied(f"no answer within {timeout} s: {self.stop()}") from None
        except (EOFError, BrokenPipeError):
            raise ServerDied(f"the server crashed: {self.stop(patience=5)}") from None
        except BaseException:  # an interrupted exchange would leave the pipes out of step
            self.stop()
            raise
        if code != 0:
            raise TykeError(code, message)
        return [_OUTPUT_KINDS[kind].FromString(data) for kind, data in outputs]

    def stop(self, patience=0):
        """Ends the process, and returns its exit code and last words."""
        process, self._process = self._process, None
        if process is None:
            return ""
        with process, self._log:
            process.stdin.close()
            try:
                process.wait(patience)
            except subprocess.TimeoutExpired:
                process.kill()
            code = process.wait()
            self._log.seek(0)
            return f"exit code {code}\n{self._log.read()[-4000:].decode(errors='replace')}"

    def _start(self):
        self._log = tempfile.TemporaryFile()
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=self._log, bufsize=0)
        os.set_blocking(self._process.stdin.fileno(), False)
        self._received = bytearray()

    def _wait(self, readers, writers):
        if not any(select.select(readers, writers, [], max(0, self._deadline - time.monotonic()))):
            raise TimeoutError

    def _write(self, data):
        rest = memoryview(data)
        while rest:
            self._wait([], [self._process.stdin])
            rest = rest[self._process.stdin.write(rest) or 0 :]

    def _read(self, size):
        while len(self._received) < size:
            self._wait([self._process.stdout], [])
            chunk = self._process.stdout.read(1 << 16)
            if not chunk:
                raise EOFError
            self._received += chunk
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def _read_number(self):
        return struct.unpack("<I", self._read(4))[0]

    def _read_blob(self):
        return self._read(self._read_number())


def _number(value):
    return struct.pack("<I", value)


def _blob(data):
    return _number(len(data)) + data


def capped_server(address_space):
    """A sanitizer reserves terabytes of addresses, so there the cap is on the memory in use."""
    serve = build_folder() / "tests" / "serve"
    if not is_sanitized():
        return Server(["prlimit", f"--as={address_space}", serve])
    caps = f"allocator_may_return_null=1:max_allocation_size_mb={address_space >> 20}"
    return Server(["env", f"ASAN_OPTIONS={caps}:hard_rss_limit_mb={address_space >> 19}", serve])


_server = Server()
atexit.register(_server.stop, patience=5)


def request(options, content):
    """Sends a model's bytes as they are, without inputs, and returns the messages of the reply."""
    return _server.request(options, content, [], timeout=120)


def run(model, inputs=(), timeout=120, server=_server, **options):
    """Runs a ModelProto on inputs given in order or by name, and returns the list of its outputs.

    The options are the server's: `threads=2`, `passes="off"`, `strict=True`, `allow_newer_opset=True`, the limits
    `memory`, `trips` and `time`, `callers=3` for the outputs of so many runs at once, and `discard=True` for none.
    `kernels="Add:float,Not"` hides all other kernels, and `program=True` appends an output that lists the nodes as
    they run.
    """
    words = [name if value is True else f"{name}={value}" for name, value in options.items() if value is not False]
    types = [Type.from_proto(declared.type) for declared in fed_inputs(model)]
    values = named_inputs(model, inputs).values()
    blobs = [to_proto(value, declared).SerializeToString() for value, declared in zip(values, types, strict=True)]
    return [from_proto(output) for output in server.request(" ".join(words), model.SerializeToString(), blobs, timeout)]


def run_node(op, inputs, /, options=None, **arguments):
    """Runs one operator, and returns the list of its outputs. Takes `node_model`'s arguments, and `run`'s options."""
    return run(*node_model(op, inputs, **arguments), **(options or {}))
