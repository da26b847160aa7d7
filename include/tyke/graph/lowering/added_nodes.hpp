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

/// Adds a node for a part of the work of `origin`, and gives its result, whose type is known at once.
inline NodeArg* add_typed(Rewriter& r, Replacement what, const Node& origin, ElementType type) {
  NodeArg* const result = r.add_node(std::move(what), origin).output();
  result->set_type(TypeInfo(ValueType{type}));
  return result;
}

}  // namespace tyke::detail
