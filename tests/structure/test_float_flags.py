"""A compiler flag that would change the kernels' results is refused by name."""

import os
import shutil
import subprocess

import pytest

from compiling import INCLUDE, WARNINGS

# The flags, and the one that the error must name.
UNSAFE = {
    "-ffast-math": "-ffast-math",
    "-Ofast": "-Ofast",
    "-ffinite-math-only": "-ffinite-math-only",
    "-funsafe-math-optimizations": "-funsafe-math-optimizations",
    "-Ofast -fno-finite-math-only": "-Ofast",
    "-ffast-math -fno-finite-math-only": "-ffast-math",
    "-fassociative-math -fno-signed-zeros -fno-trapping-math": "-fassociative-math",
    "-freciprocal-math": "-freciprocal-math",
    "-fno-signed-zeros": "-fno-signed-zeros",
}
GCC_ONLY = {"-fsingle-precision-constant": "-fsingle-precision-constant"}
CLANG_ONLY = {flag: flag for flag in ["-fno-honor-nans", "-fno-honor-infinities"]}

# clang ignores `#pragma float_control` for a Cortex-M, so there the optimiser alone finds the flags.
COMPILERS = {
    "g++": UNSAFE | GCC_ONLY,
    "clang++": UNSAFE | CLANG_ONLY,
    "clang++ --target=thumbv7em-none-eabi": UNSAFE | CLANG_ONLY,
}


def compile_guard(compiler, flags):
    if not shutil.which(compiler.split()[0]):
        pytest.skip(f"{compiler} is not installed")
    command = [*compiler.split(), "-std=c++20", "-O2", *flags.split(), f"-I{INCLUDE}", "-S", "-o", os.devnull]
    source = '#include "tyke/types/isa.hpp"\n'
    return subprocess.run([*command, "-xc++", "-"], input=source, capture_output=True, text=True)


@pytest.mark.parametrize("compiler, flags", [(name, flags) for name in COMPILERS for flags in COMPILERS[name]])
def test_an_unsafe_flag_is_refused_by_name(compiler, flags):
    done = compile_guard(compiler, flags)
    assert done.returncode != 0
    assert "tyke needs exact arithmetic" in done.stderr and COMPILERS[compiler][flags] in done.stderr


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("flags", ["-O0", "-Os", "-O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast"])
def test_harmless_flags_pass(compiler, flags):
    done = compile_guard(compiler, " ".join([flags, *WARNINGS]))
    assert done.returncode == 0, done.stderr
