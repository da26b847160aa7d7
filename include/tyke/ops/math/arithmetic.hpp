#pragma once

#include "tyke/compute/elementwise/binary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// a + b. Integers wrap.
struct Add {
  static constexpr OpId id{"Add"};
  using Kernel = detail::Binary<Add>;
  static constexpr bool ignores_sign = true;

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return detail::math::add(a, b);
  }
};

/// a - b. Integers wrap.
struct Sub {
  static constexpr OpId id{"Sub"};
  using Kernel = detail::Binary<Sub>;
  static constexpr bool ignores_sign = true;

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return detail::math::subtract(a, b);
  }
};

/// a * b. Integers wrap.
struct Mul {
  static constexpr OpId id{"Mul"};
  using Kernel = detail::Binary<Mul>;
  static constexpr bool ignores_sign = true;

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return detail::math::multiply(a, b);
  }
};

/// a / b. Integers round towards zero, and give 0 for a divisor of 0.
struct Div {
  static constexpr OpId id{"Div"};
  using Kernel = detail::Binary<Div>;

  template <detail::Lanes V>
  V operator()(V a, V b) const {
    return detail::math::divide(a, b);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
