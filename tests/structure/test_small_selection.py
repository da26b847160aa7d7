"""A program built with `-Dops=Add,Relu -Dtypes=float` holds no other kernel, and says how to get one."""

import re
import subprocess

import numpy as np
import onnx
import pytest

from compiling import succeed
from harness import REPOSITORY, node_model


def run_add(program, folder, declared, given):
    model, _ = node_model("Add", [np.ones(3, declared)] * 2, outputs=[declared])
    onnx.save(model, folder / "add.onnx")
    np.save(folder / "x.npy", np.ones(3, given))
    command = [program, "run", "add.onnx", "--input", "x0=x.npy", "--input", "x1=x.npy"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


# One test, so that only one worker builds the program.
@pytest.mark.release
def test_add_and_relu_on_float(tmp_path):
    options = ["-Dops=Add,Relu", "-Dtypes=float", "-Dauto_features=disabled", "-Doptimization=0"]
    succeed("meson", "setup", tmp_path / "build", REPOSITORY, *options)
    succeed("ninja", "-C", tmp_path / "build", "tyke")
    program = tmp_path / "build" / "tyke"

    symbols = succeed("nm", "--demangle", "--defined-only", program)
    assert set(re.findall(r"Instance<tyke::ops::\w+::(\w+)", symbols)) == {"Add", "Relu"}

    assert run_add(program, tmp_path, np.float32, np.float32).returncode == 0
    left_out = run_add(program, tmp_path, np.int32, np.int32)
    assert left_out.returncode == 4
    assert re.search(r"-Dtypes=\S*int32", left_out.stderr)
    assert run_add(program, tmp_path, np.bool_, np.bool_).returncode == 3
    assert run_add(program, tmp_path, np.float32, np.float64).returncode == 2
