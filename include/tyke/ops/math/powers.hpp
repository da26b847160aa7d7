#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// 1 / x.
struct Reciprocal {
  static constexpr OpId id{"Reciprocal"};
  using Kernel = detail::Unary<Reciprocal>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::all<V>(1) / x;
  }
};

/// The square root; NaN below zero.
struct Sqrt {
  static constexpr OpId id{"Sqrt"};
  using Kernel = detail::Unary<Sqrt>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::sqrt(x);
  }
};

/// e^x.
struct Exp {
  static constexpr OpId id{"Exp"};
  using Kernel = detail::Unary<Exp>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::exp(x);
  }
};

/// The natural logarithm; NaN below zero.
struct Log {
  static constexpr OpId id{"Log"};
  using Kernel = detail::Unary<Log>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::log(x);
  }
};

/// e^x - 1, accurate near 0.
struct Expm1 {
  static constexpr OpId id{"Expm1"};
  using Kernel = detail::Unary<Expm1>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::select(x == detail::math::all<V>(0), x, detail::math::expm1(x));  // keeps -0
  }
};

/// log(1 + x), accurate near 0.
struct Log1p {
  static constexpr OpId id{"Log1p"};
  using Kernel = detail::Unary<Log1p>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::select(x == detail::math::all<V>(0), x, detail::math::log1p(x));  // keeps -0
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
