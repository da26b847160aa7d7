#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The largest whole number that is not above x.
struct Floor {
  static constexpr OpId id{"Floor"};
  using Kernel = detail::Unary<Floor>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::floor(x);
  }
};

/// The smallest whole number that is not below x.
struct Ceil {
  static constexpr OpId id{"Ceil"};
  using Kernel = detail::Unary<Ceil>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::ceil(x);
  }
};

/// The nearest whole number. Ties go to even.
struct Round {
  static constexpr OpId id{"Round"};
  using Kernel = detail::Unary<Round>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::round(x);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
