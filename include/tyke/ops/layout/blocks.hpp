#pragma once

// What DepthToSpace and SpaceToDepth share: each is a transpose of a view with six axes.

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/move/transpose.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline Status check_blocks(const Shape& image, std::int64_t blocksize) {
  if (image.rank() != 4) return invalid("the input must have 4 axes, but has shape {}", image);
  if (blocksize < 1 || blocksize > std::int64_t{1} << 28)
    return invalid("blocksize {} is out of range", blocksize);
  return {};
}

/// Gives output 0, which holds input 0 seen as `view` with its axes in this order.
inline Status plan_blocks(Planner& planner, const Shape& view, const Shape& order, const Shape& shape,
                          StridedCopy& copy) {
  TYKE_TRY(checked_count(view).status());
  for (std::size_t i = 0; i < order.rank(); ++i) {
    copy.add_dense(view.extent(order.extent(i)), dense_stride(view, order.extent(i)));
  }
  return copy.plan_output(planner, shape);
}

}  // namespace tyke::detail::inline TYKE_ISA
