#pragma once

// Operators that keep or broadcast their inputs' shapes, and the arithmetic that models do on extents.

#include <cstddef>

#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

inline Extents same_shape(const ShapeQuery& query) { return query.shape(0); }

inline Extents broadcast_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  if (query.node.integer("broadcast", 0) != 0) return result;  // before opset 7, only the second input grew
  for (std::size_t i = 1; i < query.node.inputs().size(); ++i) {
    if (query.node.input(i) != nullptr) result = query.broadcast(result, query.shape(i));
  }
  return result;
}

/// The quantised data, then its scale and its zero point.
inline Extents dynamic_quantize_shape(const ShapeQuery& query) {
  return query.output == 0 ? query.shape(0) : Extents::of_size(0);
}

inline Extents same_elements(const ShapeQuery& query) { return query.elements(0); }

/// Only a Cast to int64 keeps every value.
inline Extents cast_elements(const ShapeQuery& query) {
  return query.node.output()->type().element == ElementType::int64 ? query.elements(0) : Extents();
}

/// The element of an input that broadcasting brings to position `index` of a list.
[[gnu::noinline]] inline Extent operand(const ShapeQuery& query, std::size_t input, std::size_t index) {
  const Extents items = query.elements(input);
  return items.at(items.has_size(1) ? 0 : index);
}

/// Computes each element of the output from those of the first two inputs.
[[gnu::noinline]] inline Extents map_elements(const ShapeQuery& query,
                                              Extent (*compute)(const ShapeQuery&, const Extent&,
                                                                const Extent&)) {
  Extents result = query.output_list();
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Extent item = compute(query, operand(query, 0, i), operand(query, 1, i));
    if (query.symbols().is_far_from_overflow(item)) result[i] = item;
  }
  return result;
}

inline Extents add_elements(const ShapeQuery& query) {
  return map_elements(
      query, [](const ShapeQuery& q, const Extent& a, const Extent& b) { return q.symbols().sum(a, b); });
}

inline Extents sub_elements(const ShapeQuery& query) {
  return map_elements(query, [](const ShapeQuery& q, const Extent& a, const Extent& b) {
    return q.symbols().difference(a, b);
  });
}

inline Extents mul_elements(const ShapeQuery& query) {
  return map_elements(query, [](const ShapeQuery&, const Extent& a, const Extent& b) { return a.times(b); });
}

/// A symbol does not cancel: n / n is 0 in a run in which n is.
inline Extents div_elements(const ShapeQuery& query) {
  return map_elements(query, [](const ShapeQuery& q, const Extent& a, const Extent& b) {
    if (b.is_number()) return q.symbols().quotient(a, b);
    return q.zeros == Zeros::ignored ? a.over(b.as_positive()) : Extent{};
  });
}

/// PyTorch's `expand` is exported with Where(Equal(shape, -1), 1, shape).
inline Extents equal_elements(const ShapeQuery& query) {
  return map_elements(query, [](const ShapeQuery&, const Extent& a, const Extent& b) {
    if (a.equals(b)) return Extent{1};
    const bool differ = (a.is_number() && b.is_number()) || a.is_size() != b.is_size();
    return a.is_known() && b.is_known() && differ ? Extent{0} : Extent{};
  });
}

inline Extents where_elements(const ShapeQuery& query) {
  Extents result = query.output_list();
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Extent condition = operand(query, 0, i);
    if (condition.is_number()) result[i] = operand(query, condition.is(0) ? 2 : 1, i);
  }
  return result;
}

}  // namespace tyke::detail::shape_rules
