#pragma once

// Transcendental functions on a batch of float, by range reduction and a polynomial. Use them through
// math.hpp. Coefficients that are not plain fractions are minimax fits of the relative error.

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "tyke/compute/math/basic.hpp"
#include "tyke/compute/math/libm.hpp"

namespace tyke::detail::inline TYKE_ISA {
namespace math::single {

using Floats = Batch<float>;
using Words = Batch<std::int32_t>;

/// Adding this rounds a float below 2^22 to a whole number, which the low bits of the sum then hold.
inline constexpr float rounder = 0x1.8p23F;

// The first part has so few bits that its product with an exponent is exact.
inline constexpr float ln2_high = 0x1.62e4p-1F;
inline constexpr float ln2_low = static_cast<float>(std::numbers::ln2 - double{ln2_high});

inline Words bits(Floats x) { return xsimd::bitwise_cast<std::int32_t>(x); }
inline Floats from_bits(Words x) { return xsimd::bitwise_cast<float>(x); }

/// 2^n, for a whole n in [-126, 127].
inline Floats power_of_two(Floats n) { return from_bits(bits(n + (rounder + 127)) << 23); }

/// x = exponent * ln 2 + rest, with a whole exponent and |rest| <= ln 2 / 2.
struct Reduced {
  Floats exponent;
  Floats rest;
  Floats scale;  ///< 2^(exponent + lift), if that is a normal number.
};

template <int lift = 0>
[[gnu::always_inline]] inline Reduced reduce_by_ln2(Floats x) {
  constexpr float biased_rounder = rounder + 127 + lift;
  const Floats biased = multiply_add(x, Floats(std::numbers::log2e_v<float>), Floats(biased_rounder));
  const Floats n = biased - biased_rounder;
  return {n, multiply_add(n, Floats(-ln2_low), multiply_add(n, Floats(-ln2_high), x)),
          from_bits(bits(biased) << 23)};
}

/// e^r - 1, for a reduced r.
[[gnu::always_inline]] inline Floats expm1_reduced(Floats r) {
  const Floats square = r * r;
  const Floats high =
      multiply_add(square, Floats(0.00138824875F), polynomial(r, 0.0416672044F, 0.00836669281F));
  return multiply_add(multiply_add(high, square, polynomial(r, 0.49999997F, 0.16666542F)), square, r);
}

/// For a reduced r, e^r is (even + r * odd) / (even - r * odd): Pade's approximant of degree 3. A function
/// that divides anyway gets this division for nothing.
struct Pade {
  Floats even;
  Floats odd;
};

[[gnu::always_inline]] inline Pade exp_as_ratio(Floats r) {
  const Floats square = r * r;
  return {polynomial(square, 1.0F, 0.1F), polynomial(square, 0.5F, 1.0F / 120)};
}

[[gnu::always_inline]] inline Floats exp(Floats x) {
  const Reduced reduced = reduce_by_ln2(clamp(x, Floats(-104.0F), Floats(89.0F)));
  const Floats n = reduced.exponent;
#if defined(TYKE_DETAIL_HARDWARE_SCALING)
  return times_power_of_two(expm1_reduced(reduced.rest) + 1.0F, n);
#else
  // 2^n itself may be out of range where the result is not, so it is applied in two halves.
  const Floats half = multiply_add(n, Floats(0.5F), Floats(rounder)) - rounder;
  const Floats scale = power_of_two(half);
  return multiply_add(expm1_reduced(reduced.rest), scale, scale) * power_of_two(n - half);
#endif
}

[[gnu::always_inline]] inline Floats exp_nonpositive(Floats x) {
  const Reduced reduced = reduce_by_ln2(x);
  const auto vanishes = x < Floats(-87.0F);
#if defined(TYKE_DETAIL_HARDWARE_SCALING)
  return times_power_of_two(expm1_reduced(reduced.rest) + 1.0F, reduced.exponent, ~vanishes);
#else
  // The scale is cleared too, since a subnormal in a lane that is thrown away would still be slow.
  const Floats scale = math::select(vanishes, Floats(0.0F), reduced.scale);
  return math::select(vanishes, Floats(0.0F), multiply_add(expm1_reduced(reduced.rest), scale, scale));
#endif
}

[[gnu::always_inline]] inline Floats expm1(Floats x) {
  const Reduced reduced = reduce_by_ln2<-1>(clamp(x, Floats(-20.0F), Floats(89.0F)));
  const Floats fraction = expm1_reduced(reduced.rest);
  const Floats half = multiply_add(fraction, reduced.scale, reduced.scale - 0.5F);
  return math::select(reduced.exponent == Floats(0.0F), with_sign(fraction, x), half + half);
}

/// e^x / (e^x + 1), with both sides lifted by 2^64 so that only the quotient can be subnormal.
[[gnu::always_inline]] inline Floats sigmoid(Floats x) {
  const Reduced reduced = reduce_by_ln2<64>(clamp(x, Floats(-104.0F), Floats(20.0F)));
  const Pade ratio = exp_as_ratio(reduced.rest);
  const Floats above = multiply_add(reduced.rest, ratio.odd, ratio.even) * reduced.scale;
  const Floats below = multiply_add(reduced.rest, ratio.odd, -ratio.even);
  return above / multiply_add(below, Floats(-0x1p64F), above);
}

/// (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels near 0.
[[gnu::always_inline]] inline Floats tanh(Floats x) {
  const Reduced reduced = reduce_by_ln2(at_most(math::abs(x + x), Floats(20.0F)));
  const Pade ratio = exp_as_ratio(reduced.rest);
  const Floats odd = reduced.rest * ratio.odd;
  const Floats less = reduced.scale - 1.0F;
  const Floats more = reduced.scale + 1.0F;
  return with_sign(multiply_add(less, ratio.even, more * odd) / multiply_add(more, ratio.even, less * odd),
                   x);
}

inline Floats log(Floats x) {
  using Limits = std::numeric_limits<float>;
  constexpr std::int32_t root_half_bits = 0x3F3504F3;
  const auto subnormal = x < Floats(Limits::min());
  const Words offset = bits(math::select(subnormal, math::abs(x) * 0x1p23F, x)) - root_half_bits;

  // x = 2^n * (1 + f), with 1 + f within a factor of root 2 from 1; and log(1 + f) = 2 atanh(s).
  const Floats n = xsimd::to_float(offset >> 23) - math::select(subnormal, Floats(23.0F), Floats(0.0F));
  const Floats f = from_bits((offset & 0x7FFFFF) + root_half_bits) - 1.0F;
  const Floats s = f / (f + 2.0F);
  const Floats square = s * s;
  const Floats series = polynomial(square, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
  const Floats correction = multiply_add(s, multiply_add(series, square, -f), n * ln2_low);
  const Floats finite = multiply_add(n, Floats(ln2_high), f + correction);

  const Floats at_edge = math::select(x == Floats(0.0F), Floats(bottom<float>), Floats(Limits::quiet_NaN()));
  return math::select(x > Floats(0.0F), math::select(x == Floats(top<float>), x, finite), at_edge);
}

inline Floats log1p(Floats x) {
  const Floats sum = x + 1.0F;
  const Floats lost = (x - (sum - 1.0F)) / sum;  // NaN only where the logarithm is not finite
  return with_sign(log(sum) + math::select(is_nan(lost), Floats(0.0F), lost), x);
}

/// The standard normal distribution's mass above z >= 0. The error grows with z, to about z^2 ulps.
[[gnu::always_inline]] inline Floats normal_tail(Floats z) {
  z = at_most(z, Floats(14.0F));
  const Floats w = z / (z + 3.25F);
  const Floats ratio = polynomial(w, 0.5F, -0.796565533F, 0.547623217F, -0.0344266295F, -0.119305477F,
                                  -0.0389977954F, 0.0967659652F, -0.0322945416F);
  return multiply_add(-w, ratio, ratio) * exp_nonpositive(z * z * -0.5F);
}

inline Floats erf(Floats x) {
  const Floats size = math::abs(x);
  const Floats excess = polynomial(size * size, 0.128379166F, -0.37612626F, 0.112835854F, -0.0268538073F,
                                   0.00518831471F, -0.000801005575F, 7.85333614e-05F);
  const Floats tail = normal_tail(size * std::numbers::sqrt2_v<float>);
  const Floats from_tail = multiply_add(tail, Floats(-2.0F), Floats(1.0F));
  return with_sign(math::select(size < Floats(1.0F), multiply_add(excess, size, size), from_tail), x);
}

/// sin(x + quarter_turns * pi / 2), for `quarter_turns` of 0 or 1.
inline Floats sine(Floats x, int quarter_turns) {
  const auto from_libm = [&] {
    return each_lane(x, [&](float lane) { return quarter_turns == 0 ? libm::sin(lane) : libm::cos(lane); });
  };
#if !defined(TYKE_NO_SIMD) && (defined(__FMA__) || defined(__aarch64__))
  // Taking multiples of pi / 2 from x in three steps is accurate only if each step rounds once.
  const Floats counted = multiply_add(x, Floats(2 * std::numbers::inv_pi_v<float>), Floats(rounder));
  const Floats n = counted - rounder;
  Floats r = multiply_add(n, Floats(-0x1.921fb6p0F), x);
  r = multiply_add(n, Floats(0x1.777a5cp-25F), r);
  r = multiply_add(n, Floats(0x1.ee59dap-50F), r);
  const Floats square = r * r;
  const Floats odd = r * polynomial(square, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880);
  const Floats even = polynomial(square, 1.0F, -0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800);

  const Words quadrant = (bits(counted) & 3) + quarter_turns;
  const Words magnitude = xsimd::select((quadrant & 1) == Words(0), bits(odd), bits(even));
  const Floats reduced_result = from_bits(magnitude ^ ((quadrant >> 1) << 31));
  const Floats result =
      quarter_turns == 0 ? math::select(x == Floats(0.0F), x, reduced_result) : reduced_result;
  const auto too_large = math::abs(x) > Floats(1e5F);
  return xsimd::any(too_large) ? math::select(too_large, from_libm(), result) : result;
#else
  return from_libm();
#endif
}

inline Floats sin(Floats x) { return sine(x, 0); }
inline Floats cos(Floats x) { return sine(x, 1); }

}  // namespace math::single
}  // namespace tyke::detail::inline TYKE_ISA
