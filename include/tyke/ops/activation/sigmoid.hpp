#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// 1 / (1 + e^-x).
struct Sigmoid {
  static constexpr OpId id{"Sigmoid"};
  using Kernel = detail::Unary<Sigmoid>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::sigmoid(x);
  }
};

/// x * sigmoid(alpha * x).
struct Swish {
  static constexpr OpId id{"Swish"};
  using Kernel = detail::Unary<Swish>;

  float alpha = 1.0F;

  void attributes(AttributeReader& read) { read("alpha", alpha); }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return x * detail::math::sigmoid(detail::math::all<V>(alpha) * x);
  }
};

/// clamp(alpha * x + beta, 0, 1). NaN propagates.
struct HardSigmoid {
  static constexpr OpId id{"HardSigmoid"};
  using Kernel = detail::Unary<HardSigmoid>;

  float alpha = 0.2F;
  float beta = 0.5F;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
  }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    const V line = math::multiply_add(math::all<V>(alpha), x, math::all<V>(beta));
    return math::clamp(line, math::all<V>(0), math::all<V>(1));
  }
};

/// x * clamp(x / 6 + 1 / 2, 0, 1).
struct HardSwish {
  static constexpr OpId id{"HardSwish"};
  using Kernel = detail::Unary<HardSwish>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    return x * (math::clamp(x + math::all<V>(3), math::all<V>(0), math::all<V>(6)) * math::all<V>(1.0 / 6));
  }
};

/// x / (1 + |x|).
struct Softsign {
  static constexpr OpId id{"Softsign"};
  using Kernel = detail::Unary<Softsign>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return x / (detail::math::all<V>(1) + detail::math::abs(x));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
