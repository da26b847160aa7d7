#pragma once

// Operators that turn a shape into a tensor, or integers into a shape.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

[[gnu::noinline]] inline Extents shape_elements(const ShapeQuery& query) {
  const Extents x = query.shape(0);
  const auto rank = static_cast<std::int64_t>(x.size());
  const auto clamped = [rank](std::int64_t axis) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  return x.part(clamped(query.node.integer("start", 0)), clamped(query.node.integer("end", rank)));
}

inline Extents shape_shape(const ShapeQuery& query) {
  const Extents items = shape_elements(query);
  return Extents::of({items ? Extent{static_cast<std::int64_t>(items.size())} : Extent{}});
}

inline Extents scalar_shape(const ShapeQuery& /*query*/) { return Extents::of_size(0); }
inline Extents size_elements(const ShapeQuery& query) { return Extents::of({query.shape(0).product()}); }

inline Extents constant_of_shape_shape(const ShapeQuery& query) { return query.list(0); }

/// How many of first, first + step and so on lie before `last`. Unknown unless the step is a positive number.
[[gnu::noinline]] inline Extent count_steps(Symbols& symbols, const Extent& first, const Extent& last,
                                            const Extent& step) {
  if (!step.is_number() || step.factor <= 0) return {};
  const Extent distance = symbols.difference(last, first);
  if (distance.is_number() && distance.factor < 0) return {0};
  return symbols.quotient(symbols.sum(distance, {step.factor - 1}), step);
}

inline Extents range_shape(const ShapeQuery& query) {
  const auto scalar = [&](std::size_t input) { return query.elements(input).at(0); };
  return Extents::of({count_steps(query.symbols(), scalar(0), scalar(1), scalar(2))});
}

}  // namespace tyke::detail::shape_rules
