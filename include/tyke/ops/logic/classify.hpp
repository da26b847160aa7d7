#pragma once

#include <concepts>

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Whether x is NaN.
struct IsNaN {
  static constexpr OpId id{"IsNaN"};
  using Kernel = detail::Unary<IsNaN>;

  template <std::floating_point T>
  bool operator()(T x) const {
    return detail::math::is_nan(x);
  }
};

/// Whether x is an infinity of a sign that is asked for.
struct IsInf {
  static constexpr OpId id{"IsInf"};
  using Kernel = detail::Unary<IsInf>;

  bool detect_negative = true;
  bool detect_positive = true;

  void attributes(AttributeReader& read) {
    read("detect_negative", detect_negative);
    read("detect_positive", detect_positive);
  }

  template <std::floating_point T>
  bool operator()(T x) const {
    return (detect_positive && x == detail::math::top<T>) ||
           (detect_negative && x == detail::math::bottom<T>);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
