#pragma once

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// log(1 + e^x), without overflow.
struct Softplus {
  static constexpr OpId id{"Softplus"};
  using Kernel = detail::Unary<Softplus>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return detail::math::softplus(x);
  }
};

/// x * tanh(softplus(x)).
struct Mish {
  static constexpr OpId id{"Mish"};
  using Kernel = detail::Unary<Mish>;

  template <detail::FloatLanes V>
  V operator()(V x) const {
    return x * detail::math::tanh(detail::math::softplus(x));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
