#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/core/shape.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// [batch, spatial axes..., channels] as [batch, channels, spatial axes...].
inline Shape channels_first(Shape shape) {
  if (shape.rank() > 2) std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  return shape;
}

/// The reverse of `channels_first`.
inline Shape channels_last(Shape shape) {
  if (shape.rank() > 2) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

}  // namespace tyke::detail::inline TYKE_ISA
