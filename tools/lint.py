#!/usr/bin/env python3
"""Runs the linters on every file that git knows or would add. Use it through `tools/dev lint`."""

import argparse
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nanobind
import numpy

ROOT = Path(__file__).resolve().parent.parent


def files(*patterns: str) -> list[str]:
    """Without the files of past releases, which are never edited."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
    return [name for name in names if (ROOT / name).is_file() and not name.startswith("tests/compatibility/frozen/")]


def passes(*command: str) -> bool:
    """Shows a command's output only if it fails."""
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, end="", flush=True)
    return done.returncode == 0


def generated() -> bool:
    return passes(sys.executable, "tools/generate.py", "--check")


def clang_format() -> bool:
    return passes("clang-format", "--dry-run", "--Werror", *files("*.hpp", "*.cpp", "*.c"))


def ruff() -> bool:
    return all([passes("ruff", "check", "."), passes("ruff", "format", "--check", ".")])


def mypy() -> bool:
    return passes("mypy", *(name for name in files("*.py") if not name.startswith("tests/")))


def together(names: list[str]) -> str:
    return "".join(f'#include "{ROOT / name}"\n' for name in names)


def isolated(names: list[str]) -> str:
    """Whole programs in one unit. Their headers come first, so that each can then lie in its own namespace."""
    headers = programs = ""
    for number, name in enumerate(names):
        for header in re.findall(r'^#include ["<](.*(?<!\.inc))[">]', (ROOT / name).read_text(), re.M):
            if header in ("windows.h", "io.h"):  # included only on Windows
                continue
            beside = (ROOT / name).parent / header
            headers += f'#include "{beside if beside.is_file() else header}"\n'
        programs += f"#define LLVMFuzzerTestOneInput fuzz_{number}\nnamespace program_{number} {{\n"
        programs += together([name]) + "}\n#undef LLVMFuzzerTestOneInput\n"
    return headers + programs


def host_flags(folder: str) -> list[str]:
    """For this machine, with every optional feature. What the build would generate goes into the folder."""
    ort_headers = f"{os.environ['TYKE_DEPS']}/onnxruntime-headers/include/onnxruntime/core/session"
    subprocess.run([ROOT / "src/c/list_slots.py", f"{ort_headers}/onnxruntime_c_api.h", folder], check=True)
    Path(folder, "digits.inc").write_text('""')
    systems = [f"{sys.prefix}/include", f"{sys.prefix}/include/openjpeg-2.5", ort_headers]
    systems += [sysconfig.get_path("include"), nanobind.include_dir(), numpy.get_include()]
    flags = ["-march=native", "-Isrc", "-Itools/tyke", "-DONNX_ML=1", "-DONNX_NAMESPACE=onnx"]
    flags += [f"-isystem{each}" for each in systems] + ["-DDOCTEST_COUNTER=__COUNTER__"]
    flags += ["-DTYKE_DETAIL_TARGET_ENTRY=tyke_kernels_avx2", "-DTYKE_DETAIL_TARGET_SHARDS=math_shard"]
    return flags + [
        f"-DTYKE_{name}=1" for name in ("PRECOMPILED", "WITH_CHECKER", "WITH_CODECS", "WITH_RE2", "WITH_ZLIB")
    ]


def firmware_flags(folder: str) -> list[str]:
    """For a Cortex-M4, with the headers of its g++ and a compiled model."""
    model = [f"{ROOT}/examples/demo/digits.onnx", "-o", f"{folder}/model.hpp"]
    subprocess.run([ROOT / "build/tyke", "compile", *model], check=True, capture_output=True)
    cpu = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard"]
    listing = subprocess.run(
        ["arm-none-eabi-g++", *cpu, "-xc++", "-E", "-v", os.devnull], capture_output=True, text=True
    )
    systems = [each for each in re.findall(r"^ (/\S+)$", listing.stderr, re.M) if "/arm-none-eabi/include" in each]
    return ["--target=arm-none-eabi", *cpu, *(f"-isystem{each}" for each in systems)]


def clang_tidy() -> bool:
    """Parsing the library is most of the time, so the files are gathered into a few units."""
    shared = {
        "library": files("include/*.hpp", "benchmarks/kernels/*.cpp", ":(glob)src/*.cpp"),
        "commands": files("tools/*.cpp", ":!tools/tyke/compiler"),
        "unit_tests": files("tests/unit/*.cpp"),
        "compiler": files("tools/tyke/compiler/*.cpp"),
        "python": files("src/python/*.cpp", "src/drop_in/*.cpp"),
        "c_library": files("src/c/*.cpp"),
        "c_client": files("tests/drop_in/*.cpp"),
        "firmware": files("examples/firmware/*.cpp"),
    }
    units = {name: together(members) for name, members in shared.items()}
    programs = files("*.cpp", ":!examples/web")  # that one needs Emscripten's headers
    units["programs"] = isolated([name for name in programs if not any(name in each for each in shared.values())])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        for_host, for_firmware = host_flags(folder), firmware_flags(folder)

        def tidy(name: str) -> bool:
            unit = Path(folder, f"{name}.cpp")
            unit.write_text(f"// NOLINTBEGIN\n{units[name]}// NOLINTEND\n")
            repeats = [] if name == "library" else ["--exclude-header-filter=include/tyke/|/model.hpp"]
            flags = ["-std=c++20", "-Iinclude", f"-I{folder}", *(for_firmware if name == "firmware" else for_host)]
            return passes("clang-tidy", "--quiet", "--config-file=.clang-tidy", *repeats, str(unit), "--", *flags)

        return all(list(pool.map(tidy, units)))


CHECKS: dict[str, Callable[[], bool]] = {
    check.__name__.replace("_", "-"): check for check in (generated, clang_format, ruff, mypy, clang_tidy)
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev lint", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"any of {', '.join(CHECKS)}; by default all")
    names = parser.parse_args().checks or list(CHECKS)
    if unknown := [name for name in names if name not in CHECKS]:
        parser.error(f"no check is called {unknown[0]}")
    failed = 0
    for name in names:
        good = CHECKS[name]()
        failed += not good
        print(f"{name}: {'ok' if good else 'FAILED'}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
