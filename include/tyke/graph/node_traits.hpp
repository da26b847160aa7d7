#pragma once

// Which operator a resolved node runs, and what is known of that.

#include "tyke/graph/node.hpp"
#include "tyke/spec/op_set.hpp"
#include "tyke/spec/traits.hpp"

namespace tyke::detail {

/// A node without a schema has no trait.
inline Traits traits_of(const Node& node) { return node.schema ? traits_of(op_of(*node.schema)) : Traits{}; }

inline bool is_op(const Node& node, const OpSet& ops) {
  return node.schema && ops.contains(op_of(*node.schema));
}

/// Whether the node combines operands by the rules before opset 7, which are not NumPy's.
inline bool broadcasts_the_old_way(const Node& node) {
  const bool combines =
      (traits_of(node).elementwise && node.inputs().size() > 1) || is_op(node, OpName::Gemm);
  return combines && node.domain.empty() && node.opset < 7;
}

}  // namespace tyke::detail
