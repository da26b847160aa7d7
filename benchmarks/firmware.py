#!/usr/bin/env python3
"""Compiles models for a Cortex-M4, runs them under qemu and says what they take: `tools/dev firmware`."""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zoo import WORKLOADS
from zoo.running import exact_onnxruntime_outputs, tyke

RUN = Path(__file__).resolve().parent.parent / "examples/firmware/run.sh"
MLPERF_TINY = [
    f"{name}_qdq" for name in ("keyword_spotting", "visual_wake_words", "image_classification", "anomaly_detection")
]
CPUS = {
    "m4f": ["-mcpu=cortex-m4", "-mfloat-abi=hard"],
    "m4": ["-mcpu=cortex-m4", "-mfloat-abi=soft"],
    "m0": ["-mcpu=cortex-m0"],
}

# Gives emx-onnx-cgen's C function the interface of a compiled model.
PEER_HEADER = """
#include "tyke/core/status.hpp"
extern "C" void model(const float*, float*);
namespace tyke_model {{
constexpr std::size_t arena_bytes = 1, input_0_bytes = {}, output_0_bytes = {};
inline tyke::Status run(const float* x, float* y, std::byte*) {{ return model(x, y), tyke::Status(); }}
}}
"""


@dataclass(frozen=True)
class Measures:
    flash: int
    static_ram: int
    stack: int
    instructions: int
    output: np.ndarray


def call(*command: object, **options: Path) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=options.get("cwd"))
    if done.returncode != 0:
        sys.exit(f"{done.args[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_firmware(folder: Path, x: np.ndarray, like: np.ndarray, flags: list[str]) -> Measures:
    """Around the folder's model.hpp."""
    x.tofile(folder / "input.bin")
    figures = {name: int(number) for name, number in map(str.split, call(RUN, folder, *flags).splitlines())}
    return Measures(**figures, output=np.fromfile(folder / "output.bin", like.dtype).reshape(like.shape))


def measure(model: Path, x: np.ndarray, like: np.ndarray, folder: Path, flags: list[str]) -> Measures:
    tyke("compile", model, "-o", folder / "model.hpp")
    return run_firmware(folder, x, like, flags)


def measure_peer(model: Path, x: np.ndarray, like: np.ndarray, folder: Path, flags: list[str]) -> Measures:
    generator = Path(os.environ["TYKE_DEPS"], "emx/bin/emx-onnx-cgen")
    without_files_or_heap = ["--large-weight-threshold", "0", "--large-temp-threshold", "0"]
    call(generator, "compile", model, folder / "peer.c", "--model-name", "model", *without_files_or_heap)
    call("arm-none-eabi-gcc", *flags, "-mthumb", "-ffunction-sections", "-fdata-sections", "-c", "peer.c", cwd=folder)
    (folder / "model.hpp").write_text(PEER_HEADER.format(x.nbytes, like.nbytes))
    return run_firmware(folder, x, like, [*flags, "peer.o"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev firmware", description=__doc__)
    parser.add_argument(
        "models", nargs="*", metavar="NAME", help="a workload of tools/zoo; by default MLPerf Tiny's four"
    )
    parser.add_argument("--cpu", choices=list(CPUS), default="m4f", help="m4 and m0 have no FPU")
    parser.add_argument("--optimization", choices=["2", "s"], default="2")
    parser.add_argument("--peer", action="store_true", help="also measure the code of emx-onnx-cgen, for float models")
    options = parser.parse_args()
    if unknown := [name for name in options.models if name not in WORKLOADS]:
        parser.error(f"there is no workload {unknown[0]}")

    print(
        "| model | flash, kB | RAM with stack, kB | stack, bytes | million instructions | from ONNX Runtime |\n|---"
        + "|--:" * 5
        + "|"
    )
    for name in options.models or MLPERF_TINY:
        model, inputs = WORKLOADS[name].model(), WORKLOADS[name].inputs()
        [x], [expected] = inputs.values(), exact_onnxruntime_outputs(model, inputs)
        for label, how in [(name, measure), *[(f"{name}, emx-onnx-cgen", measure_peer)] * options.peer]:
            with tempfile.TemporaryDirectory() as folder:
                found = how(model, x, expected, Path(folder), [f"-O{options.optimization}", *CPUS[options.cpu]])
            cells = [label, f"{found.flash / 1e3:.1f}", f"{(found.static_ram + found.stack) / 1e3:.1f}", found.stack]
            cells += [f"{found.instructions / 1e6:.2f}", f"{np.abs(found.output - expected).max():.1g}"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
