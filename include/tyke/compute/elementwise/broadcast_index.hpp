#pragma once

#include <cstddef>

#include "tyke/core/shape.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The flat index in a tensor of shape `from` of the element that broadcasts to `index` of shape `to`. It
/// divides for each axis, so call it once a row, or where that is the least of the work.
[[gnu::noinline]] inline std::size_t broadcast_source(std::size_t index, const Shape& from, const Shape& to) {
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
