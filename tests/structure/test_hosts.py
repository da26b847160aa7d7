"""Each way into a host project: the examples of examples/hosts, built outside the checkout and run."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from compiling import commit_all, compile_text, succeed, xsimd_alone
from harness import REPOSITORY, run_onnxruntime

DIGITS = REPOSITORY / "examples/demo/digits.onnx"
PRINTS = {
    "direct": "2 4 6\n",
    "selected": "Add float\nRelu float\n",
    "loading": f"{len(onnx.load(DIGITS).graph.node)} nodes\n",
}
RELEASED_HOSTS = [
    pytest.param(path, id=path.parents[1].name, marks=pytest.mark.release)
    for path in REPOSITORY.glob("tests/compatibility/frozen/*/examples/hosts")
]


@pytest.fixture(params=[pytest.param(REPOSITORY / "examples/hosts", id="current"), *RELEASED_HOSTS])
def hosts(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "hosts")


@pytest.fixture
def checkout(tmp_path):
    """A repository of its own with the library as it is now, committed or not."""
    copy = tmp_path / "tyke"
    for name in ["include", "src", "packaging", "subprojects"]:
        shutil.copytree(REPOSITORY / name, copy / name)
    for name in ["meson.build", "meson.options", "CMakeLists.txt"]:
        shutil.copy(REPOSITORY / name, copy)
    commit_all(copy)
    return copy


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Hides the pinned libraries, so that a host finds the system's packages and xsimd. Gives xsimd's prefix."""
    prefix = xsimd_alone(tmp_path)
    monkeypatch.delenv("LDFLAGS", raising=False)
    monkeypatch.setenv("CMAKE_PREFIX_PATH", str(prefix))
    monkeypatch.setenv("PKG_CONFIG_PATH", "")
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", f"{prefix}/share/pkgconfig:/usr/share/pkgconfig")
    return prefix


def check_running(hosts, folder):
    """The program must need no library beyond those of C and C++. The first release had no such example."""
    if not (hosts / "running.cpp").exists():
        return
    image = np.zeros((1, 1, 8, 8), np.float32)
    image[..., 3:5] = 1
    onnx.save_tensor(onnx.numpy_helper.from_array(image), folder / "image.pb")
    [scores] = run_onnxruntime(onnx.load(DIGITS), [image])
    assert succeed(folder / "running", DIGITS, folder / "image.pb") == f"class {scores.argmax()}\n"
    assert sys.prefix not in succeed("ldd", folder / "running")


def check_programs(folder, *names):
    assert {name: succeed(folder / name, DIGITS) for name in names} == {name: PRINTS[name] for name in names}


def cmake(source, *options):
    log = succeed("cmake", "-GNinja", "-S", source, "-B", source / "build", *options)
    succeed("ninja", "-C", source / "build")
    return log


def test_include_path(hosts, system):
    succeed(hosts / "include_path/build.sh", REPOSITORY, system / "include", cwd=hosts)
    check_programs(hosts, "direct", "selected")
    check_running(hosts, hosts)


def test_meson_wrap(hosts, checkout, system):
    wrap = hosts / "meson/subprojects/tyke.wrap"
    wrap.write_text(wrap.read_text().replace("/path/to/tyke", str(checkout)))
    log = succeed("meson", "setup", hosts / "build", hosts / "meson", "--force-fallback-for=tyke")
    succeed("ninja", "-C", hosts / "build")
    check_programs(hosts / "build", "direct", "selected")
    check_running(hosts, hosts / "build")
    assert set(re.findall(r"[Dd]ependency (\w+).* found: YES", log)) == {"xsimd", "tyke"}
    commands = (hosts / "build/compile_commands.json").read_text()
    assert "-march" not in commands and f"{sys.prefix}/include" not in commands
    assert "tests/" not in commands and "tools/" not in commands


def test_cmake_add_subdirectory(hosts):
    cmake(hosts / "cmake_subdirectory", f"-DTYKE_CHECKOUT={REPOSITORY}")
    check_programs(hosts / "cmake_subdirectory/build", "selected")
    assert "Protobuf" not in (hosts / "cmake_subdirectory/build/CMakeCache.txt").read_text()


def test_cmake_fetch_content(hosts, checkout, system):
    cmake(hosts / "cmake_fetch", f"-DTYKE_URL=file://{checkout}", f"-DCMAKE_IGNORE_PREFIX_PATH={sys.prefix}")
    check_programs(hosts / "cmake_fetch/build", "direct")
    check_running(hosts, hosts / "cmake_fetch/build")


def test_an_old_xsimd_is_refused_by_name(system, tmp_path):
    for name, pattern in [
        ("share/cmake/xsimd/xsimdConfigVersion.cmake", r"\d+\.\d+\.\d+"),
        ("include/xsimd/config/xsimd_config.hpp", r"(?<=XSIMD_VERSION_MAJOR )\d+"),
    ]:
        (system / name).write_text(re.sub(pattern, "8", (system / name).read_text()))
    configure = [
        "cmake",
        "-GNinja",
        "-S",
        REPOSITORY,
        "-B",
        tmp_path / "build",
        f"-DCMAKE_IGNORE_PREFIX_PATH={sys.prefix}",
    ]
    by_cmake = subprocess.run(configure, capture_output=True, text=True)
    by_compiler = compile_text('#include "tyke/compute/simd/simd.hpp"', f"-I{system}/include", "-E", "-o", os.devnull)
    for done in (by_cmake, by_compiler):
        assert done.returncode != 0 and "tyke needs xsimd 13 or newer" in done.stderr


@pytest.mark.release
def test_installed_from_an_archive(hosts, checkout, tmp_path):
    succeed("meson", "setup", tmp_path / "dist", checkout, "-Dtier=minimal", "-Dauto_features=disabled")
    succeed("meson", "dist", "-C", tmp_path / "dist", "--no-tests", "--formats=gztar")
    [archive] = (tmp_path / "dist/meson-dist").glob("*.tar.gz")
    shutil.unpack_archive(archive, tmp_path / "unpacked")
    [source] = (tmp_path / "unpacked").iterdir()
    prefix = tmp_path / "prefix"
    succeed("meson", "setup", source / "build", source, "-Dtier=minimal", f"--prefix={prefix}")
    succeed("meson", "install", "-C", source / "build")
    shutil.rmtree(source)

    search = f"{prefix}/share/pkgconfig:{os.environ['PKG_CONFIG_PATH']}"
    succeed(hosts / "pkg_config/build.sh", cwd=hosts, env=os.environ | {"PKG_CONFIG_PATH": search})
    check_programs(hosts, "direct", "loading")
    cmake(hosts / "cmake_package", f"-DCMAKE_PREFIX_PATH={prefix}")
    check_programs(hosts / "cmake_package/build", "selected", "loading")


@pytest.mark.parametrize("setting", ["TYKE_OPS=Add,Rellu", "TYKE_TYPES=float,bfloat61", "TYKE_PROFILE=ful"])
def test_a_misspelt_name_is_quoted(setting):
    done = compile_text('#include "tyke/registry/select/macro_selection.hpp"', f"-D{setting}")
    assert done.returncode != 0
    assert any(setting.replace("=", ",").split(",")[-1] in line for line in done.stderr.splitlines() if "error" in line)


def test_only_the_named_operators_are_parsed(tmp_path):
    done = compile_text('#include "tyke/registry/builtin.hpp"', "-DTYKE_OPS=Relu", "-MM", "-o", tmp_path / "headers")
    assert done.returncode == 0
    parsed = [path.split("tyke/ops/")[1] for path in (tmp_path / "headers").read_text().split() if "tyke/ops/" in path]
    assert parsed == ["activation/relu.hpp"]


def test_a_conflict_does_not_compile():
    done = compile_text("""
        #include "tyke/ops/shape/flatten.hpp"
        #include "tyke/registry/registry.hpp"
        tyke::Registry<tyke::Use<tyke::ops::Flatten, float>, tyke::Use<tyke::ops::Flatten, float, double>> kernels;
    """)
    assert "two kernel definitions conflict" in done.stderr
