#!/usr/bin/env python3
"""Times a matrix product under node, with WebAssembly's SIMD and without. `tools/dev release-check wasm` runs it."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def build(folder: Path, name: str, *flags: str) -> Path:
    options = ["-std=c++20", "-O2", f"-I{ROOT}/include", f"-isystem{folder}", *flags]
    subprocess.run(["em++", *options, "-c", ROOT / "benchmarks/wasm_product.cpp", "-o", folder / "unit.o"], check=True)
    settings = ["-sASSERTIONS=1", "-sINITIAL_MEMORY=64MB"]
    subprocess.run(["em++", folder / "unit.o", *settings, "-o", folder / name], check=True)
    return folder / name


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "xsimd").symlink_to(Path(sys.prefix, "include/xsimd"))
        programs = [build(folder, "simd.js", "-msimd128"), build(folder, "scalar.js")]
        rounds = [[float(subprocess.check_output(["node", each])) for each in programs] for _ in range(3)]
    simd, scalar = map(max, zip(*rounds, strict=True))
    print(f"with SIMD {simd} GFLOP/s, without {scalar}: {simd / scalar:.1f} times as fast")


if __name__ == "__main__":
    main()
