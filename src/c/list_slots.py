#!/usr/bin/env python3
"""Writes what the C library takes from ONNX Runtime's header and releases: list_slots.py HEADER FOLDER."""

import re
import sys
from pathlib import Path

# Each release of ONNX Runtime gives its symbols a version of its own, and a client asks for exactly that one.
VERSIONS = [f"VERS_1.{minor}.{patch}" for minor in range(14, 41) for patch in range(6)]
DEFAULT_VERSION = "VERS_1.24.2"
EXPORTS = {"OrtGetApiBase": "tyke_api_base", "OrtSessionOptionsAppendExecutionProvider_CPU": "tyke_append_cpu_provider"}
DECLARATION = (
    r"ORT_API2_STATUS\(\s*(\w+)|ORT_API_T\([^,]*,\s*(\w+)|ORT_API_CALL\s*\*\s*(\w+)\)|ORT_CLASS_RELEASE\((\w+)"
)


def slots(header: str) -> list[str]:
    table = re.sub(r"/\*.*?\*/|//[^\n]*", "", header, flags=re.S).partition("struct OrtApi {")[2].partition("\n};")[0]
    return [f"Release{found[3]}" if found[3] else "".join(found) for found in re.findall(DECLARATION, table)]


def main(header: Path, folder: Path) -> None:
    names = slots(header.read_text(encoding="utf-8"))
    listed = "".join(f"TYKE_DETAIL_SLOT({name})\n" for name in names)
    (folder / "slots.inc").write_text(f"{listed}constexpr std::size_t slot_count = {len(names)};\n")
    (folder / "versions.inc").write_text(
        "".join(
            f'asm(".symver {own}, {name}{"@@" if version == DEFAULT_VERSION else "@"}{version}");\n'
            for name, own in EXPORTS.items()
            for version in VERSIONS
        )
    )
    exported = f"global: {'; '.join(EXPORTS)};"
    (folder / "versions.map").write_text(
        "".join(f"{each} {{ {exported} {'local: *;' * (each == DEFAULT_VERSION)} }};\n" for each in VERSIONS)
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
