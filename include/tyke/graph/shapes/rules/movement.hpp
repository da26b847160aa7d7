#pragma once

// Operators that move, repeat, join or cut whole axes.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

inline Extents transpose_shape(const ShapeQuery& query) {
  const Extents x = query.shape(0);
  Extents result = permutation_of(query.node, query.facts);
  for (Extent& axis : result) axis = x.at(static_cast<std::size_t>(axis.factor));
  return result;
}

inline Extents expand_shape(const ShapeQuery& query) {
  Extents wanted = query.list(1);
  for (Extent& extent : wanted) {
    if (!extent.is_size()) extent = query.symbols().fresh();
  }
  return query.broadcast(query.shape(0), wanted);
}

inline Extents tile_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  const Extents repeats = query.list(1);
  if (query.node.input(2) != nullptr || !repeats.has_size(result.size())) return query.rank_of(0);
  for (std::size_t axis = 0; axis < result.size(); ++axis) result[axis] = result[axis].times(repeats[axis]);
  return result;
}

/// The rank of a Concat's result. A part of shape [0] may be joined to parts of any rank, so a list that may
/// be empty does not tell it.
inline Extents concat_rank(const ShapeQuery& query) {
  bool all_lists = true;
  for (std::size_t i = 0; i < query.node.inputs().size(); ++i) {
    const Extents part = query.shape(i);
    if (part.size() > 1 || part.at(0).is_positive()) return query.rank_of(i);
    all_lists = all_lists && part.has_size(1);
  }
  return all_lists ? Extents::of_size(1) : Extents();
}

/// The parts' extents add up along the axis. Elsewhere they agree, except that a part which adds nothing
/// along the axis may have any extents. So only a part that is certain to add something speaks for the
/// result.
inline Extents concat_shape(const ShapeQuery& query) {
  const Extents unknown = concat_rank(query);
  const auto axis = unknown.position({query.node.integer("axis", 1)});
  if (!axis) return {};
  Symbols& symbols = query.symbols();
  Extents result;
  Extent total{0};
  bool is_settled = false;  // by a part that is certain to add something
  for (std::size_t i = 0; i < query.node.inputs().size(); ++i) {
    const Extents part = query.shape(i) ? query.shape(i) : unknown;
    if (part.size() != unknown.size()) continue;
    const bool settles = part[*axis].is_positive();
    if (!result) result = part;
    for (std::size_t j = 0; j < result.size(); ++j) {
      if (j == *axis) continue;
      if (settles) {
        // A number is best, and then the later part's symbol: after a cache, that is the computed one.
        if (!is_settled || !result[j].is_number()) result[j] = part[j];
      } else if (!is_settled) {
        result[j] = symbols.either(result[j], part[j]);
      }
    }
    is_settled = is_settled || settles;
    total = symbols.sum(total, part[*axis]);
  }
  result[*axis] = total;
  return result;
}

inline Extents concat_elements(const ShapeQuery& query) {
  Extents result = Extents::of_size(0);
  for (std::size_t i = 0; i < query.node.inputs().size(); ++i) result.append(query.list(i));
  return result;
}

inline Extents split_shape(const ShapeQuery& query) {
  const auto axis = query.axis(0);
  if (!axis) return {};
  const std::size_t parts = query.node.outputs().size();
  const Extents lengths = query.list(1, "split");
  Extents result = query.shape(0);
  result[*axis] = lengths.has_size(0)       ? result[*axis].over({static_cast<std::int64_t>(parts)})
                  : lengths.has_size(parts) ? lengths[query.output]
                                            : Extent{};
  return result;
}

/// Negative pads crop, and are not followed.
inline Extents pad_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  const Extents pads = query.list(1, "pads");
  const Extents axes = query.axes(3, result.size());
  if (axis_bits(axes, result) == 0 || !pads.has_size(2 * axes.size())) return query.rank_of(0);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Extent& before = pads[i];
    const Extent& after = pads[axes.size() + i];
    Extent& extent = result[*result.position(axes[i])];
    extent = before.is_size() && after.is_size()
                 ? query.symbols().sum(extent, query.symbols().sum(before, after))
                 : Extent{};
  }
  return result;
}

}  // namespace tyke::detail::shape_rules
