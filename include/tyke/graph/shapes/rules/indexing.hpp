#pragma once

// Operators that pick elements by their positions.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/graph/shapes/rules/sources.hpp"
#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

inline Extents gather_shape(const ShapeQuery& query) {
  const auto axis = query.axis(0);
  if (!axis) return {};
  const Extents data = query.shape(0);
  Extents result = data.part(0, *axis);
  result.append(query.shape(1));
  result.append(data, *axis + 1);
  return result;
}

inline Extents gather_elements(const ShapeQuery& query) {
  const Extents data = query.elements(0);
  Extents result = query.elements(1);
  for (Extent& item : result) {
    const auto position = data.position(item);
    item = position ? data[*position] : Extent{};
  }
  return result;
}

inline Extents shape_of_indices(const ShapeQuery& query) { return query.shape(1); }

inline Extents gather_nd_shape(const ShapeQuery& query) {
  const Extents data = query.shape(0);
  const Extents indices = query.shape(1);
  const Extent indexed = query.symbols().sum(indices.from_end(0), {query.node.integer("batch_dims", 0)});
  if (indices.size() == 0 || !indexed.is_number() || !indexed.is_size()) return {};
  Extents result = indices.part(0, indices.size() - 1);
  result.append(data, static_cast<std::size_t>(indexed.factor));
  return result;
}

/// Where the start or the end of a forward Slice falls on an axis: between 0 and its extent. It is item
/// `index` of a list.
[[gnu::noinline]] inline Extent slice_bound(const ShapeQuery& query, std::size_t input, std::string_view name,
                                            std::size_t index, const Extent& extent) {
  const Extent bound = query.list(input, name).at(index);
  // Exporters write the extremes of int64 for "from the start" and "to the end". The lower one reads as
  // unknown.
  const NodeArg* const given = query.node.input(input);
  if (!bound.is_known() && (given == nullptr || (given->constant() != nullptr && query.elements(input))))
    return {0};
  if (bound.is_number() && bound.factor >= static_cast<std::int64_t>(max_elements)) return extent;
  if (bound.is_size()) return query.symbols().minimum(bound, extent);
  if (bound.is_number() && bound.factor <= -static_cast<std::int64_t>(max_elements)) return {0};
  const Extent from_end = query.symbols().sum(extent, bound);
  return from_end.is_number() && from_end.factor < 0 ? Extent{0} : from_end;
}

/// The positions that a Slice keeps of one axis.
struct SlicedAxis {
  Extent first;
  Extent step;
  Extent count;
};

/// `index` is the axis's place in the Slice's lists. Backward steps are not followed.
[[gnu::noinline]] inline SlicedAxis slice_axis(const ShapeQuery& query, std::size_t index,
                                               const Extent& extent) {
  const Extents steps = query.list(4);
  const Extent step = steps.has_size(0) ? Extent{1} : steps.at(index);
  const Extent first = slice_bound(query, 1, "starts", index, extent);
  const Extent last = slice_bound(query, 2, "ends", index, extent);
  return {first, step, count_steps(query.symbols(), first, last, step)};
}

inline Extents slice_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  const Extents axes = query.axes(3, query.list(1, "starts").size());
  if (axis_bits(axes, result) == 0) return query.rank_of(0);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    Extent& extent = result[*result.position(axes[i])];
    extent = slice_axis(query, i, extent).count;
  }
  return result;
}

inline Extents slice_elements(const ShapeQuery& query) {
  const Extents data = query.elements(0);
  Extents result = query.output_list();
  const SlicedAxis kept = slice_axis(query, 0, query.shape(0).at(0));
  if (!data || !kept.first.is_number() || !kept.count.is_number()) return {};
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] =
        data.at(static_cast<std::size_t>(kept.first.factor) + i * static_cast<std::size_t>(kept.step.factor));
  return result;
}

}  // namespace tyke::detail::shape_rules
