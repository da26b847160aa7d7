#pragma once

#include <concepts>
#include <cstdint>

#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// x + bias below -lambd, x - bias above lambd, and 0 elsewhere. An integer result is the exact one rounded
/// towards zero, and wraps.
struct Shrink {
  static constexpr OpId id{"Shrink"};
  using Kernel = detail::Unary<Shrink>;

  float bias = 0.0F;
  float lambd = 0.5F;

  void attributes(AttributeReader& read) {
    read("bias", bias);
    read("lambd", lambd);
  }

  template <detail::FloatLanes V>
  V operator()(V x) const {
    namespace math = detail::math;
    const V above = math::select(x > math::all<V>(lambd), x - math::all<V>(bias), math::all<V>(0));
    return math::select(x < math::all<V>(-lambd), x + math::all<V>(bias), above);
  }

  template <std::integral T>
  T operator()(T x) const {
    const auto exact = static_cast<long double>(x);
    if (exact < -lambd) return shifted(x, bias);
    return exact > lambd ? shifted(x, -bias) : T{0};
  }

 private:
  template <std::integral T>
  static T shifted(T x, float amount) {
    namespace math = detail::math;
    // Rounding the sum towards zero is rounding the amount down if the sum is positive, and else up.
    const bool positive = static_cast<double>(x) + static_cast<double>(amount) > 0;
    const float whole = positive ? math::floor(amount) : math::ceil(amount);
    return math::add(x, static_cast<T>(math::truncate_to<std::int64_t>(whole)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
