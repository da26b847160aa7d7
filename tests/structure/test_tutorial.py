"""A reader who types the tutorial gets what it shows."""

import os
import re

import pytest

from compiling import succeed
from harness import REPOSITORY, build_folder

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SAVED_AS = re.compile(r"\A(?:#|//) (\S+\.\w+)\n")


def pattern_of(shown):
    """Figures vary with the CPU and the fonts, and `...` stands for anything."""
    parts = [re.sub(r"-?\d[\d.]*(e-\d+)?", "0", " ".join(part.split())) for part in shown.split("...")]
    return ".*".join(re.escape(part).replace("0", r"-?\d[\d.]*(e-\d+)?") for part in parts)


@pytest.mark.tutorial
def test_the_tutorial(tmp_path):
    environment = os.environ | {"PATH": f"{build_folder()}:{os.environ['PATH']}", "TYKE": str(REPOSITORY)}
    _, *blocks = BLOCK.findall((REPOSITORY / "docs/tutorial.md").read_text())  # the first builds tyke
    printed = ""
    for language, text in blocks:
        if saved := SAVED_AS.match(text):
            (tmp_path / saved[1]).write_text(text)
        elif language == "sh":
            printed = succeed("bash", "-euc", text, cwd=tmp_path, env=environment)
        else:
            assert re.search(pattern_of(text), " ".join(printed.split())), printed
    assert printed.endswith("\nupside down\n")
