"""A program that was built for one CPU says so on an older one."""

import subprocess

import pytest

from harness import Code
from harness.program import build_folder


@pytest.mark.release
def test_it_names_what_the_cpu_lacks():
    """It needs Debian's qemu-user, and a build for a CPU with AVX."""
    done = subprocess.run(["qemu-x86_64", "-cpu", "Nehalem", build_folder() / "tyke", "--version"], capture_output=True)
    assert done.returncode == Code.NOT_BUILT
    assert b"this CPU is too old for this build: it lacks avx" in done.stderr
