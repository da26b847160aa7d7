"""Each folder of the library includes only those before it, and only its own share of outside code."""

import functools
import re

import pytest

from compiling import HEADERS, INCLUDE
from harness import REPOSITORY

LAYERS = ["types", "spec", "core", "platform", "compute", "ops", "registry", "graph", "runtime", "io"]

SUBFOLDERS = {
    "compute": ["simd", "math", "convert", "elementwise", "reduce", "move", "gemm", "conv", "attention", "fixed"],
    "registry": ["bind", "select", "generated"],
    "graph": ["resolve", "shapes", "rewrite", "saving", "passes", "lowering", "conversion"],
}

# The start of an outside header's path, and the headers that may include it.
OUTSIDE = {
    "xsimd/": "tyke/compute/",
    "immintrin.h": ("tyke/compute/", "tyke/io/", "tyke/ops/text/regex.hpp"),  # Abseil needs it first.
    "arm_acle.h": "tyke/compute/simd/",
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


@functools.cache
def reached_from(header):
    """The library's headers that one includes, directly or not."""
    direct = [name for name in included_by(header) if name in HEADERS]
    return frozenset(direct).union(*map(reached_from, direct))


def is_forwarder(header):
    return "// A released path" in (INCLUDE / header).read_text()


@pytest.mark.parametrize("folder", SUBFOLDERS)
def test_no_header_reaches_a_later_subfolder(folder):
    """A file directly in the folder is a front door: it may include any subfolder, but opens no way back."""
    inside = [name for name in HEADERS if name.startswith(f"tyke/{folder}/") and name.count("/") > 2]
    rank = {name: SUBFOLDERS[folder].index(name.split("/")[2]) for name in inside if not is_forwarder(name)}
    assert [(a, b) for a in rank for b in reached_from(a) if rank.get(b, 0) > rank[a]] == []


def test_the_library_uses_no_forwarding_header():
    assert edges(lambda _, included: included in HEADERS and is_forwarder(included)) == []


def test_no_operator_includes_another():
    assert OPERATOR_HEADERS
    operator_code = {name for name in HEADERS if name.startswith("tyke/ops/") and not is_forwarder(name)}
    assert edges(lambda header, included: header in operator_code and included in OPERATOR_HEADERS) == []


@pytest.mark.parametrize("library", OUTSIDE)
def test_outside_code_stays_in_its_folder(library):
    assert (
        edges(lambda header, included: included.startswith(library) and not header.startswith(OUTSIDE[library])) == []
    )


# The headers of libraries that have no folder of their own in their path.
LIBRARY_HEADERS = {"immintrin.h", "arm_neon.h", "jpeglib.h", "jerror.h", "png.h", "openjpeg.h", "tiffio.h"}
LIBRARY_HEADERS |= {"arm_acle.h", "onnxruntime_c_api.h", "zlib.h"}
LIBRARY_FOLDERS = ("tyke/", "webp/", "CLI/", "nlohmann/", "nanobind/", "numpy/")
LIBRARY_FOLDERS += tuple(name for name in OUTSIDE if name.endswith("/"))


def test_system_headers_stand_in_platform_alone():
    """C++'s own headers have no `.h`, so any that has one and is no known library's belongs to the system."""
    sources = [path for folder in ("include", "src", "tools/tyke") for path in (REPOSITORY / folder).rglob("*.[ch]pp")]
    found = {
        path.parent
        for path in sources
        for name in re.findall(r"^#\s*include <(.*\.h)>", path.read_text(), re.MULTILINE)
        if name not in LIBRARY_HEADERS and not name.startswith(LIBRARY_FOLDERS)
    }
    assert found == {INCLUDE / "tyke/platform"}


def test_intrinsics_stand_in_simd_or_in_a_file_named_after_their_instruction_set():
    intrinsic = re.compile(r"\b_mm\d*_\w+\(|\bv\w+_[fsu](8|16|32|64)\(|\b__builtin_(ia32_(?!pause)|arm_|neon_)")
    allowed = re.compile(r"^tyke/compute/(simd/|.*_(sse2|avx2|avx512|vnni|amx|neon|wasm)\.hpp$)")
    users = [name for name in HEADERS if intrinsic.search((INCLUDE / name).read_text())]
    assert users and [name for name in users if not allowed.match(name)] == []
