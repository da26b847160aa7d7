"""Writes the lists that selection needs: every operator's name, and each family's structs and headers."""

import pathlib
import re

from . import NOTICE
from .schemas import all_schemas

OPERATOR = re.compile(r"^struct (\w+) \{\n(?:(?!^struct ).*\n)*?  static constexpr OpId id\b", re.MULTILINE)
MOST_NAMES = 400

# The operators of the structs that cannot bear their name, since it would hide a core type from all others.
RENAMED = {"ShapeOf": "Shape"}


def spelling(struct: str) -> str:
    return RENAMED.get(struct, struct)


def operator_names() -> str:
    spellings = list(dict.fromkeys(schema.spelling for schema in all_schemas()))
    enumerators = "".join(f"  {name},\n" for name in spellings)
    numbers = "".join(f"#define TYKE_DETAIL_OP_{name} {i + 1}\n" for i, name in enumerate(spellings))
    chain = "".join(
        f"#define TYKE_DETAIL_ANY_{i}(n, a, ...) TYKE_DETAIL_OP_##a == n "
        f"__VA_OPT__(|| TYKE_DETAIL_ANY_{i + 1}(n, __VA_ARGS__))\n"
        for i in range(MOST_NAMES)
    )
    return (
        f"{NOTICE}#pragma once\n\n#include <cstdint>\n\nnamespace tyke::detail {{\n\n"
        "/// The operators as selections spell them, in the order of `spec::operators`.\n"
        f"enum class OpName : std::uint16_t {{\n{enumerators}}};\n\n}}  // namespace tyke::detail\n\n"
        "// The same for the preprocessor, to which an unknown name is 0.\n"
        f"{numbers}\n// Whether a list of names holds the operator numbered n.\n"
        f"// NOLINTBEGIN(bugprone-macro-parentheses)\n{chain}// NOLINTEND(bugprone-macro-parentheses)\n"
    )


def operator_headers(family: pathlib.Path, include: pathlib.Path) -> dict[str, list[str]]:
    """The operators that each header of a family defines, by the header's include path."""
    found = {f"tyke/{p.relative_to(include).as_posix()}": OPERATOR.findall(p.read_text()) for p in family.glob("*.hpp")}
    return {header: names for header, names in sorted(found.items()) if names}


def wanted(names: list[str]) -> str:
    return " || ".join(f"TYKE_DETAIL_WANTS({spelling(name)})" for name in names) or "0"


def names_in(headers: dict[str, list[str]]) -> list[str]:
    return sorted(name for names in headers.values() for name in names)


def family_header(family: str, headers: dict[str, list[str]]) -> str:
    includes = "".join(f'#if {wanted(names)}\n#include "{header}"\n#endif\n' for header, names in headers.items())
    declarations = "".join(f"struct {name};\n" for name in names_in(headers))
    uses = ",".join(f"\n  Selected<ops::{name}, OpName::{spelling(name)}, Choice>" for name in names_in(headers))
    return (
        f'{NOTICE}#pragma once\n\n#include "tyke/registry/select/macros.hpp"\n'
        f'#include "tyke/registry/select/selected.hpp"\n\n{includes}\n'
        f"namespace tyke::ops::inline TYKE_ISA {{\n{declarations}}}  // namespace tyke::ops::inline TYKE_ISA\n\n"
        "namespace tyke::detail::families::inline TYKE_ISA {\n"
        f"template <class Choice>\nusing {family} = Registry<{uses}>;\n"
        "}  // namespace tyke::detail::families::inline TYKE_ISA\n"
    )


def all_families(families: list[str]) -> str:
    includes = "".join(f'#include "tyke/registry/generated/families/{name}.hpp"\n' for name in families)
    joined = ", ".join(f"families::{name}<Choice>" for name in families)
    return (
        f"{NOTICE}#pragma once\n\n{includes}\nnamespace tyke::detail::inline TYKE_ISA {{\n"
        f"template <class Choice>\nusing AllFamilies = Join<{joined}>;\n"
        "}  // namespace tyke::detail::inline TYKE_ISA\n"
    )


def family_list(families: dict[str, dict[str, list[str]]]) -> str:
    paths = "".join(
        f'#define TYKE_DETAIL_HEADER_{spelling(name)} "{header}"\n'
        for headers in families.values()
        for header, names in headers.items()
        for name in names
    )
    return (
        f"{NOTICE}#pragma once\n\n/// Applies a macro to the name of each folder of ops/.\n"
        f"#define TYKE_DETAIL_FAMILIES(apply) {' '.join(f'apply({name})' for name in families)}\n\n"
        f"// The header of each operator.\n{paths}"
    )


def shard_families(families: dict[str, dict[str, list[str]]]) -> str:
    blocks = "".join(
        f"\n#if defined(TYKE_SHARD_{name}) && ({wanted(names_in(headers))})\n"
        f'#include "tyke/registry/generated/families/{name}.hpp"\n#include "tyke/registry/select/macro_selection.hpp"\n'
        f"TYKE_DETAIL_EXPORT_FAMILY({name})\n"
        f"#elif defined(TYKE_SHARD_{name})\nTYKE_DETAIL_EXPORT_NOTHING({name})\n#endif\n"
        for name, headers in families.items()
    )
    return f"{NOTICE}// The body of shard.cpp.\n{blocks}"


def generate(include: pathlib.Path, names: list[str]) -> dict[str, str]:
    families = {name: operator_headers(include / "ops" / name, include) for name in sorted(names)}
    return {
        f"registry/generated/families/{name}.hpp": family_header(name, headers) for name, headers in families.items()
    } | {
        "spec/operator_names.hpp": operator_names(),
        "registry/generated/family_list.hpp": family_list(families),
        "registry/generated/all_families.hpp": all_families(list(families)),
        "registry/generated/families/shard.inc": shard_families(families),
    }
