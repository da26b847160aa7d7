#!/usr/bin/env python3
"""Measures program sizes and compile times against their budgets: `tools/dev sizes`.

Each row is `examples/run_model`, stripped, built from cold at -O2 for AVX2 with unused sections dropped and optional
features off. The last is the compiled demo. The exit code is 1 if a size passes its budget.
"""

import argparse
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import onnx

from chart import Bar, bar_chart
from zoo import WORKLOADS

ROOT = Path(__file__).resolve().parent.parent
DIGITS = ROOT / "examples/demo/digits.onnx"
CPU = ["-march=x86-64-v3"] if platform.machine() == "x86_64" else []
FLOAT32 = "float,int32,int64,bool"
NARROW = "float16,bfloat16,float8e4m3fn,float8e4m3fnuz,float8e5m2,float8e5m2fnuz"
FULL_BUDGET = 3_200_000
ONNX_RUNTIME_BYTES = 27_200_000

DEMO_HOST = """
#include "model.hpp"
alignas(64) std::byte arena[tyke_model::arena_bytes];
float image[64], scores[10];
int main() { return tyke_model::run(image, scores, arena).ok() ? 0 : 1; }
"""


@dataclass(frozen=True)
class Row:
    label: str
    size: int
    seconds: float | None
    budget: float | None = None


def call(*command: object, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=os.environ | (env or {}))
    if done.returncode != 0:
        sys.exit(f"{shlex.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class Measures:
    def __init__(self, folder: Path, cached: bool) -> None:
        self.folder = folder
        self.cached = cached
        self.float32_size: int | None = None

    def stripped_size(self, program: Path) -> int:
        call("strip", program, "-o", self.folder / "stripped")
        return (self.folder / "stripped").stat().st_size

    def run_model(self, name: str, *options: str, model: Path = DIGITS) -> tuple[Path, float | None]:
        """Builds the program and checks that it runs the model. Rows share no cache, so each time is from cold."""
        build = self.folder / name
        env = {} if self.cached else {"CCACHE_DISABLE": "1"}
        flags = f"-Dcpp_args={' '.join(CPU)}"
        call("meson", "setup", build, ROOT, "-Dauto_features=disabled", "-Doptimization=2", flags, *options, env=env)
        start = time.monotonic()
        call("ninja", "-C", build, "examples/run_model", env=env)
        seconds = time.monotonic() - start
        call(build / "examples/run_model", model)
        return build / "examples/run_model", None if self.cached else seconds

    def profile(self, name: str, budget: int | None = None) -> Row:
        program, seconds = self.run_model(name, f"-Dprofile={name}")
        return Row(f"`{name}`", self.stripped_size(program), seconds, budget)

    def full(self) -> Row:
        return self.profile("full", FULL_BUDGET)

    def shared_full(self) -> Row:
        """A quick stand-in for `full`: the build that the tests use, for this CPU and with the optional features."""
        call("ninja", "-C", ROOT / "build", "examples/run_model")
        return Row("`full`, as tested", self.stripped_size(ROOT / "build/examples/run_model"), None, FULL_BUDGET)

    def float32(self) -> Row:
        row = self.profile("float32")
        self.float32_size = row.size
        return row

    def narrow(self) -> Row:
        base = self.float32_size or self.float32().size
        program, seconds = self.run_model("narrow", f"-Dtypes={FLOAT32},{NARROW}")
        return Row("`float32` and the six narrow floats", self.stripped_size(program), seconds, 1.25 * base)

    def minilm(self) -> Row:
        model = WORKLOADS["minilm_16"].model()
        call(ROOT / "build/tyke", "select", model, "-o", self.folder / "minilm.hpp")
        program, seconds = self.run_model("minilm", f"-Dconfig={self.folder / 'minilm.hpp'}", model=model)
        return Row("selected for MiniLM", self.stripped_size(program), seconds, 900_000)

    def compiled(self) -> Row:
        image = onnx.load(DIGITS).graph.input[0].name
        summary = call(
            ROOT / "build/tyke", "compile", DIGITS, "-o", self.folder / "model.hpp", "--shape", f"{image}=1,1,8,8"
        )
        [weights] = re.findall(r"(\d+) bytes of weights", summary)
        compiler = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++20", "-Os", *CPU, "-DNDEBUG"]
        compiler += ["-fno-exceptions", "-fno-rtti", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
        compiler += [f"-I{ROOT}/include", f"-isystem{sys.prefix}/include"]
        sizes = []
        for source in ("int main() {}", DEMO_HOST):
            (self.folder / "host.cpp").write_text(source)
            start = time.monotonic()
            call(*compiler, self.folder / "host.cpp", "-o", self.folder / "host")
            seconds = time.monotonic() - start
            call(self.folder / "host")
            sizes.append(self.stripped_size(self.folder / "host"))
        return Row("the compiled demo, at `-Os`", sizes[1] - sizes[0] - int(weights), seconds, 32_000)


ROWS: dict[str, Callable[[Measures], Row]] = {
    "full": Measures.full,
    "float32": Measures.float32,
    "narrow": Measures.narrow,
    "minilm": Measures.minilm,
    "compiled": Measures.compiled,
    "shared_full": Measures.shared_full,
}


def kilobytes(size: float | None) -> str:
    return "" if size is None else f"{size / 1000:,.0f} kB"


def chart(rows: list[Row]) -> str:
    peer = Bar("ONNX Runtime 1.26", ONNX_RUNTIME_BYTES, kilobytes(ONNX_RUNTIME_BYTES), is_peer=True)
    return bar_chart([peer, *(Bar(row.label.replace("`", ""), row.size, kilobytes(row.size)) for row in rows)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=[name for name in ROWS if name != "shared_full"])
    parser.add_argument("--cached", action="store_true", help="let ccache help, and give no build times")
    parser.add_argument("--chart", type=Path, help="write an SVG chart here")
    arguments = parser.parse_args()
    rows = []
    print("| build | size | budget | compile time |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=ROOT, prefix="build-sizes-") as folder:
        measures = Measures(Path(folder), arguments.cached)
        for name in arguments.rows:
            rows.append(row := ROWS[name](measures))
            seconds = "" if row.seconds is None else f"{row.seconds:.0f} s"
            print(f"| {row.label} | {kilobytes(row.size)} | {kilobytes(row.budget)} | {seconds} |", flush=True)
    if arguments.chart:
        arguments.chart.write_text(chart(rows))
    over = [row.label for row in rows if row.budget is not None and row.size > row.budget]
    if over:
        print(f"over budget: {', '.join(over)}", file=sys.stderr)
    return 1 if over else 0


if __name__ == "__main__":
    sys.exit(main())
