#pragma once

#include <cmath>
#include <concepts>

#include "tyke/compute/elementwise/unary.hpp"
#include "tyke/compute/math/libm.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The hyperbolic sine.
struct Sinh {
  static constexpr OpId id{"Sinh"};
  using Kernel = detail::Unary<Sinh>;

  template <std::floating_point T>
  T operator()(T x) const {
    return std::sinh(x);
  }
};

/// The hyperbolic cosine.
struct Cosh {
  static constexpr OpId id{"Cosh"};
  using Kernel = detail::Unary<Cosh>;

  template <std::floating_point T>
  T operator()(T x) const {
    return std::cosh(x);
  }
};

/// The hyperbolic tangent.
struct Tanh {
  static constexpr OpId id{"Tanh"};
  using Kernel = detail::Unary<Tanh>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::tanh(x);
  }
};

/// The inverse hyperbolic sine.
struct Asinh {
  static constexpr OpId id{"Asinh"};
  using Kernel = detail::Unary<Asinh>;

  template <std::floating_point T>
  T operator()(T x) const {
    return std::asinh(x);
  }
};

/// The inverse hyperbolic cosine; NaN below 1.
struct Acosh {
  static constexpr OpId id{"Acosh"};
  using Kernel = detail::Unary<Acosh>;

  template <std::floating_point T>
  T operator()(T x) const {
    return detail::libm::acosh(x);
  }
};

/// The inverse hyperbolic tangent; NaN outside [-1, 1].
struct Atanh {
  static constexpr OpId id{"Atanh"};
  using Kernel = detail::Unary<Atanh>;

  template <std::floating_point T>
  T operator()(T x) const {
    return std::atanh(x);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
