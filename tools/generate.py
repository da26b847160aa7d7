#!/usr/bin/env python3
"""Rewrites the generated headers from onnx's schemas and the headers in ops/."""

import argparse
import pathlib
import sys

from generators import (
    case_table,
    function_bodies,
    fused_bodies,
    gguf_codebooks,
    operator_lists,
    spec_table,
    wire_fields,
)

ROOT = pathlib.Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "include" / "tyke"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file is out of date")
    check = parser.parse_args().check
    families = (ROOT / "src" / "families.txt").read_text().split()
    unlisted = {folder.name for folder in (INCLUDE / "ops").glob("*/")} - set(families)
    if unlisted:
        sys.exit(f"add {', '.join(sorted(unlisted))} to src/families.txt")
    headers = spec_table.generate() | case_table.generate() | fused_bodies.generate() | wire_fields.generate()
    headers |= gguf_codebooks.generate() | operator_lists.generate(INCLUDE, families)
    files = {INCLUDE / name: text for name, text in headers.items()}
    files[ROOT / "tools" / "tyke" / "holes" / "function_bodies.hpp"] = function_bodies.generate()
    stale = False
    for path, text in files.items():
        if path.exists() and path.read_text() == text:
            continue
        stale = True
        print(f"{path.relative_to(ROOT)} {'is out of date: run tools/generate.py' if check else 'written'}")
        if not check:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
    return 1 if stale and check else 0


if __name__ == "__main__":
    sys.exit(main())
