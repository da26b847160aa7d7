"""The C++ samples of the README and the docs compile, and their links lead somewhere.

A sample is a whole unit, the statements of a function, or an excerpt from examples/. It may rely on the includes of
earlier samples on its page.
"""

import re

import pytest

from compiling import compile_text
from harness import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("examples/**/*.md")])
INCLUDE_LINE = re.compile(r"^#include .*\n", re.MULTILINE)

# As in a Meson or CMake host. Without it, each call of `builtin_kernels()` would instantiate every kernel.
SHARDED = "-DTYKE_PRECOMPILED"


def samples():
    for page in PAGES:
        earlier = ""
        for number, code in enumerate(re.findall(r"^```cpp\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL), 1):
            yield pytest.param(earlier, code, id=f"{page.relative_to(REPOSITORY)}-{number}")
            earlier += "".join(INCLUDE_LINE.findall(code))


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("earlier", "code"), list(samples()))
def test_sample_compiles(earlier, code):
    examples = [words(path.read_text()) for path in REPOSITORY.glob("examples/**/*.[ch]pp")]
    if any(words(code) in example for example in examples):
        return
    as_unit = compile_text(earlier + code, SHARDED)
    if as_unit.returncode != 0:
        head, body = earlier + "".join(INCLUDE_LINE.findall(code)), INCLUDE_LINE.sub("", code)
        as_statements = compile_text(f"{head}auto sample() {{\n{body}}}\n", SHARDED)
        assert as_statements.returncode == 0, f"as a unit:\n{as_unit.stderr}\nas statements:\n{as_statements.stderr}"


def test_links_lead_to_files():
    broken = [
        f"{page.name}: {target}"
        for page in PAGES
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", re.sub(r"(?s)```.*?```", "", page.read_text()))
        if not (page.parent / target).exists()
    ]
    assert broken == []
