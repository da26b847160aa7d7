#pragma once

// The functions that formulas are written in, for float, double and a batch of either. Infinities and NaN
// give what C's functions give. float is vectorised and good to 4 ulps unless a function says otherwise; one
// float has the bits that it would have in a batch. double goes to libm, a lane at a time.

#include <cmath>
#include <concepts>
#include <numbers>

#include "tyke/compute/math/basic.hpp"
#include "tyke/compute/math/float.hpp"
#include "tyke/compute/math/libm.hpp"

namespace tyke::detail::inline TYKE_ISA {
namespace math {

/// Evaluates a function by its form for a batch of float, or by its form for one double.
template <Batch<float> (&for_floats)(Batch<float>), FloatLanes V, class ForDouble>
[[gnu::always_inline]] inline V by_precision(V x, ForDouble for_double) {
  if constexpr (std::same_as<V, Batch<float>>) {
    return for_floats(x);
  } else if constexpr (std::same_as<V, float>) {
    return for_floats(Batch<float>(x)).get(0);
  } else {
    return each_lane(x, for_double);
  }
}

template <FloatLanes V>
[[gnu::always_inline]] inline V exp(V x) {
  return by_precision<single::exp>(x, [](double v) { return std::exp(v); });
}

/// `exp` for x <= 0, as softmax needs it. It is faster, and for float gives 0 below -87, never a subnormal.
template <FloatLanes V>
[[gnu::always_inline]] inline V exp_nonpositive(V x) {
  return by_precision<single::exp_nonpositive>(x, [](double v) { return std::exp(v); });
}

/// e^x - 1, accurate near 0.
template <FloatLanes V>
[[gnu::always_inline]] inline V expm1(V x) {
  return by_precision<single::expm1>(x, [](double v) { return std::expm1(v); });
}

template <FloatLanes V>
V log(V x) {
  return by_precision<single::log>(x, [](double v) { return std::log(v); });
}

/// log(1 + x), accurate near 0.
template <FloatLanes V>
V log1p(V x) {
  return by_precision<single::log1p>(x, [](double v) { return std::log1p(v); });
}

template <FloatLanes V>
[[gnu::always_inline]] inline V tanh(V x) {
  return by_precision<single::tanh>(x, [](double v) { return std::tanh(v); });
}

template <FloatLanes V>
V erf(V x) {
  return by_precision<single::erf>(x, [](double v) { return std::erf(v); });
}

template <FloatLanes V>
V sin(V x) {
  return by_precision<single::sin>(x, [](double v) { return libm::sin(v); });
}

template <FloatLanes V>
V cos(V x) {
  return by_precision<single::cos>(x, [](double v) { return libm::cos(v); });
}

/// 1 / (1 + e^-x).
template <FloatLanes V>
[[gnu::always_inline]] inline V sigmoid(V x) {
  return by_precision<single::sigmoid>(x, [](double v) {
    const double decay = std::exp(-std::abs(v));
    return (v < 0 ? decay : 1) / (1 + decay);
  });
}

/// log(1 + e^x), which never overflows.
template <FloatLanes V>
V softplus(V x) {
  return at_least(x, all<V>(0)) + math::log1p(math::exp(-math::abs(x)));
}

/// x times the standard normal distribution function. Below -1, float is good to about 2 x^2 ulps.
template <FloatLanes V>
[[gnu::always_inline]] inline V gelu(V x) {
  const V tail = by_precision<single::normal_tail>(
      math::abs(x), [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; });
  return x * math::select(x < all<V>(0), tail, all<V>(1) - tail);
}

/// 2 * sqrt(2 / pi) * (x + 0.044715 x^3).
template <FloatLanes V>
[[gnu::always_inline]] inline V gelu_tanh_logit(V x) {
  constexpr double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * multiply_add(x * x, all<V>(slope * 0.044715), all<V>(slope));
}

/// x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))), written as a sigmoid, in which nothing cancels.
template <FloatLanes V>
[[gnu::always_inline]] inline V gelu_tanh(V x) {
  return x * math::sigmoid(gelu_tanh_logit(x));
}

/// Exact as far as it fits, and then wraps. A negative exponent gives 1 / base^-exponent as `divide` does.
template <std::integral T, std::integral Exponent>
T integer_power(T base, Exponent exponent) {
  if constexpr (std::is_signed_v<Exponent>) {
    if (exponent < 0 && math::abs(base) != 1) return 0;
  }
  T result = 1;
  for (auto rest = wrapping(math::abs(exponent)); rest != 0; rest >>= 1U) {
    if ((rest & 1U) != 0) result = multiply(result, base);
    base = multiply(base, base);
  }
  return result;
}

}  // namespace math
}  // namespace tyke::detail::inline TYKE_ISA
