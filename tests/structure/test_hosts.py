"""Each way into a host project: the examples of examples/hosts, built outside the checkout and run."""

import os
import re
import shutil
import sys

import onnx
import pytest

from compiling import compile_text, succeed
from harness import REPOSITORY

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
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Import"]):
        succeed(*git, *command)
    return copy


def check_programs(folder, *names):
    assert {name: succeed(folder / name, DIGITS) for name in names} == {name: PRINTS[name] for name in names}


def cmake(source, *options):
    log = succeed("cmake", "-GNinja", "-S", source, "-B", source / "build", *options)
    succeed("ninja", "-C", source / "build")
    return log


def test_include_path(hosts):
    succeed(hosts / "include_path/build.sh", REPOSITORY, f"{sys.prefix}/include", cwd=hosts)
    check_programs(hosts, "direct", "selected")


def test_meson_wrap(hosts, checkout):
    wrap = hosts / "meson/subprojects/tyke.wrap"
    wrap.write_text(wrap.read_text().replace("/path/to/tyke", str(checkout)))
    log = succeed("meson", "setup", hosts / "build", hosts / "meson", "--force-fallback-for=tyke")
    succeed("ninja", "-C", hosts / "build")
    check_programs(hosts / "build", "direct", "selected")
    assert set(re.findall(r"[Dd]ependency (\w+).* found: YES", log)) == {"xsimd", "tyke"}
    commands = (hosts / "build/compile_commands.json").read_text()
    assert "-march" not in commands
    assert "tests/" not in commands and "tools/" not in commands


def test_cmake_add_subdirectory(hosts):
    cmake(hosts / "cmake_subdirectory", f"-DTYKE_CHECKOUT={REPOSITORY}")
    check_programs(hosts / "cmake_subdirectory/build", "selected")
    assert "Protobuf" not in (hosts / "cmake_subdirectory/build/CMakeCache.txt").read_text()


def test_cmake_fetch_content(hosts, checkout):
    cmake(hosts / "cmake_fetch", f"-DTYKE_URL=file://{checkout}")
    check_programs(hosts / "cmake_fetch/build", "direct")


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
