#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// alpha * (e^x - 1) below zero, and x elsewhere.
struct Elu {
  static constexpr OpId id{"Elu"};
  using Kernel = detail::Unary<Elu>;

  float alpha = 1.0F;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    return math::select(x < math::all<V>(0), math::all<V>(alpha) * math::expm1(x), x);
  }
};

/// gamma times Elu.
struct Selu {
  static constexpr OpId id{"Selu"};
  using Kernel = detail::Unary<Selu>;

  float alpha = 1.67326319F;
  float gamma = 1.05070102F;

  void attributes(AttributeReader& read) {
    if (read.version() < 6) *this = {.alpha = 1.6732F, .gamma = 1.0507F};
    read("alpha", alpha);
    read("gamma", gamma);
  }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    return math::all<V>(gamma) * math::select(x < math::all<V>(0), math::all<V>(alpha) * math::expm1(x), x);
  }
};

/// max(x, 0) + min(alpha * (e^(x / alpha) - 1), 0).
struct Celu {
  static constexpr OpId id{"Celu"};
  using Kernel = detail::Unary<Celu>;

  float alpha = 1.0F;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    const V zero = math::all<V>(0);
    const V scale = math::all<V>(alpha);
    return math::at_least(x, zero) + math::at_most(scale * math::expm1(x / scale), zero);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
