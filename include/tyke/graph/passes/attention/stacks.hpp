#pragma once

// Attention works on stacks of matrices: a tensor's last two axes are a matrix, and the axes before them say
// which one. Exporters reshape such stacks freely, for instance from [batch, heads] to [batch * heads].

#include <cstddef>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Whether two extents are equal, or one was broadcast from the other. Where a Reshape turns each of a
/// value's extents into such a one, they are all equal, since it keeps the number of elements.
inline bool are_alike(const Rewriter& r, const Extent& a, const Extent& b) {
  return r.facts.symbols.covers(a, b) || r.facts.symbols.covers(b, a);
}

/// Whether two shapes of one rank are alike in all but their last two axes.
inline bool are_stacked_alike(const Rewriter& r, const Extents& a, const Extents& b) {
  if (!a.has_size(b.size())) return false;
  for (std::size_t axis = 2; axis < a.size(); ++axis) {
    if (!are_alike(r, a.from_end(axis), b.from_end(axis))) return false;
  }
  return true;
}

/// Whether the value comes from a Reshape that keeps each matrix of a stack whole.
inline bool is_restacked(const Rewriter& r, const NodeArg& value) {
  const Node* const reshape = r.producer(&value, OpName::Reshape);
  if (reshape == nullptr) return false;
  const Extents from = r.facts.shape(reshape->input(0));
  const Extents to = r.facts.shape(&value);
  return from.size() >= 3 && to.size() >= 3 && are_alike(r, from.from_end(0), to.from_end(0)) &&
         are_alike(r, from.from_end(1), to.from_end(1));
}

/// Whether a shape's matrices may have several rows and several columns, as a mask for each query has.
inline bool may_be_quadratic(const Extents& shape) {
  return !shape.from_end(0).is(1) && !shape.from_end(1).is(1);
}

}  // namespace tyke::detail
