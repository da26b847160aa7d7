#!/usr/bin/env python3
"""Measures how memory and time grow with a job: `tools/dev exec python benchmarks/growth.py [--build FOLDER]`.

Each job runs at two sizes, ten times apart, in a fresh process on one thread. Memory is the process's peak, and time
its CPU time, from its start to its end. A cost that grows with the job has a ratio of at most about ten.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

Shapes = dict[str, Sequence[int | str]]


def node(op: str, inputs: str, outputs: str, **attributes: Any) -> onnx.NodeProto:
    return helper.make_node(op, inputs.split(",") if inputs else [], outputs.split(","), **attributes)


def untyped(names: str) -> list[onnx.ValueInfoProto]:
    return [onnx.ValueInfoProto(name=name) for name in names.split(",")]


def numbered(prefix: str, count: int) -> str:
    return ",".join(f"{prefix}{i}" for i in range(count))


def loop(inputs: str, body: list[onnx.NodeProto]) -> onnx.NodeProto:
    """Its body turns "old" into "new", and the last of those is "y"."""
    return node("Loop", inputs, "y", body=helper.make_graph(body, "body", untyped("trip,go,old"), untyped("go,new")))


class Bench:
    """Writes a model, and runs a build's programs on it."""

    def __init__(self, build: Path, folder: Path, patience: float) -> None:
        self.build, self.folder, self.patience = build, folder, patience

    def save(self, nodes: list[onnx.NodeProto], inputs: Shapes, outputs: str, **constants: Any) -> None:
        """The inputs are float."""
        declared = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in inputs.items()]
        weights = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
        graph = helper.make_graph(nodes, "growth", declared, untyped(outputs), weights)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]), self.folder / "model.onnx")

    def execute(self, program: str, *arguments: str, exit_code: int = 0) -> str:
        command = [str(self.build / program), *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=self.patience)
        if done.returncode != exit_code:
            raise RuntimeError(done.stderr.strip()[:200])
        return done.stdout

    def peak_mb(self) -> float:
        printed = self.execute("tyke", "bench", "model.onnx", "--threads", "1", "--runs", "1", "--json")
        return float(json.loads(printed)["peak_rss_bytes"]) / 1e6

    def cpu_ms(self, command: str, *arguments: str, exit_code: int = 0) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.execute("tyke", command, "model.onnx", *arguments, exit_code=exit_code)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)

    def run_ms(self, exit_code: int = 0, **inputs: Any) -> float:
        for name, value in inputs.items():
            np.save(self.folder / f"{name}.npy", value)
        flags = [f"--input={name}={name}.npy" for name in inputs]
        return self.cpu_ms("run", "--threads", "1", *flags, exit_code=exit_code)


def shared_weight(bench: Bench, readers: int, op: str, pixels: tuple[int, ...]) -> float:
    nodes = [node(op, f"x{i},w", f"x{i + 1}") for i in range(readers)]
    weight = np.eye(1024, dtype=np.float32).reshape(1024, 1024, *pixels)
    bench.save(nodes, {"x0": [1, 1024, *pixels]}, f"x{readers}", w=weight)
    return bench.peak_mb()


def small_slices(bench: Bench, count: int) -> float:
    nodes = []
    for i in range(count):
        nodes += [node("Add", f"x,c{i}", f"sum{i}"), node("Slice", f"sum{i},start,end", f"y{i}")]
    constants = {f"c{i}": np.float32(i + 1) for i in range(count)}
    bench.save(nodes, {"x": [128, 768]}, numbered("y", count), start=[0], end=[1], **constants)
    return bench.peak_mb()


def string_lookups(bench: Bench, count: int) -> float:
    body = [node("Gather", "table,trip", "new")]
    table = np.array(["a" * 2**16, *map(str, range(1, count))], object)
    bench.save([loop("trips,,first", body)], {}, "y", trips=count, table=table, first=np.array("", object))
    return bench.run_ms()


def idle_buffers(bench: Bench, count: int, released: bool) -> float:
    bench.save([node("Neg", "x", "a"), node("Concat", "a,x", "y", axis=0)], {"x": ["n"]}, "y")
    before, after = bench.execute("benchmarks/idle_buffers", "model.onnx", str(count)).split()
    return int(after if released else before) / 1e6


def live_values(bench: Bench, count: int) -> float:
    nodes = [node("Add", f"x{i},x0", f"x{i + 1}") for i in range(count)]
    bench.save([*nodes, node("Concat", numbered("x", count + 1), "y", axis=0)], {"x0": [4]}, "y")
    return bench.cpu_ms("compile", "-o", "model.hpp")


def named_inputs(bench: Bench, count: int) -> float:
    names = numbered("x", count)
    bench.save([node("Concat", names, "y", axis=0)], {name: [1] for name in names.split(",")}, "y")
    np.save(bench.folder / "x.npy", np.zeros(1, np.float32))
    return bench.cpu_ms("run", "--threads", "1", *(f"--input={name}=x.npy" for name in names.split(",")))


def scatters(bench: Bench, rows: int) -> float:
    body = [node("Reshape", "trip,shape", "at"), node("ScatterND", "old,at,row", "new")]
    constants = {"trips": rows, "shape": [1, 1], "row": np.ones((1, 16), np.float32)}
    bench.save([loop("trips,,x", body)], {"x": [rows, 16]}, "y", **constants)
    return bench.run_ms(x=np.zeros((rows, 16), np.float32))


def insertions(bench: Bench, count: int) -> float:
    nodes = [node("SequenceEmpty", "", "first"), loop("trips,,first", [node("SequenceInsert", "old,x", "new")])]
    bench.save([*nodes, node("SequenceLength", "y", "length")], {"x": [1]}, "length", trips=count)
    return bench.run_ms(x=np.zeros(1, np.float32))


def einsum(bench: Bench, rows: int) -> float:
    bench.save([node("Einsum", "x,x,x", "y", equation="id,jd,je->ie")], {"x": [rows, 16]}, "y")
    return bench.run_ms(x=np.ones((rows, 16), np.float32))


def too_many_trips(bench: Bench, trips: int) -> float:
    bench.save([loop("trips,yes,x", [node("Neg", "old", "new")])], {"x": [1]}, "y", trips=trips, yes=True)
    return bench.run_ms(exit_code=6, x=np.zeros(1, np.float32))


@dataclass(frozen=True)
class Job:
    name: str
    size: int  # the smaller
    unit: str
    measure: Callable[[Bench, int], float]


JOBS = [
    Job("MatMuls that share 4 MB", 12, "MB", lambda bench, n: shared_weight(bench, n, "MatMul", ())),
    Job("Convs that share 4 MB", 12, "MB", lambda bench, n: shared_weight(bench, n, "Conv", (1, 1))),
    Job("3 kB results, each a Slice of 393 kB", 100, "MB", small_slices),
    Job("floats in one large run, heap kept", 10**6, "MB", lambda bench, n: idle_buffers(bench, n, False)),
    Job("the same after `release_buffers`", 10**6, "MB", lambda bench, n: idle_buffers(bench, n, True)),
    Job("Gathers from as many strings", 5000, "ms", string_lookups),
    Job("live values in `tyke compile`", 2000, "ms", live_values),
    Job("inputs bound by name", 2000, "ms", named_inputs),
    Job("ScatterNDs in a Loop, into as many rows", 2000, "ms", scatters),
    Job("SequenceInserts in a Loop", 2000, "ms", insertions),
    Job("rows in Einsum `id,jd,je->ie`", 2000, "ms", einsum),
    Job("trips of a Loop that is refused", 2 * 10**7, "ms", too_many_trips),
]


def cells(job: Job, bench: Bench) -> list[str]:
    """The costs at both sizes and their ratio, or why one is missing."""
    costs: list[float] = []
    problem = ""
    try:
        for size in [job.size, 10 * job.size]:
            costs.append(job.measure(bench, size))
    except subprocess.TimeoutExpired:
        problem = f"over {bench.patience:g} s"
    except FileNotFoundError:
        problem = "not built"
    except RuntimeError as failure:
        problem = str(failure)
    shown = [f"{cost:,.1f} {job.unit}" for cost in costs]
    return [*shown, problem, "", ""][:3] if problem else [*shown, f"{costs[1] / costs[0]:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--patience", type=float, default=8, help="the seconds after which a process is ended")
    arguments = parser.parse_args()
    print("| job | n | at n | at 10 n | ratio |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build.resolve(), Path(folder), arguments.patience)
        for job in JOBS:
            print("| " + " | ".join([job.name, f"{job.size:,}", *cells(job, bench)]) + " |", flush=True)


if __name__ == "__main__":
    main()
