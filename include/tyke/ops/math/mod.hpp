#pragma once

#include <cmath>
#include <type_traits>

#include "tyke/compute/elementwise/binary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The remainder of a / b, with the sign of b, or with `fmod` that of a. Integers give 0 for a divisor of 0.
struct Mod {
  static constexpr OpId id{"Mod"};
  using Kernel = detail::Binary<Mod>;

  bool fmod = false;
  bool floats_need_fmod = false;  ///< As before opset 28.

  void attributes(AttributeReader& read) {
    read("fmod", fmod);
    floats_need_fmod = read.version() < 28;
  }

  Status check(ElementType type) const {
    if (!fmod && floats_need_fmod && detail::float_types.contains(type))
      return invalid("'fmod' must be 1 for {} before opset 28", type);
    return {};
  }

  template <detail::Scalar T>
  T operator()(T a, T b) const {
    const T rest = detail::math::remainder(a, b);
    if constexpr (std::is_floating_point_v<T>) {
      if (!fmod && rest == 0) return std::copysign(T{0}, b);
    }
    if constexpr (std::is_signed_v<T>) {
      if (!fmod && rest != 0 && (rest < 0) != (b < 0)) return detail::math::add(rest, b);
    }
    return rest;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
