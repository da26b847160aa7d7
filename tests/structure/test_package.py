"""The archive of `tools/dev package`, unpacked elsewhere and run with an empty environment."""

import json
import re
import shutil
import subprocess

import pytest

from compiling import succeed
from harness import REPOSITORY

pytestmark = pytest.mark.package

CASES = sorted(path.parent for path in REPOSITORY.glob("tests/compatibility/frozen/*/*/*/model.onnx"))
DIGITS = REPOSITORY / "examples/demo/digits.onnx"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    [archive] = (REPOSITORY / "dist").glob("tyke-*-linux-x86_64.tar.gz")
    folder = tmp_path_factory.mktemp("unpacked")
    shutil.unpack_archive(archive, folder)
    [top] = folder.iterdir()
    return top


def on(cpu, *command):
    return [shutil.which("qemu-x86_64"), "-cpu", cpu, *command] if cpu else list(command)


def test_it_has_all_that_hosts_need(root):
    wanted = ["bin/tyke", "include/tyke/tyke.hpp", "share/cmake/tyke/tykeConfig.cmake", "share/pkgconfig/tyke.pc"]
    wanted += ["lib/tyke/libonnxruntime.so.1"]
    assert [name for name in wanted if not (root / name).is_file()] == []


def test_the_program_is_small_and_needs_only_the_c_library(root):
    needed = re.findall(r"\((?:NEEDED|RUNPATH|RPATH)\).*\[(.*)\]", succeed("readelf", "--dynamic", root / "bin/tyke"))
    assert set(needed) <= {"libc.so.6", "libm.so.6", "ld-linux-x86-64.so.2"}
    assert (root / "bin/tyke").stat().st_size <= 7_500_000


@pytest.mark.parametrize(("cpu", "isa"), [("qemu64", "sse2"), ("Nehalem", "sse2"), ("Haswell", "avx2"), (None, None)])
def test_it_gives_right_results(root, cpu, isa, tmp_path):
    tyke = on(cpu, root / "bin/tyke")
    assert CASES
    succeed(*tyke, "test", *CASES, env={})
    succeed(*tyke, "optimize", DIGITS, "-o", tmp_path / "saved.onnx", env={})
    figures = json.loads(succeed(*tyke, "bench", tmp_path / "saved.onnx", "--runs", "1", "--json", env={}))
    assert figures["isa"] == (isa or figures["isa"])


def test_the_instruction_set_can_be_chosen(root):
    bench = [root / "bin/tyke", "bench", DIGITS, "--runs", "1", "--json", "--isa"]
    assert json.loads(succeed(*bench, "sse2"))["isa"] == "sse2"
    for isa, cause in [("avx512", "this CPU cannot run"), ("avx9", "only for avx512vnni, avx512, avx2, sse2")]:
        done = subprocess.run(on("Haswell", *bench, isa), capture_output=True, text=True)
        assert done.returncode == 2 and cause in done.stderr
