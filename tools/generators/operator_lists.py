"""Writes the lists that selection needs: every operator's name, and each family's structs and headers."""

import pathlib
import re

from . import NOTICE
from .schemas import all_schemas

OPERATOR = re.compile(r"^struct (\w+) \{\n(?:(?!^struct ).*\n)*?  static constexpr OpId id\b", re.MULTILINE)
MOST_NAMES = 400

# The operators of the structs that cannot bear their name, since it would hide a core type from all others.
RENAMED = {"ShapeOf": "Shape"}


def operator_names() -> str:
    spellings = list(dict.fromkeys(schema.spelling for schema in all_schemas()))
    enumerators = "".join(f"  {name},\n" for name in spellings)
    numbers = "".join(f"#define TYKE_DETAIL_OP_{name} {i + 1}\n" for i, name in enumerate(spellings))
    chain = "".join(
        f"#define TYKE_DETAIL_ANY_{i}(n, a, ...) TYKE_DETAIL_OP_##a == n __VA_OPT__(|| TYKE_DETAIL_ANY_{i + 1}(n, __VA_ARGS__))\n"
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


def family_header(family: pathlib.Path, include: pathlib.Path) -> str:
    headers = {path: OPERATOR.findall(path.read_text()) for path in sorted(family.glob("*.hpp"))}
    names = sorted(name for found in headers.values() for name in found)
    includes = "".join(
        "#if " + " || ".join(f"TYKE_DETAIL_WANTS({RENAMED.get(name, name)})" for name in found)
        + f'\n#include "tyke/{path.relative_to(include).as_posix()}"\n#endif\n'
        for path, found in headers.items()
        if found
    )
    declarations = "".join(f"struct {name};\n" for name in names)
    uses = ",".join(f"\n  Selected<ops::{name}, OpName::{RENAMED.get(name, name)}, Selection>" for name in names)
    return (
        f'{NOTICE}#pragma once\n\n#include "tyke/registry/macros.hpp"\n#include "tyke/registry/selection.hpp"\n\n{includes}\n'
        f"namespace tyke::ops::inline TYKE_ISA {{\n{declarations}}}  // namespace tyke::ops::inline TYKE_ISA\n\n"
        "namespace tyke::detail::families::inline TYKE_ISA {\n"
        f"template <class Selection>\nusing {family.name} = Registry<{uses}>;\n"
        "}  // namespace tyke::detail::families::inline TYKE_ISA\n"
    )


def generate(include: pathlib.Path, families: list[str]) -> dict[str, str]:
    files = {f"registry/families/{name}.hpp": family_header(include / "ops" / name, include) for name in families}
    files["registry/operator_names.hpp"] = operator_names()
    files["registry/family_list.hpp"] = (
        f"{NOTICE}#pragma once\n\n/// Applies a macro to the name of each folder of ops/.\n"
        "#define TYKE_DETAIL_FAMILIES(apply) " + " ".join(f"apply({name})" for name in families) + "\n"
    )
    includes = "".join(f'#include "tyke/registry/families/{name}.hpp"\n' for name in families)
    joined = ", ".join(f"families::{name}<Selection>" for name in families)
    files["registry/all_families.hpp"] = (
        f"{NOTICE}#pragma once\n\n{includes}\nnamespace tyke::detail::inline TYKE_ISA {{\n"
        f"template <class Selection>\nusing AllFamilies = Join<{joined}>;\n}}  // namespace tyke::detail::inline TYKE_ISA\n"
    )
    return files
