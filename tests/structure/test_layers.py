"""Each folder of the library includes only those before it, and only its own share of outside code."""

import re

import pytest

from compiling import HEADERS, INCLUDE

LAYERS = ["types", "spec", "core", "compute", "ops", "registry", "graph", "runtime", "io"]

# The start of an outside header's path, and the headers that may include it.
OUTSIDE = {
    "xsimd/": "tyke/compute/",
    "immintrin.h": ("tyke/compute/", "tyke/io/", "tyke/ops/text/regex.hpp"),  # Abseil needs it first.
    "arm_neon.h": "tyke/compute/",
    "re2/": "tyke/ops/",
    "onnx/": "tyke/io/",
    "google/": "tyke/io/",
    "xtensor/": "tyke/xtensor.hpp",
}

OPERATOR_HEADERS = {name for name in HEADERS if "static constexpr OpId id" in (INCLUDE / name).read_text()}


def included_by(header):
    return re.findall(r'^#\s*include ["<](.*)[">]', (INCLUDE / header).read_text(), re.MULTILINE)


def layer(header):
    """The headers directly in tyke/ come after every folder."""
    _, first, *rest = header.split("/")
    return LAYERS.index(first) if rest else len(LAYERS)


def edges(wanted):
    return [(header, included) for header in HEADERS for included in included_by(header) if wanted(header, included)]


def test_no_header_includes_a_later_folder():
    assert edges(lambda header, included: included.startswith("tyke/") and layer(included) > layer(header)) == []


def test_no_operator_includes_another():
    assert OPERATOR_HEADERS
    assert edges(lambda header, included: header.startswith("tyke/ops/") and included in OPERATOR_HEADERS) == []


@pytest.mark.parametrize("library", OUTSIDE)
def test_outside_code_stays_in_its_folder(library):
    assert (
        edges(lambda header, included: included.startswith(library) and not header.startswith(OUTSIDE[library])) == []
    )
