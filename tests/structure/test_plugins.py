"""Two shared objects in one process keep their own selections. The first also dispatches, as a small build."""

import re
import sys
from pathlib import Path

import pytest

from compiling import succeed
from harness import REPOSITORY

LOAD = """
import ctypes, sys
plugins = [ctypes.CDLL(path, getattr(ctypes, sys.argv[1])) for path in sys.argv[2:]]
for plugin in plugins:
    plugin.plugin_runs.restype = ctypes.c_bool
    print(*[op for op in ("Neg", "Abs") if plugin.plugin_runs(op.encode())])
"""


def build(folder, op, targets, *options):
    options += (f"-DTYKE_CHECKOUT={REPOSITORY}", f"-DTYKE_OPS={op}", "-DTYKE_TYPES=float")
    options += ("-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",)
    succeed("cmake", "-GNinja", "-S", Path(__file__).parent / "plugins", "-B", folder, *options)
    succeed("ninja", "-C", folder, *targets)
    return folder


def check_selections(first, second):
    for mode in ("RTLD_GLOBAL", "RTLD_LOCAL"):
        assert succeed(sys.executable, "-c", LOAD, mode, first, second).split("\n") == ["Neg", "Abs", ""]
        assert succeed(sys.executable, "-c", LOAD, mode, second, first).split("\n") == ["Abs", "Neg", ""]


def check_dispatch(folder):
    flags = set(re.search(r"^flags\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[1].split())
    needs = {"avx512vnni": "avx512_vnni", "avx512": "avx512bw", "avx2": "avx2", "sse2": "sse2"}
    supported = [isa for isa, flag in needs.items() if flag in flags]
    assert succeed(folder / "instruction_sets").split() == [supported[0], *supported]
    for isa in ("avx512vnni", "avx512", "avx2"):
        target = folder / f"tyke/tyke_shards/{isa}.o"
        visible = succeed("nm", "--defined-only", "--extern-only", "--format=just-symbols", target)
        assert visible.split() == [f"tyke_kernels_{isa}"]
        assert ".init_array" not in succeed("readelf", "--wide", "--sections", target)


# One test, so that only one worker builds them.
def test_plugins_that_link_the_kernels(tmp_path):
    first = build(tmp_path / "first", "Neg", ["linked", "instruction_sets"], "-DTYKE_DISPATCH=ON")
    second = build(tmp_path / "second", "Abs", ["linked"])
    check_selections(first / "liblinked.so", second / "liblinked.so")
    check_dispatch(first)


@pytest.mark.release
@pytest.mark.parametrize("visibility", ["default", "hidden"])
def test_plugins_of_headers_alone(visibility, tmp_path):
    preset = f"-DCMAKE_CXX_VISIBILITY_PRESET={visibility}"
    check_selections(
        *(build(tmp_path / op, op, ["header_only"], preset) / "libheader_only.so" for op in ("Neg", "Abs"))
    )
