#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/graph/node_traits.hpp"
#include "tyke/graph/passes/fold_shapes.hpp"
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

/// The node that makes the first input of `node`, if it is an `op` that passes may look through.
inline const Node* node_before(const Rewriter& r, const Node& node, OpName op) {
  const Node* const before = node.input(0)->producer();
  return before != nullptr && is_op(*before, op) && r.may_rewrite(*before) ? before : nullptr;
}

// Each of the next functions gives the value that the node's first output equals, or null.

inline NodeArg* unchanged_by_dropout(const Node& node) {
  const Tensor* const mode = node.input(2) != nullptr ? node.input(2)->constant() : nullptr;
  const bool told_not_to_train = mode != nullptr && mode->size() == 1 && !mode->elements<bool>()[0];
  const bool trains = node.since_version() < 7 ? node.integer("is_test", 0) == 0
                                               : node.input(2) != nullptr && !told_not_to_train;
  return trains || Rewriter::is_needed(node.output(1)) ? nullptr : node.input(0);
}

/// The caller still has to compare the types.
inline NodeArg* unchanged_by_cast(const Rewriter& r, const Node& node) {
  const ElementType type = element_type_of_value(node.output());
  if (fp8_types.contains(type) || type == ElementType::float8e8m0) return nullptr;  // these saturate
  const Node* const before = node_before(r, node, OpName::Cast);
  const bool goes_back = before != nullptr && holds_exactly(element_type_of_value(node.input(0)), type);
  return goes_back ? before->input(0) : node.input(0);
}

/// It may leave each axis in place, or undo the Transpose before it.
inline NodeArg* unchanged_by_transpose(const Rewriter& r, const Node& node) {
  const Extents order = permutation_of(node, r.facts);
  const Node* const before = node_before(r, node, OpName::Transpose);
  const Extents first = before != nullptr ? permutation_of(*before, r.facts) : Extents();
  bool in_place = order && r.facts.shape(node.input(0));
  bool undoes = order && first.has_size(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    in_place = in_place && order[axis].is(static_cast<std::int64_t>(axis));
    undoes =
        undoes && first[static_cast<std::size_t>(order[axis].factor)].is(static_cast<std::int64_t>(axis));
  }
  return undoes ? before->input(0) : in_place ? node.input(0) : nullptr;
}

/// A view or an Expand may keep the shape, and a view may undo the Reshape before it.
inline NodeArg* unchanged_by_reshaping(Rewriter& r, const Node& node) {
  const Extents shape = r.facts.shape(node.output());
  const Node* const before = traits_of(node).view ? node_before(r, node, OpName::Reshape) : nullptr;
  for (NodeArg* const source : {node.input(0), before != nullptr ? before->input(0) : nullptr}) {
    if (!shape.equals(r.facts.shape(source))) continue;
    // The node may have proved that an extent is not 0, which later nodes need to know.
    Extents merged = r.facts.shape(source);
    for (std::size_t axis = 0; axis < merged.size(); ++axis) merged[axis].learn_from(shape[axis]);
    r.facts.set_shape(source, merged);
    return source;
  }
  return nullptr;
}

inline NodeArg* unchanged_by(Rewriter& r, const Node& node) {
  using enum OpName;
  if (is_op(node, Identity)) return node.input(0);
  if (is_op(node, Dropout)) return unchanged_by_dropout(node);
  if (is_op(node, {Cast, CastLike})) return unchanged_by_cast(r, node);
  if (is_op(node, Transpose)) return unchanged_by_transpose(r, node);
  if (traits_of(node).view || is_op(node, Expand)) {
    NodeArg* const source = unchanged_by_reshaping(r, node);
    const bool try_again =
        source == nullptr && !is_op(node, {Squeeze, Unsqueeze}) && assume_nothing_is_empty(r, node);
    return try_again ? unchanged_by_reshaping(r, node) : source;
  }
  const Rewriter::Scaled scaled = r.as_scaling(&node);
  return scaled.factor == 1 ? scaled.value : nullptr;
}

/// Removes a node that gives back a value which the graph has already. A Cast that loses precision stays, and
/// so does adding zero, which changes the sign of -0.
inline bool remove_no_ops(Rewriter& r, Node& node) {
  NodeArg* const source = node.output() != nullptr && r.may_rewrite(node) ? unchanged_by(r, node) : nullptr;
  const bool same_type = source != nullptr && source->value_type().known() &&
                         source->value_type() == node.output()->value_type();
  return same_type && r.bypass(node, *source);
}

}  // namespace tyke::detail
