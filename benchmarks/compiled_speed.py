#!/usr/bin/env python3
"""Times compiled models beside a session on this CPU, on one thread. Use it through `tools/dev exec python`."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from zoo import WORKLOADS, write_inputs
from zoo.running import relative_error, tyke, tyke_outputs

INCLUDE = Path(__file__).resolve().parent.parent / "include"
RUNS, ROUNDS = 21, 7

HOST = """
#include <chrono>
#include <cstdio>
#include "model.hpp"
using namespace tyke_model;
alignas(64) std::byte arena[arena_bytes], weights[weights_bytes];
alignas(64) float x[input_0_bytes / 4], y[output_0_bytes / 4];
int main() {
  if (!std::fread(weights, sizeof weights, 1, std::fopen("weights.bin", "rb"))) return 1;
  if (!std::fread(x, sizeof x, 1, std::fopen("x.bin", "rb"))) return 1;
  for (int i = 0; i < RUNS; ++i) {
    const auto start = std::chrono::steady_clock::now();
    if (!run(x, y, arena, weights).ok()) return 1;
    std::printf("%f\\n", std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return !std::fwrite(y, sizeof y, 1, std::fopen("y.bin", "wb"));
}
"""


def measure(name: str, folder: Path) -> str:
    model, inputs = WORKLOADS[name].model(), WORKLOADS[name].inputs()
    [(feed, x)] = inputs.items()
    shape = f"{feed}={','.join(map(str, x.shape))}"
    tyke("compile", model, "--shape", shape, "-o", folder / "model.hpp", "--weights", folder / "weights.bin")
    x.tofile(folder / "x.bin")
    (folder / "host.cpp").write_text(HOST)
    flags = ["-std=c++20", "-O2", "-march=native", f"-DRUNS={RUNS}", f"-I{INCLUDE}", f"-isystem{sys.prefix}/include"]
    subprocess.run([*shlex.split(os.environ.get("CXX", "c++")), *flags, "host.cpp"], cwd=folder, check=True)
    bench = ["bench", model, "--input-dir", write_inputs(folder, inputs), "--threads=1", f"--runs={RUNS}", "--json"]
    rounds = [
        (
            median(map(float, subprocess.check_output(folder / "a.out", cwd=folder).split())),
            json.loads(tyke(*bench))["median_ms"],
        )
        for _ in range(ROUNDS)
    ]
    [expected] = tyke_outputs(model, inputs)
    error = relative_error([np.fromfile(folder / "y.bin", np.float32).reshape(expected.shape)], [expected])
    speed = median(session / compiled for compiled, session in rounds)
    return f"| {name} | {median(compiled for compiled, _ in rounds):.2f} | {speed:.2f} | {error:.1g} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = ["mobilenet_v3", "mobilenet_v3_qdq"]
    parser.add_argument("models", nargs="*", default=default, help="workloads of one float input and one output")
    print("| model | compiled, ms | a session's time over that | difference |\n|---|--:|--:|--:|")
    for name in parser.parse_args().models:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(name, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
