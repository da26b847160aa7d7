#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// |x|. The lowest signed integer stays as it is.
struct Abs {
  static constexpr OpId id{"Abs"};
  using Kernel = detail::Unary<Abs>;

  template <detail::Lanes V>
  V operator()(V x) const {
    return detail::math::abs(x);
  }
};

/// -x. The lowest signed integer stays as it is.
struct Neg {
  static constexpr OpId id{"Neg"};
  using Kernel = detail::Unary<Neg>;

  template <detail::Lanes V>
  V operator()(V x) const {
    return detail::math::negate(x);
  }
};

/// -1, 0 or 1. NaN propagates.
struct Sign {
  static constexpr OpId id{"Sign"};
  using Kernel = detail::Unary<Sign>;

  template <detail::Lanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    const V zero = math::all<V>(0);
    return math::select(x > zero, math::all<V>(1), math::select(x < zero, math::all<V>(-1), math::abs(x)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
