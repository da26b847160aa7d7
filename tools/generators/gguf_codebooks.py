"""Writes the lookup tables that DequantizePacked's specification gives for its IQ formats."""

import textwrap

from onnx.reference.ops._gguf_codebooks import CODEBOOKS

from . import NOTICE


def _codebook(name: str) -> str:
    width, levels, bits, text = CODEBOOKS[name]
    packed = bytes.fromhex(text)
    assert width * bits == 16
    rows = " ".join(f"{int.from_bytes(packed[i : i + 2], 'little'):#x}," for i in range(0, len(packed), 2))
    lines = "\n".join(textwrap.wrap(rows, 116, initial_indent="  ", subsequent_indent="  "))
    short = name.removesuffix("_grid")
    return (
        f"inline constexpr std::uint16_t {short}_rows[] = {{\n{lines}\n}};\n"
        f"inline constexpr Codebook {short}{{{short}_rows, {bits}, {{{', '.join(map(str, levels))}}}}};\n"
    )


def generate() -> dict[str, str]:
    header = (
        f"{NOTICE}// The numbers are those of ONNX's specification, which has them from ggml (MIT licence).\n"
        "#pragma once\n\n#include <cstdint>\n\nnamespace tyke::detail::gguf {\n\n"
        "/// Each row packs numbers of `bits` bits, the first lowest, which pick among the `levels`.\n"
        "struct Codebook {\n  const std::uint16_t* rows;\n  unsigned bits;\n  float levels[8];\n};\n\n"
        + "\n".join(map(_codebook, CODEBOOKS))
        + "\n}  // namespace tyke::detail::gguf\n"
    )
    return {"compute/convert/gguf/generated_codebooks.hpp": header}
