#!/usr/bin/env python3
"""Times tyke beside ONNX Runtime: `tools/dev build && tools/dev exec python benchmarks/compare.py`.

The outputs are compared first. Then the two take turns, each round in a fresh process, and the table gives the
median over the rounds. A ratio above 1 means that tyke is better. With --types, tyke runs the model as
`tyke convert` rewrites it, and ONNX Runtime still runs it in float, its fastest float type on most CPUs.
Its times include the call from Python, some microseconds, which matters only for ten_nodes.
"""

import argparse
import json
import multiprocessing
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import ml_dtypes
import numpy as np
import onnxruntime
from chart import Bar, bar_chart

from zoo import FLOAT_TOLERANCE, WORKLOADS, Inputs, write_inputs
from zoo.running import onnxruntime_outputs, onnxruntime_session, relative_error, tyke, tyke_outputs

SUITE = [
    "resnet50",
    "mobilenet_v2",
    "light_densenet121",
    "light_squeezenet",
    "minilm_16",
    "minilm_128",
    "vit_base",
    "whisper_encoder",
    "gpt2_step",
]

# The largest error, as a share of the largest output. Those of the narrow types catch faults, not rounding.
TOLERANCES = {"float": FLOAT_TOLERANCE, "float16": 0.02, "bfloat16": 0.1, "float8e4m3fn": 0.3}


@dataclass(frozen=True)
class Timing:
    median_ms: float
    first_result_ms: float
    peak_mb: float


@dataclass(frozen=True)
class Row:
    model: str
    type: str
    threads: int
    error: float
    tyke: Timing
    onnxruntime: Timing

    def ratio(self, field: str) -> float:
        return float(getattr(self.onnxruntime, field) / getattr(self.tyke, field))


def resident_mb(field: str) -> float:
    """VmRSS or VmHWM. NaN on a system without /proc."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field)), float("nan"))


def time_onnxruntime_here(model: Path, inputs: Inputs, threads: int, runs: int) -> Timing:
    """Python, its modules and their start-up are not counted."""
    before, start = resident_mb("VmRSS"), time.perf_counter()
    session = onnxruntime_session(model, threads)
    session.run(None, inputs)
    first, times = time.perf_counter() - start, []
    for _ in range(runs):
        start = time.perf_counter()
        session.run(None, inputs)
        times.append(time.perf_counter() - start)
    return Timing(1000 * statistics.median(times), 1000 * first, resident_mb("VmHWM") - before)


def time_onnxruntime(model: Path, inputs: Inputs, threads: int, runs: int) -> Timing:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(time_onnxruntime_here, (model, inputs, threads, runs))


def time_tyke(model: Path, inputs: Path, threads: int, runs: int) -> Timing:
    found = json.loads(tyke("bench", model, "--input-dir", inputs, "--threads", threads, "--runs", runs, "--json"))
    return Timing(found["median_ms"], found["load_ms"] + found["first_ms"], found["peak_rss_bytes"] / 1e6)


def median_of(timings: list[Timing]) -> Timing:
    return Timing(*np.median([list(asdict(timing).values()) for timing in timings], axis=0).tolist())


def in_type(model: Path, inputs: Inputs, element: str, folder: Path) -> tuple[Path, Inputs]:
    if element == "float":
        return model, inputs
    tyke("convert", model, "--to", element, "-o", folder / "model.onnx")
    dtype = {"float16": np.float16, "bfloat16": ml_dtypes.bfloat16}.get(element, np.float32)
    return folder / "model.onnx", {k: v.astype(dtype) if v.dtype == np.float32 else v for k, v in inputs.items()}


def measure(name: str, element: str, options: argparse.Namespace) -> Iterator[Row]:
    model, inputs = WORKLOADS[name].model(), WORKLOADS[name].inputs()
    with tempfile.TemporaryDirectory() as temporary:
        own_model, own_inputs = in_type(model, inputs, element, Path(temporary))
        # The first output is the model's answer. The others, such as a cache, matter only through it.
        error = relative_error(tyke_outputs(own_model, own_inputs)[:1], onnxruntime_outputs(model, inputs)[:1])
        if not error <= max(WORKLOADS[name].tolerance, TOLERANCES[element]):
            sys.exit(f"{name} in {element}: the outputs differ by {error:.2g} of the largest")
        folder = write_inputs(Path(temporary), own_inputs)
        for threads in options.threads:
            estimate_ms = time_tyke(own_model, folder, threads, 1).median_ms
            runs = int(np.clip(1000 * options.seconds / max(estimate_ms, 1e-3), 3, 50_000))
            ours, theirs = [], []
            for _ in range(options.rounds):
                ours.append(time_tyke(own_model, folder, threads, runs))
                theirs.append(time_onnxruntime(model, inputs, threads, runs))
            yield Row(name, element, threads, error, median_of(ours), median_of(theirs))


def line(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def chart(rows: list[Row]) -> str:
    bars = [Bar("ONNX Runtime", 1, "1.00", is_peer=True)]
    for row in rows:
        label = f"{row.model}, {row.type}, {row.threads} thread{'s' * (row.threads > 1)}"
        bars.append(Bar(label, row.ratio("median_ms"), f"{row.ratio('median_ms'):.2f}"))
    return bar_chart(bars)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--models", nargs="+", choices=list(WORKLOADS), default=SUITE, metavar="NAME", help=", ".join(WORKLOADS)
    )
    parser.add_argument("--types", nargs="+", choices=list(TOLERANCES), default=["float"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1, help="of timed runs in each turn")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every figure here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the speeds here, as SVG")
    options = parser.parse_args()

    print(f"ONNX Runtime {onnxruntime.__version__}\n")
    titles = ["model", "type", "threads", "tyke ms", "ORT ms", "speed", "first result", "tyke MB", "ORT MB", "error"]
    line(*titles)
    line(*["---"] * len(titles))
    rows = []
    for row in (row for name in options.models for each in options.types for row in measure(name, each, options)):
        rows.append(row)
        times = row.tyke.median_ms, row.onnxruntime.median_ms
        ratios = (f"{row.ratio(field):.2f}" for field in ("median_ms", "first_result_ms"))
        memory = (f"{timing.peak_mb:.0f}" for timing in (row.tyke, row.onnxruntime))
        line(row.model, row.type, row.threads, *times, *ratios, *memory, f"{row.error:.0e}")
    for key in dict.fromkeys((row.type, row.threads) for row in rows):
        group = [row for row in rows if (row.type, row.threads) == key]
        means = (
            statistics.geometric_mean(row.ratio(field) for row in group) for field in ("median_ms", "first_result_ms")
        )
        line("geometric mean", *key, "", "", *(f"{mean:.2f}" for mean in means), "", "", "")
    if options.chart:
        options.chart.write_text(chart(rows))
    if options.json:
        options.json.write_text(json.dumps([asdict(row) for row in rows], indent=2) + "\n")


if __name__ == "__main__":
    main()
