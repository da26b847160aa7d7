"""Calls the C++ compiler on the library's headers."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from harness import REPOSITORY

INCLUDE = REPOSITORY / "include"
HEADERS = sorted(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.hpp"))

COMPILER = shlex.split(os.environ.get("CXX", "c++"))
TARGET = subprocess.check_output([*COMPILER, "-dumpmachine"], text=True).split("-")[0]
EMULATOR = [] if TARGET == platform.machine() else [f"qemu-{TARGET}"]
FLAGS = ["-std=c++20", *([] if EMULATOR else ["-march=native"]), f"-I{INCLUDE}", f"-isystem{sys.prefix}/include"]
FLAGS += ["-DONNX_ML=1", "-DONNX_NAMESPACE=onnx"]
# What the loader links. Without NDEBUG, protobuf's headers would need Abseil's libraries too.
LOADER = ["-DNDEBUG", *shlex.split(os.environ.get("LDFLAGS", "")), "-lonnx_proto", "-lprotobuf"]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]


def includes(headers):
    return "".join(f'#include "{header}"\n' for header in headers)


def compile_text(source, *flags):
    """The finished compiler process. It only checks the source, unless `flags` name an output."""
    mode = [] if "-o" in flags else ["-fsyntax-only"]
    command = [*COMPILER, *FLAGS, *mode, "-xc++", *map(str, flags), "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def succeed(*command, **options):
    """Runs a command that must succeed, and returns what it printed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def xsimd_alone(folder):
    """Makes a prefix in which xsimd is installed, and none of the other pinned packages."""
    prefix = folder / "xsimd-prefix"
    for name in ("include/xsimd", "share/cmake/xsimd"):
        shutil.copytree(Path(sys.prefix, name), prefix / name)
    (prefix / "share/pkgconfig").mkdir()
    version = succeed("pkg-config", "--modversion", "xsimd").strip()
    text = f"Name: xsimd\nDescription: SIMD\nVersion: {version}\nCflags: -I{prefix}/include\n"
    (prefix / "share/pkgconfig/xsimd.pc").write_text(text)
    return prefix


def commit_all(folder):
    """Makes the folder a git repository of one commit."""
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Import"]):
        succeed(*git, *command)
