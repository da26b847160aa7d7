#pragma once

#include <cmath>
#include <concepts>

#include "tyke/compute/elementwise/unary.hpp"
#include "tyke/compute/math/libm.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The sine of an angle in radians.
struct Sin {
  static constexpr OpId id{"Sin"};
  using Kernel = detail::Unary<Sin>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::sin(x);
  }
};

/// The cosine of an angle in radians.
struct Cos {
  static constexpr OpId id{"Cos"};
  using Kernel = detail::Unary<Cos>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::cos(x);
  }
};

/// The tangent of an angle in radians.
struct Tan {
  static constexpr OpId id{"Tan"};
  using Kernel = detail::Unary<Tan>;

  template <std::floating_point T>
  T operator()(T x) const {
    return detail::libm::tan(x);
  }
};

/// The inverse sine; NaN outside [-1, 1].
struct Asin {
  static constexpr OpId id{"Asin"};
  using Kernel = detail::Unary<Asin>;

  template <std::floating_point T>
  T operator()(T x) const {
    return std::asin(x);
  }
};

/// The inverse cosine; NaN outside [-1, 1].
struct Acos {
  static constexpr OpId id{"Acos"};
  using Kernel = detail::Unary<Acos>;

  template <std::floating_point T>
  T operator()(T x) const {
    return std::acos(x);
  }
};

/// The inverse tangent.
struct Atan {
  static constexpr OpId id{"Atan"};
  using Kernel = detail::Unary<Atan>;

  template <std::floating_point T>
  T operator()(T x) const {
    return std::atan(x);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
