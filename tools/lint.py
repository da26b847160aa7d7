#!/usr/bin/env python3
"""Runs the linters on every file that git knows or would add. Use it through `tools/dev lint`."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def files(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def passes(*command: str) -> bool:
    """Shows a command's output only if it fails."""
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, end="", flush=True)
    return done.returncode == 0


def generated() -> bool:
    return passes(sys.executable, "tools/generate.py", "--check")


def clang_format() -> bool:
    return passes("clang-format", "--dry-run", "--Werror", *files("*.hpp", "*.cpp"))


def ruff() -> bool:
    return all([passes("ruff", "check", "."), passes("ruff", "format", "--check", ".")])


def mypy() -> bool:
    return passes("mypy", *(name for name in files("*.py") if not name.startswith("tests/")))


def clang_tidy() -> bool:
    """Checks the library's headers once, in one unit that includes them all, and then each source file."""
    umbrella = BUILD / "all_headers.cpp"
    headers = [name.removeprefix("include/") for name in files("include/*.hpp")]
    umbrella.write_text("".join(f'#include "{name}"\n' for name in headers))
    # Any source file is a model for the flags of one that the build does not compile.
    common = ["clang-tidy", "--quiet", f"-p={BUILD}", "--config-file=.clang-tidy", "--extra-arg=-Wno-error"]
    common += [f"--extra-arg=-I{ROOT / 'include'}", f"--extra-arg=-isystem{sys.prefix}/include"]
    jobs = [[*common, "--header-filter=include/tyke/", str(umbrella)]]
    jobs += [[*common, "--exclude-header-filter=include/tyke/", name] for name in files("*.cpp")]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(lambda job: passes(*job), jobs)))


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
