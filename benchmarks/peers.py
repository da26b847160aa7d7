"""ONNX Runtime and OpenVINO at their best settings, each in a process of its own that waits for its turns."""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from zoo import Inputs

Run = Callable[[], Any]
Loader = Callable[[Path, Inputs, int], tuple[Run, Run]]


def _onnxruntime() -> Loader:
    import onnxruntime

    def load(model: Path, inputs: Inputs, threads: int) -> tuple[Run, Run]:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return (lambda: session.run(None, inputs),) * 2

    return load


def _openvino() -> Loader:
    import openvino

    def load(model: Path, inputs: Inputs, threads: int) -> tuple[Run, Run]:
        """It compiles for the inputs' exact shapes, and reads and writes its own tensors."""
        core = openvino.Core()
        graph = core.read_model(model)
        graph.reshape({name: list(value.shape) for name, value in inputs.items()})
        settings = {"INFERENCE_PRECISION_HINT": "f32", "CPU_DENORMALS_OPTIMIZATION": "YES", "NUM_STREAMS": 1}
        settings |= {"INFERENCE_NUM_THREADS": threads, "ENABLE_HYPER_THREADING": "YES", "ENABLE_CPU_PINNING": "NO"}
        request = core.compile_model(graph, "CPU", settings).create_infer_request()
        for name, value in inputs.items():
            request.set_tensor(name, openvino.Tensor(value))
        return lambda: request.infer(share_outputs=True), lambda: [each.data for each in request.output_tensors]

    return load


PEERS = {"ONNX Runtime": _onnxruntime, "OpenVINO": _openvino}


@dataclass(frozen=True)
class Start:
    """What a peer reports after its first run. Python, its modules and their start-up are not counted."""

    outputs: list[np.ndarray]
    first_result_ms: float
    peak_mb: float


def _resident_mb(field: str) -> float:
    """VmRSS or VmHWM. NaN on a system without /proc."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field)), float("nan"))


def _seconds_of(run: Run) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def _serve(pipe: Connection, name: str, model: Path, inputs: Inputs, threads: int) -> None:
    load = PEERS[name]()
    before, start = _resident_mb("VmRSS"), time.perf_counter()
    try:
        run, outputs = load(model, inputs, threads)
        run()
    except Exception as refusal:
        pipe.send(str(refusal))
        return
    first = time.perf_counter() - start
    run()
    peak = _resident_mb("VmHWM") - before
    pipe.send(Start(outputs(), 1000 * first, peak))
    while runs := pipe.recv():
        run()  # another engine has had the caches
        median = statistics.median(_seconds_of(run) for _ in range(runs))
        time.sleep(0.03)  # its workers spin for a while
        pipe.send(1000 * median)


class Peer:
    """`start` is a `Start`, or the message with which the peer refused the model."""

    def __init__(self, name: str, model: Path, inputs: Inputs, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, name, model, inputs, threads), daemon=True)
        self._process.start()
        theirs.close()
        self.start: Start | str = self._pipe.recv()

    def median_ms(self, runs: int) -> float:
        self._pipe.send(runs)
        return float(self._pipe.recv())

    def close(self) -> None:
        self._process.kill()
        self._process.join()
