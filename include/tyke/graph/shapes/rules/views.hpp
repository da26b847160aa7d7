#pragma once

// Operators that give the same elements another shape.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

/// The product of all extents but one.
[[gnu::noinline]] inline Extent product_without(const Extents& shape, std::size_t axis) {
  return shape.product(0, axis).times(shape.product(axis + 1));
}

/// What one item of a Reshape's target stands for. A 0 copies the input's extent, also when it is computed.
inline Extent reshaped_extent(const ShapeQuery& query, const Extents& from, Extent wanted, std::size_t axis) {
  for (const Extent& extent : from) wanted.learn_from(extent);
  if (query.node.integer("allowzero", 0) != 0 || (query.zeros == Zeros::ignored && !wanted.is(0)))
    return wanted;
  if (from && axis >= from.size()) return wanted.as_positive();  // a 0 would have nothing to copy
  return query.symbols().unless_zero(wanted, from.at(axis));
}

inline Extents reshape_shape(const ShapeQuery& query) {
  const Extents from = query.shape(0);
  const Extents target = query.list(1, "shape");
  const bool has_minus_one = std::ranges::any_of(target, [](const Extent& item) { return item.is(-1); });
  Extents result = target;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    result[axis] = reshaped_extent(query, from, target[axis], axis);
    if (has_minus_one) result[axis] = result[axis].as_positive();  // -1 cannot be deduced beside a 0
  }
  // The number of elements stays. That decides a -1, and often whether a computed extent was copied.
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    const Extent others = product_without(result, axis);
    if (target[axis].is(-1)) {
      result[axis] = query.symbols().quotient(from.product(), others);
    } else if (!has_minus_one && target[axis].factor > 0 && !result[axis].equals(target[axis])) {
      if (const Extent rest = from.product().over(others); rest.is_known()) result[axis] = rest;
    }
  }
  return result;
}

inline Extents flatten_shape(const ShapeQuery& query) {
  const Extents x = query.shape(0);
  const bool at_end = query.node.integer("axis", 1) == static_cast<std::int64_t>(x.size());
  const auto axis = at_end ? x.size() : query.axis(1);
  return axis ? Extents::of({x.product(0, *axis), x.product(*axis)}) : Extents::of_size(2);
}

/// Without axes it drops each extent that is 1, which an open one may or may not be.
inline Extents squeeze_shape(const ShapeQuery& query) {
  const Extents x = query.shape(0);
  const bool drops_all = query.node.input(1) == nullptr && query.node.integers("axes").empty();
  const unsigned named = axis_bits(query.list(1, "axes"), x);
  if (drops_all ? !x.all_numbers() : named == 0) return {};
  Extents result = Extents::of_size(0);
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    if (drops_all ? !x[axis].is(1) : !has_axis(named, axis)) result.push_back(x[axis]);
  }
  return result;
}

inline Extents unsqueeze_shape(const ShapeQuery& query) {
  const Extents x = query.shape(0);
  const Extents axes = query.list(1, "axes");
  if (!x || !axes) return {};
  Extents result = Extents::of_size(x.size() + axes.size());
  const unsigned added = axis_bits(axes, result);
  for (std::size_t axis = 0, next = 0; added != 0 && axis < result.size(); ++axis)
    result[axis] = has_axis(added, axis) ? Extent{1} : x[next++];
  return result;
}

}  // namespace tyke::detail::shape_rules
