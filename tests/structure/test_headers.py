"""Each header compiles alone, and two units that include them all link."""

import re

import pytest

from compiling import COMPILER, FLAGS, HEADERS, INCLUDE, LOADER, WARNINGS, compile_text, includes, succeed

# Those with public names other than operators. All are too many for every change, so the release test takes the rest.
FOR_HOSTS = [header for header in HEADERS if "\nnamespace tyke {" in (INCLUDE / header).read_text()]


@pytest.fixture(scope="module")
def precompiled(tmp_path_factory):
    """Flags that supply the standard library and xsimd ready parsed, which is most of a header's compile time."""
    text = "".join((INCLUDE / header).read_text() for header in HEADERS)
    standard = sorted(set(re.findall(r"^#include <\w+>$", text, re.MULTILINE)))
    header = tmp_path_factory.mktemp("precompiled") / "outside.hpp"
    header.write_text("\n".join([*standard, "#include <xsimd/xsimd.hpp>", ""]))
    succeed(*COMPILER, *FLAGS, *WARNINGS, "-xc++-header", header, "-o", f"{header}.gch")
    return ["-include", header]


@pytest.mark.parametrize("header", FOR_HOSTS)
def test_header_includes_the_headers_of_tyke_that_it_uses(header, precompiled):
    done = compile_text(includes([header]), *WARNINGS, *precompiled)
    assert done.returncode == 0, done.stderr


@pytest.mark.release
@pytest.mark.parametrize("header", HEADERS)
def test_header_compiles_alone(header):
    done = compile_text(includes([header]), *WARNINGS)
    assert done.returncode == 0, done.stderr


@pytest.mark.release
def test_two_units_with_every_header_link(tmp_path):
    units = {
        "first.o": includes(HEADERS) + "int second();\nint main() { return second(); }\n",
        "second.o": includes(reversed(HEADERS)) + "int second() { return 0; }\n",
    }
    for name, source in units.items():
        done = compile_text(source, *WARNINGS, "-c", "-o", tmp_path / name)
        assert done.returncode == 0, done.stderr
    succeed(*COMPILER, *units, *LOADER, "-o", "linked", cwd=tmp_path)
    succeed(tmp_path / "linked")
