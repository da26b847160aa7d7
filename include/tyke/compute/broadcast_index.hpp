#pragma once

#include <cstddef>

#include "tyke/core/shape.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The element of a tensor of shape `from` that broadcasting puts at `index` of shape `to`. It divides for
/// each axis, so it is for operators in which that is the least of the work.
[[gnu::noinline]] inline std::size_t broadcast_source(const Shape& from, const Shape& to, std::size_t index) {
  if (from == to) return index;
  std::size_t source = 0;
  std::size_t stride = 1;
  for (std::size_t back = 1; back <= from.rank(); ++back) {
    const std::size_t extent = from.extent(from.rank() - back);
    if (extent != 1) source += index % extent * stride;
    index /= to.extent(to.rank() - back);
    stride *= extent;
  }
  return source;
}

}  // namespace tyke::detail::inline TYKE_ISA
