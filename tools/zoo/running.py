"""Runs a model file in tyke and in ONNX Runtime."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

from . import Inputs, write_inputs


def tyke(*arguments: object) -> str:
    """Runs the program in `$TYKE_BUILD`, by default `build`, and returns what it printed."""
    folder = Path(os.environ.get("TYKE_BUILD") or Path(__file__).resolve().parents[2] / "build")
    command = [str(folder.resolve() / "tyke"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}: exit {done.returncode}\n{done.stderr}")
    return done.stdout


def tyke_outputs(model: Path, inputs: Inputs) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as name:
        folder = write_inputs(Path(name), inputs)
        tyke("run", model, "--input-dir", folder, "--output-dir", folder)
        count = len(list(folder.glob("output_*.pb")))
        return [numpy_helper.to_array(onnx.load_tensor(folder / f"output_{index}.pb")) for index in range(count)]


def onnxruntime_session(model: Path, threads: int = 1) -> onnxruntime.InferenceSession:
    """At the default optimisation level."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def onnxruntime_outputs(model: Path, inputs: Inputs) -> list[np.ndarray]:
    return onnxruntime_session(model).run(None, inputs)


def exact_onnxruntime_outputs(model: Path, inputs: Inputs) -> list[np.ndarray]:
    """By default its sums of int8 products saturate on a CPU without VNNI."""
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]).run(None, inputs)


def relative_error(outputs: list[np.ndarray], expected: list[np.ndarray]) -> float:
    """The worst difference in any output, as a share of that output's largest value. NaN if either has one."""
    errors = []
    for got, want in zip(outputs, expected, strict=True):
        if got.shape != want.shape:
            raise ValueError(f"got shape {got.shape}, expected {want.shape}")
        errors.append(np.abs(got.astype(np.float64) - want).max() / np.abs(want).max())
    return float(np.max(errors))
