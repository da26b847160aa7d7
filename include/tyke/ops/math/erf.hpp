#pragma once

#include <cmath>
#include <type_traits>

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The error function. Opset 9 allows integers, for which the result in double is rounded towards zero.
struct Erf {
  static constexpr OpId id{"Erf"};
  using Kernel = detail::Unary<Erf>;

  template <detail::Lanes V>
  V operator()(V x) const {
    if constexpr (std::is_integral_v<V>) {
      return detail::math::truncate_to<V>(std::erf(static_cast<double>(x)));
    } else {
      return detail::math::erf(x);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
