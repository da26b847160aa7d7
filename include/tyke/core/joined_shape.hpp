#pragma once

// The shape of tensors that are joined along an axis.

#include <cstddef>
#include <cstdint>

#include "tyke/core/shape.hpp"

namespace tyke::detail {

/// Whether a part is left out when tensors of this rank are joined, so that its other extents do not matter.
/// Exporters write "nothing yet" as an extent of 0 on the axis, or as the shape [0].
inline bool adds_nothing(const Shape& part, std::size_t rank, std::size_t axis) {
  return part.rank() == rank ? part[axis] == 0 : part.rank() == 1 && part[0] == 0;
}

struct JoinedShape {
  Shape shape;
  std::size_t axis = 0;
};

/// `shape_of(i)` is the shape of each of `count` parts, of which there is at least one. If all add nothing,
/// the first of the highest rank gives the result's shape.
template <class ShapeOf>
Status join_shapes(std::size_t count, const ShapeOf& shape_of, std::int64_t axis, JoinedShape& joined) {
  Shape& shape = joined.shape;
  for (std::size_t i = 0; i < count; ++i) {
    if (shape_of(i).rank() > shape.rank()) shape = shape_of(i);
  }
  TYKE_ASSIGN(joined.axis, normalize_axis(axis, shape.rank()));
  const std::size_t rank = shape.rank();
  std::int64_t total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Shape& part = shape_of(i);
    if (adds_nothing(part, rank, joined.axis)) continue;
    Shape expected = total == 0 && part.rank() == rank ? part : shape;
    if (part.rank() == rank) expected[joined.axis] = part[joined.axis];
    if (part != expected)
      return invalid("cannot join shapes {} and {} along axis {}", shape, part, joined.axis);
    shape = part;
    total += part[joined.axis];
    if (static_cast<std::uint64_t>(total) > max_elements) return invalid("the output is too large");
  }
  shape[joined.axis] = total;
  return {};
}

}  // namespace tyke::detail
