#!/usr/bin/env python3
"""Times tyke beside ONNX Runtime and OpenVINO: `tools/dev compare`.

The outputs are compared first. Then the engines take short turns, and a row's speed is the median over the rounds of
the faster peer's time over tyke's. Rounds go on until the odd and the even ones agree within 5%. With --types, tyke
runs the model as `tyke convert` rewrites it, and the peers still run it in float. Their times include the call from
Python, some microseconds, which matters only for ten_nodes.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean, median

import ml_dtypes
import numpy as np

from chart import Bar, bar_chart
from peers import PEERS, Peer, Start
from zoo import FLOAT_TOLERANCE, WORKLOADS, Inputs, write_inputs
from zoo.running import onnxruntime_outputs, relative_error, tyke, tyke_outputs

SUITES = {
    "float": "resnet50 mobilenet_v2 mobilenet_v3 shufflenet efficientnet_b0 light_densenet121 light_squeezenet"
    " convnext_tiny detector unet ocr_detection ocr_classification ocr_recognition swin_tiny vit_base minilm_16"
    " minilm_512 whisper_encoder vocoder basic_pitch lstm gpt2_step smollm2_1024 smollm2_export_1024 forest"
    " boosted_trees text_pipeline",
    "quantized": "resnet50_qdq resnet18_qoperator mobilenet_v2_qdq mobilenet_v3_qdq shufflenet_qdq detector_qdq"
    " detector_qoperator unet_qdq smart_turn minilm_int8 lstm_dynamic mobilenet_v3_dynamic minilm_q4_int8"
    " smollm2_q4_int8_step",
}

# The largest error, as a share of the largest output. Those of the narrow types catch faults, not rounding.
TOLERANCES = {"float": FLOAT_TOLERANCE, "float16": 0.02, "bfloat16": 0.1, "float8e4m3fn": 0.3}
AGREEMENT = 0.05


@dataclass(frozen=True)
class Timing:
    median_ms: float
    first_result_ms: float
    peak_mb: float
    drift: float | None  # the RMS distance from the float original's answer, as a share of that answer's RMS


@dataclass(frozen=True)
class Row:
    model: str
    type: str
    threads: int
    speed: float
    spread: float  # between the speeds of the odd and the even rounds
    tyke: Timing
    peers: dict[str, Timing]

    @property
    def first_result(self) -> float:
        return min(peer.first_result_ms for peer in self.peers.values()) / self.tyke.first_result_ms


def in_type(model: Path, inputs: Inputs, element: str, folder: Path) -> tuple[Path, Inputs]:
    if element == "float":
        return model, inputs
    tyke("convert", model, "--to", element, "-o", folder / "model.onnx")
    dtype = {"float16": np.float16, "bfloat16": ml_dtypes.bfloat16}.get(element, np.float32)
    return folder / "model.onnx", {k: v.astype(dtype) if v.dtype == np.float32 else v for k, v in inputs.items()}


def drift_from_original(name: str) -> Callable[[list[np.ndarray]], float | None]:
    workload = WORKLOADS[name]
    if workload.original is None:
        return lambda _: None
    exact = onnxruntime_outputs(WORKLOADS[workload.original].model(), workload.inputs())[workload.answer]
    return lambda outputs: float(np.linalg.norm(outputs[workload.answer] - exact) / np.linalg.norm(exact))


def check(name: str, element: str, outputs: list[np.ndarray]) -> None:
    """Rounded activations make runs drift apart, so such a model may instead be as near its original as the peer is."""
    workload, drift = WORKLOADS[name], drift_from_original(name)
    expected = onnxruntime_outputs(workload.model(), workload.inputs())
    error = relative_error([outputs[workload.answer]], [expected[workload.answer]])
    if not (
        error <= max(workload.tolerance, TOLERANCES[element]) or (drift(outputs) or 1) <= 1.1 * (drift(expected) or 0)
    ):
        sys.exit(f"{name} in {element}: the outputs differ by {error:.2g} of the largest")


def is_right(name: str, start: Start) -> bool:
    """A peer that computes something else is left out."""
    workload = WORKLOADS[name]
    expected = onnxruntime_outputs(workload.model(), workload.inputs())[workload.answer]
    with np.errstate(all="ignore"):
        distance = np.linalg.norm(start.outputs[workload.answer] - expected) / np.linalg.norm(expected)
    return bool(distance < (0.01 if workload.tolerance == FLOAT_TOLERANCE else 0.5))


def take_turns(
    ours: Callable[[int], float], peers: dict[str, Peer], options: argparse.Namespace
) -> dict[str, list[float]]:
    """Each engine's time in each round. A peer that is far behind the other leaves after two rounds."""
    runs = int(np.clip(1000 * options.seconds / max(ours(1), 1e-3), 2, 50_000))
    times: dict[str, list[float]] = {name: [] for name in ("tyke", *peers)}
    for finished in range(1, 4 * options.rounds + 1):
        times["tyke"].append(ours(runs))
        for name, peer in peers.items():
            if finished <= 2 or min(times[name]) < 1.3 * min(min(times[each]) for each in peers):
                times[name].append(peer.median_ms(runs))
        if finished >= options.rounds and speed_of(times)[1] <= AGREEMENT:
            break
    return times


def speed_of(times: dict[str, list[float]]) -> tuple[float, float]:
    """And its spread."""
    best = min((each for name, each in times.items() if name != "tyke"), key=median)
    ratios = [theirs / ours for theirs, ours in zip(best, times["tyke"], strict=False)]
    return median(ratios), abs(median(ratios[::2]) / median(ratios[1::2]) - 1)


def measure(name: str, element: str, options: argparse.Namespace) -> Iterator[Row]:
    model, inputs, drift = WORKLOADS[name].model(), WORKLOADS[name].inputs(), drift_from_original(name)
    with tempfile.TemporaryDirectory() as temporary:
        own_model, own_inputs = in_type(model, inputs, element, Path(temporary))
        outputs = tyke_outputs(own_model, own_inputs)
        check(name, element, outputs)
        command = ["bench", own_model, "--json", "--input-dir", write_inputs(Path(temporary), own_inputs)]
        for threads in options.threads:
            reports: list[dict[str, float]] = []

            def ours(runs: int, threads: int = threads, reports: list[dict[str, float]] = reports) -> float:
                reports.append(json.loads(tyke(*command, "--threads", threads, "--runs", runs)))
                return reports[-1]["median_ms"]

            with ExitStack() as stack:
                peers = {
                    each: stack.enter_context(closing(Peer(each, model, inputs, threads))) for each in options.peers
                }
                starts: dict[str, Start] = {}
                for each, peer in peers.items():
                    if isinstance(peer.start, Start) and is_right(name, peer.start):
                        starts[each] = peer.start
                if not starts:
                    print(f"no peer runs {name}", file=sys.stderr)
                    return
                times = take_turns(ours, {each: peers[each] for each in starts}, options)
            first = median(report["load_ms"] + report["first_ms"] for report in reports)
            own = Timing(median(times["tyke"]), first, reports[-1]["peak_rss_bytes"] / 1e6, drift(outputs))
            theirs = {
                each: Timing(median(times[each]), start.first_result_ms, start.peak_mb, drift(start.outputs))
                for each, start in starts.items()
            }
            yield Row(name, element, threads, *speed_of(times), own, theirs)


def line(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def show(row: Row) -> None:
    timings = [row.tyke, *map(row.peers.get, PEERS)]
    ratios = f"{row.speed:.2f}", f"{row.spread:.0%}", f"{row.first_result:.2f}"
    memory = " / ".join(f"{each.peak_mb:.0f}" if each else "-" for each in timings)
    drifts = " / ".join(f"{each.drift:.3f}" if each and each.drift is not None else "-" for each in timings)
    line(
        row.model,
        row.type,
        row.threads,
        *(each.median_ms if each else "-" for each in timings),
        *ratios,
        memory,
        drifts,
    )


def chart(rows: list[Row]) -> str:
    bars = [Bar(row.model, row.speed, f"{row.speed:.2f}") for row in rows if row.threads == rows[0].threads]
    return bar_chart([Bar("the faster peer", 1, "1.00", is_peer=True), *bars])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [*SUITES, *WORKLOADS]
    parser.add_argument("--models", nargs="+", choices=names, default=["float"], metavar="NAME", help=", ".join(names))
    parser.add_argument("--types", nargs="+", choices=list(TOLERANCES), default=["float"])
    parser.add_argument("--peers", nargs="+", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, choices=range(2, 100), default=6, metavar="N", help="the fewest")
    parser.add_argument("--seconds", type=float, default=0.15, help="of timed runs in each turn")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every figure here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the speeds here, as SVG")
    options = parser.parse_args()

    titles = ["model", "type", "threads", "tyke ms", *PEERS, "speed", "spread", "first result", "MB", "drift"]
    line(*titles)
    line(*["---"] * len(titles))
    rows = []
    for name in (name for given in options.models for name in SUITES.get(given, given).split()):
        for row in (row for element in options.types for row in measure(name, element, options)):
            rows.append(row)
            show(row)
    for key in dict.fromkeys((row.type, row.threads) for row in rows):
        group = [row for row in rows if (row.type, row.threads) == key]
        speed, first = geometric_mean(row.speed for row in group), geometric_mean(row.first_result for row in group)
        line("geometric mean", *key, "", "", "", f"{speed:.2f}", "", f"{first:.2f}", "", "")
    if options.chart:
        options.chart.write_text(chart(rows))
    if options.json:
        options.json.write_text(json.dumps([asdict(row) for row in rows], indent=2) + "\n")


if __name__ == "__main__":
    main()
