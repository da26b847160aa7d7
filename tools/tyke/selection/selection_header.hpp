#pragma once

#include <cstddef>
#include <string>

#include "tyke/registry/select/missing_kernels.hpp"
#include "tyke/registry/selection.hpp"

namespace tyke::cli {

/// The text of a file for `TYKE_CONFIG`.
inline std::string selection_header(const Selection& selection) {
  std::string text =
      "// A selection of tyke's kernels, written by `tyke select`. Build with -Dconfig=FILE or "
      "TYKE_CONFIG=FILE.\n"
      "// Each line is an operator with the types of its data; indices, shapes and conditions keep all "
      "theirs.\n"
      "#define TYKE_CONFIG_FORMAT 1\n"
      "#define TYKE_CONFIG_KERNELS(use)";
  for (std::size_t i = 0; i < Selection::operator_count; ++i) {
    const auto op = static_cast<OpName>(i);
    if (!selection.has(op)) continue;
    const detail::spec::Schema schema{&detail::spec::schemas[detail::spec::operators[i].schemas.first]};
    const ElementSet types = selection.types_of(op);
    text += detail::formatted(" \\\n  use({}{}{})", detail::spelling_of(schema.domain(), schema.name()),
                              types.empty() ? "" : ", ", types);
  }
  return text + '\n';
}

}  // namespace tyke::cli
