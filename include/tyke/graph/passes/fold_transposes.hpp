#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Whether the node is a Transpose of only the last two axes.
[[gnu::cold]] inline bool swaps_last_axes(const Rewriter& r, const Node* node) {
  const Extents order = r.matches(node, "Transpose") ? permutation_of(*node, r.facts) : Extents();
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    const std::size_t wanted = axis + 2 == order.size()   ? axis + 1
                               : axis + 1 == order.size() ? axis - 1
                                                          : axis;
    if (!order[axis].is(static_cast<std::int64_t>(wanted))) return false;
  }
  return order.size() >= 2;
}

/// Lets a MatMul or Gemm read an operand as it was before a Transpose.
[[gnu::cold]] inline bool fold_transposes(Rewriter& r, Node& node) {
  const bool is_gemm = r.matches(&node, "Gemm");
  if (!is_gemm && !(r.matches(&node, "MatMul") && r.can_fuse("FusedMatMul", node.output()))) return false;
  bool changed = false;
  for (std::size_t side = 0; side < 2; ++side) {
    const Node* const transpose = node.input(side)->producer();
    if (!swaps_last_axes(r, transpose)) continue;
    NodeArg* operands[] = {node.input(0), node.input(1)};
    operands[side] = transpose->input(0);
    if (is_gemm) {
      const char* const flag = side == 0 ? "transA" : "transB";
      node.set_attribute({flag, node.integer(flag, 0) == 0 ? 1 : 0});
      r.set_inputs(node, {operands[0], operands[1], node.input(2)});
    } else {
      r.declare_shape(*operands[side], permutation_of(*transpose, r.facts).size());
      r.become(node, "tyke", "FusedMatMul", {operands[0], operands[1]}, node.attributes);
      node.set_attribute({side == 0 ? "trans_a" : "trans_b", 1});
    }
    changed = true;
  }
  return changed;
}

}  // namespace tyke::detail
