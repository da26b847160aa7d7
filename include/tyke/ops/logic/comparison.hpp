#pragma once

#include "tyke/compute/elementwise/binary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// a == b. NaN equals nothing, and the two zeros are equal.
struct Equal {
  static constexpr OpId id{"Equal"};
  using Kernel = detail::Binary<Equal>;
  static constexpr bool ignores_sign = true;

  template <class T>
  bool operator()(const T& a, const T& b) const {
    return a == b;
  }
};

/// a < b; false if either is NaN.
struct Less {
  static constexpr OpId id{"Less"};
  using Kernel = detail::Binary<Less>;

  template <detail::Scalar T>
  bool operator()(T a, T b) const {
    return a < b;
  }
};

/// a <= b; false if either is NaN.
struct LessOrEqual {
  static constexpr OpId id{"LessOrEqual"};
  using Kernel = detail::Binary<LessOrEqual>;

  template <detail::Scalar T>
  bool operator()(T a, T b) const {
    return a <= b;
  }
};

/// a > b; false if either is NaN.
struct Greater {
  static constexpr OpId id{"Greater"};
  using Kernel = detail::Binary<Greater>;

  template <detail::Scalar T>
  bool operator()(T a, T b) const {
    return a > b;
  }
};

/// a >= b; false if either is NaN.
struct GreaterOrEqual {
  static constexpr OpId id{"GreaterOrEqual"};
  using Kernel = detail::Binary<GreaterOrEqual>;

  template <detail::Scalar T>
  bool operator()(T a, T b) const {
    return a >= b;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
