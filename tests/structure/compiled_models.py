"""Compiles models to headers, and runs them in one host program, since most of a build is the library's headers."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx

from compiling import EMULATOR, WARNINGS, compile_text, succeed
from harness import run, tyke

HOST = Path(__file__).with_name("compiled_host.cpp.in")


@dataclass
class Compiled:
    """A header, the arguments of its `run`, and the outputs that are expected of it."""

    header: Path
    namespace: str
    inputs: list
    expected: list
    weights: list = field(default_factory=list)
    report: str = ""


def compile_model(folder, source, inputs, options=(), side_file=False, name="tyke_model"):
    """A session's outputs are expected."""
    path, header, side = (folder / f"{name}.{suffix}" for suffix in ("onnx", "hpp", "bin"))
    onnx.save(source, path)
    done = tyke("compile", path, "-o", header, "--namespace", name, *options, *["--weights", side] * side_file)
    weights = [np.fromfile(side, np.uint8)] if side_file else []
    return Compiled(header, name, inputs, run(source, inputs), weights, done.stdout)


def _call(compiled):
    read = [f"in{i}" for i in range(len(compiled.inputs + compiled.weights))]
    written = [f"out{i}" for i in range(len(compiled.expected))]
    arrays = compiled.inputs + compiled.weights + compiled.expected
    text = "".join(f"static Buffer<{each.nbytes}> {name};" for name, each in zip(read + written, arrays, strict=True))
    text += "".join(f"{name}.read();" for name in read) + f"static Arena<{compiled.namespace}::arena_bytes> arena;"
    arguments = [*read[: len(compiled.inputs)], *written, "arena.soiled()", *read[len(compiled.inputs) :]]
    text += f"expect_ok({compiled.namespace}::run({', '.join(arguments)})); arena.expect_kept_to();"
    return "{" + text + "".join(f"{name}.write();" for name in written) + "}\n"


def run_compiled(models, flags=()):
    """The outputs of each."""
    program = models[0].header.with_name("host")
    source = HOST.read_text().replace("@HEADERS@", "".join(f'#include "{each.header}"\n' for each in models))
    source = source.replace("@BODY@", "".join(map(_call, models)))
    built = compile_text(source, *WARNINGS, "-fno-exceptions", "-fno-rtti", *flags, "-o", program)
    assert built.returncode == 0, built.stderr[:6000]
    undefined = succeed("nm", "--undefined-only", program)
    assert not any(word in undefined for word in ["malloc", "pthread", "__cxa_throw"])
    given = b"".join(array.tobytes() for each in models for array in each.inputs + each.weights)
    done = subprocess.run([*EMULATOR, program], input=given, capture_output=True)
    assert done.returncode == 0, done.stderr
    results, offset = [], 0
    for each in models:
        results.append([])
        for like in each.expected:
            results[-1].append(np.frombuffer(done.stdout, like.dtype, like.size, offset).reshape(like.shape))
            offset += like.nbytes
    return results


def check_compiled(models, flags=(), share=1e-4):
    """Each output may differ from the expected one by that share of its largest value."""
    for compiled, results in zip(models, run_compiled(models, flags), strict=True):
        for number, (result, wanted) in enumerate(zip(results, compiled.expected, strict=True)):
            wanted, label = wanted.astype(np.float64), f"output {number} of {compiled.namespace}"
            allowed = share * np.abs(wanted).max(initial=0)
            np.testing.assert_allclose(result.astype(np.float64), wanted, rtol=0, atol=allowed, err_msg=label)
