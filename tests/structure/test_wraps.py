"""Each wrap of subprojects/ gives Meson what it needs, from a local repository of the pinned package's sources."""

import re
import shutil
import sys
from pathlib import Path

import onnx
import pytest

from compiling import commit_all, succeed
from harness import REPOSITORY

pytestmark = pytest.mark.release

INSTALLED = Path(sys.prefix, "include")

# Where each project's repository keeps what its package installs.
SOURCES = {
    "cli11": ("include/CLI", INSTALLED / "CLI"),
    "doctest": ("doctest", INSTALLED / "doctest"),
    "nlohmann_json": ("single_include/nlohmann", INSTALLED / "nlohmann"),
    "onnx": ("onnx", Path(onnx.__file__).parent),
    "xsimd": ("include/xsimd", INSTALLED / "xsimd"),
    "xtensor": ("include/xtensor", INSTALLED / "xtensor"),
    "xtl": ("include/xtl", INSTALLED / "xtl"),
}


def test_the_program_builds_from_the_wraps_alone(tmp_path, monkeypatch):
    """It needs Debian's libprotobuf-dev and protobuf-compiler."""
    copy = tmp_path / "tyke"
    shutil.copytree(REPOSITORY, copy, ignore=shutil.ignore_patterns(".*", "build", "build-*", "dist"))
    assert {wrap.stem for wrap in copy.glob("subprojects/*.wrap")} == set(SOURCES)
    for name, (place, source) in SOURCES.items():
        shutil.copytree(source, tmp_path / name / place, ignore=shutil.ignore_patterns("backend", "*.so", "*.py*"))
        commit_all(tmp_path / name)
        wrap = copy / f"subprojects/{name}.wrap"
        succeed("git", "-C", tmp_path / name, "tag", re.search(r"revision = (.*)", wrap.read_text())[1])
        wrap.write_text(re.sub(r"url = .*", f"url = file://{tmp_path / name}", wrap.read_text()))

    meson, ninja = shutil.which("meson"), shutil.which("ninja")
    for name in ("LDFLAGS", "CMAKE_PREFIX_PATH", "PKG_CONFIG_PATH"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv("NINJA", ninja)
    options = ["--wrap-mode=forcefallback", "-Dauto_features=disabled", "-Dops=Relu", "-Doptimization=0"]
    log = succeed(meson, "setup", copy / "build", copy, *options)
    assert all(re.search(rf"^ +{name} *: YES", log, re.MULTILINE) for name in SOURCES), log
    succeed(ninja, "-C", copy / "build", "tyke")
    succeed(copy / "build/tyke", "optimize", copy / "examples/demo/digits.onnx", "-o", tmp_path / "saved.onnx")
    onnx.checker.check_model(tmp_path / "saved.onnx")
