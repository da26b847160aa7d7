#pragma once

// Questions that several fusions ask about values.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

inline bool is_read_once(const Rewriter&, const NodeArg& value) { return Rewriter::has_uses(&value, 1); }

/// Whether it has one of the four float types for which tyke's fused operators exist.
inline bool is_fusable_float(const Rewriter&, const NodeArg& value) {
  return fusable_floats.contains(element_type_of_value(&value));
}

inline bool is_byte(const NodeArg* value) {
  return ElementSet{ElementType::int8, ElementType::uint8}.contains(element_type_of_value(value));
}

/// Whether the node is a Transpose of only the last two axes.
inline bool swaps_last_axes(const Rewriter& r, const Node* node) {
  const Extents order = r.matches(node, OpName::Transpose) ? permutation_of(*node, r.facts) : Extents();
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    const std::size_t wanted = axis + 2 == order.size()   ? axis + 1
                               : axis + 1 == order.size() ? axis - 1
                                                          : axis;
    if (!order[axis].is(static_cast<std::int64_t>(wanted))) return false;
  }
  return order.size() >= 2;
}

/// Whether the value soon reaches a comparison, a Floor, a Cast to an integer or the like. There a result
/// that was exact must stay so, and a fusion that rounds in another way could lose that.
inline bool decides_a_step(const NodeArg& value, int nodes_between = 3) {
  constexpr std::size_t most_readers = 8;
  const auto readers = value.consumers().first(std::min(value.consumers().size(), most_readers));
  return std::ranges::any_of(readers, [&](const NodeArg::Use& use) {
    const Traits traits = traits_of(*use.node);
    const NodeArg* const next = use.node->output();
    if (traits.stepwise ||
        (is_op(*use.node, OpName::Cast) && !float_types.contains(element_type_of_value(next))))
      return true;
    return nodes_between > 0 && next != nullptr && (traits.elementwise || traits.exact) &&
           decides_a_step(*next, nodes_between - 1);
  });
}

}  // namespace tyke::detail
