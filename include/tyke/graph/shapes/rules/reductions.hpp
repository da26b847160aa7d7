#pragma once

// Operators that shorten or drop axes by looking at the elements.

#include <cstddef>

#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

/// The first input's shape with `axes` reduced.
[[gnu::noinline]] inline Extents reduced(const ShapeQuery& query, const Extents& axes) {
  const Extents x = query.shape(0);
  const bool keeps_rank = query.node.integer("keepdims", 1) != 0;
  const unsigned named = axis_bits(axes, x);
  if (named == 0) return keeps_rank ? query.rank_of(0) : Extents();
  Extents result = Extents::of_size(0);
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    if (!has_axis(named, axis) || keeps_rank) result.push_back(has_axis(named, axis) ? Extent{1} : x[axis]);
  }
  return result;
}

inline Extents reduce_shape(const ShapeQuery& query) {
  const bool does_nothing =
      query.node.integer("noop_with_empty_axes", 0) != 0 && query.list(1, "axes").has_size(0);
  return does_nothing ? query.shape(0) : reduced(query, query.axes(1, query.shape(0).size()));
}

inline Extents arg_extreme_shape(const ShapeQuery& query) {
  return reduced(query, Extents::of({{query.node.integer("axis", 0)}}));
}

inline Extents top_k_shape(const ShapeQuery& query) {
  const auto axis = query.axis(-1);
  if (!axis) return {};
  Extents result = query.shape(0);
  result[*axis] =
      query.node.input(1) != nullptr ? query.elements(1).at(0) : Extent{query.node.integer("k", -1)};
  return result;
}

}  // namespace tyke::detail::shape_rules
