#pragma once

// Lowered graphs are never saved, so the standard operators that lowering adds need not suit the model's
// opset.

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

inline constexpr int lowering_opset = 21;

/// A Cast that rounds as kernels do when they store a result.
inline Replacement cast_to(NodeArg* x, ElementType type) {
  Replacement cast{OpName::Cast, {x}, {{"to", type}}, lowering_opset};
  if (fp8_types.contains(type)) cast.attributes.emplace_back("saturate", 0);
  return cast;
}

}  // namespace tyke::detail
