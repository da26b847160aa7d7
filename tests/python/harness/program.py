"""Finds the build under test and runs its command line program."""

import functools
import json
import os
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]


def build_folder():
    return Path(os.environ.get("TYKE_BUILD", REPOSITORY / "build")).resolve()


@functools.cache
def is_sanitized():
    path = build_folder() / "meson-info/intro-buildoptions.json"
    options = json.loads(path.read_text()) if path.exists() else []
    return any(each["name"] == "b_sanitize" and each["value"] not in ("none", ["none"], []) for each in options)


def tyke(*arguments, exit_code=0, timeout=600, **options):
    """Runs `tyke` and checks its exit code, unless that is None. Returns the finished process, with text output."""
    command = [str(build_folder() / "tyke"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout, **options)
    if exit_code is not None and done.returncode != exit_code:
        raise AssertionError(
            f"{' '.join(command)}: exit {done.returncode}, not {exit_code}\n{done.stdout}{done.stderr}"
        )
    return done
