#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// max(x, 0). NaN propagates.
struct Relu {
  static constexpr OpId id{"Relu"};
  using Kernel = detail::Unary<Relu>;

  template <detail::Lanes V>
  V operator()(V x) const {
    return detail::math::at_least(x, detail::math::all<V>(0));
  }
};

/// alpha * x below zero, and x elsewhere.
struct LeakyRelu {
  static constexpr OpId id{"LeakyRelu"};
  using Kernel = detail::Unary<LeakyRelu>;

  float alpha = 0.01F;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    return math::select(x < math::all<V>(0), math::all<V>(alpha) * x, x);
  }
};

/// x above alpha, and 0 elsewhere, also for NaN.
struct ThresholdedRelu {
  static constexpr OpId id{"ThresholdedRelu"};
  using Kernel = detail::Unary<ThresholdedRelu>;

  float alpha = 1.0F;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    return math::select(x > math::all<V>(alpha), x, math::all<V>(0));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
