#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Whether every value of `narrow` survives a Cast to `wide` and back.
constexpr bool holds_exactly(ElementType wide, ElementType narrow) {
  const bool is_wider = bits_of(wide) > bits_of(narrow);
  if (fusable_floats.contains(narrow)) return is_wider && fusable_floats.contains(wide);
  const ElementSet integers = (signed_integers | unsigned_integers) - packed_types;
  return is_wider && integers.contains(narrow) && integers.contains(wide) &&
         (signed_integers.contains(wide) || unsigned_integers.contains(narrow));
}

/// The value that a Transpose gives back unchanged, alone or after another; or null.
[[gnu::cold]] inline NodeArg* undone_by_transpose(const Rewriter& r, const Node& node) {
  const Extents order = permutation_of(node, r.facts);
  const Node* const before = r.producer(node.input(0), "Transpose");
  const Extents first = before != nullptr ? permutation_of(*before, r.facts) : Extents();
  bool in_place = static_cast<bool>(order);
  bool undoes = in_place && first.has_size(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    in_place = in_place && order[axis].is(static_cast<std::int64_t>(axis));
    undoes =
        undoes && first[static_cast<std::size_t>(order[axis].factor)].is(static_cast<std::int64_t>(axis));
  }
  return undoes ? before->input(0) : in_place && r.facts.shape(node.input(0)) ? node.input(0) : nullptr;
}

/// The value that the node's only needed output equals, or null.
[[gnu::cold]] inline NodeArg* unchanged_by(const Rewriter& r, const Node& node) {
  NodeArg* const x = node.input(0);
  const ElementType type = element_type_of_value(node.output());
  if (r.matches(&node, "Identity")) return x;
  if (r.matches(&node, "Dropout")) {
    const Tensor* const mode = node.input(2) != nullptr ? node.input(2)->constant() : nullptr;
    const bool told_not_to_train = mode != nullptr && mode->size() == 1 && !mode->elements<bool>()[0];
    const bool trains = node.since_version() < 7 ? node.integer("is_test", 0) == 0
                                                 : node.input(2) != nullptr && !told_not_to_train;
    return trains || Rewriter::is_needed(node.output(1)) ? nullptr : x;
  }
  if (r.matches(&node, "Cast CastLike") && !fp8_types.contains(type) &&
      type != ElementType::float8e8m0) {  // these saturate
    const Node* const before = r.producer(x, "Cast");
    return before != nullptr && holds_exactly(element_type_of_value(x), type) ? before->input(0) : x;
  }
  if (r.matches(&node, "Transpose")) return undone_by_transpose(r, node);
  if (r.matches(&node, "Reshape Expand Flatten")) {
    const Extents shape = r.facts.shape(node.output());
    const Node* const before = r.producer(x, "Reshape");
    if (shape.equals(r.facts.shape(x))) return x;
    if (before != nullptr && node.op_type == "Reshape" && shape.equals(r.facts.shape(before->input(0))))
      return before->input(0);
  }
  const Rewriter::Scaled scaled = r.as_scaling(&node);
  return scaled.factor == 1 ? scaled.value : nullptr;
}

/// Removes a node that gives back a value which the graph has already. A Cast that loses precision stays, and
/// so does adding zero, which changes the sign of -0.
[[gnu::cold]] inline bool remove_no_ops(Rewriter& r, Node& node) {
  NodeArg* const source = node.output() != nullptr ? unchanged_by(r, node) : nullptr;
  const bool same_type = source != nullptr && source->value_type().known() &&
                         source->value_type() == node.output()->value_type();
  return same_type && r.bypass(node, *source);
}

}  // namespace tyke::detail
