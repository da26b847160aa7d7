"""Writes Unicode's one-to-one case mappings, as runs of characters that move by the same distance."""

import sys
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from . import NOTICE

RUNS_PER_LINE = 4


@dataclass
class Run:
    first: int
    last: int
    step: int
    shift: int


def lower(character: str) -> str:
    return character.lower()[0]  # only U+0130 gives more: an i and a combining dot


def upper(character: str) -> str:
    """Where the full mapping gives several characters, the title case may still be one."""
    return next((mapped for mapped in (character.upper(), character.title()) if len(mapped) == 1), character)


def runs_of(mapping: Callable[[str], str]) -> list[Run]:
    runs: list[Run] = []
    for code in range(sys.maxunicode + 1):
        if unicodedata.category(chr(code)) in ("Cn", "Co", "Lo") or (shift := ord(mapping(chr(code))) - code) == 0:
            continue
        if runs and runs[-1].shift == shift:
            run, step = runs[-1], code - runs[-1].last
            if step == run.step or (step == 2 and run.first == run.last):
                run.last, run.step = code, step
                continue
        runs.append(Run(code, code, 1, shift))
    return runs


def table(name: str, runs: list[Run]) -> str:
    rows = [f"{{{run.first:#x}, {run.shift}, {run.last - run.first}, {run.step}}}," for run in runs]
    lines = "".join(f"  {' '.join(rows[i : i + RUNS_PER_LINE])}\n" for i in range(0, len(rows), RUNS_PER_LINE))
    return f"inline constexpr CaseRun {name}[] = {{\n{lines}}};\n\n"


def generate() -> dict[str, str]:
    text = (
        f"{NOTICE}#pragma once\n\n// The simple case mappings of Unicode {unicodedata.unidata_version}.\n\n"
        "#include <cstdint>\n\nnamespace tyke::detail {\n\n"
        "/// Every `step`-th character of [first, first + reach] maps to the one `shift` further on.\n"
        "struct CaseRun {\n  std::int32_t first;\n  std::int32_t shift;\n  std::uint16_t reach;\n"
        "  std::uint16_t step;\n};\n\n"
        f"{table('to_lower_runs', runs_of(lower))}{table('to_upper_runs', runs_of(upper))}"
        "}  // namespace tyke::detail\n"
    )
    return {"ops/text/case_table.hpp": text}
