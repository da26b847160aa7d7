#pragma once

#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Reads the attribute that names a float type for the softmax.
inline void read_softmax_precision(AttributeReader& read, ElementType& precision) {
  constexpr ElementSet allowed =
      narrow_floats | ElementSet{ElementType::undefined, ElementType::float32, ElementType::float64};
  read("softmax_precision", precision);
  if (!allowed.contains(precision))
    read.reject(invalid("softmax_precision is {}, but must be a float type", precision));
}

}  // namespace tyke::detail::inline TYKE_ISA
