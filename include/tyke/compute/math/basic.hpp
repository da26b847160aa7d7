#pragma once

// Arithmetic with one defined result for every input, spelt alike for a scalar and a batch of floats.
// Integers wrap. Nothing here traps or has undefined behaviour.

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <type_traits>

#include "tyke/compute/simd/float_lanes.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <class V>
concept Scalar = std::is_arithmetic_v<V>;

template <class V>
concept FloatBatch = std::same_as<V, Batch<float>> || std::same_as<V, Batch<double>>;

/// float, double or a batch of either.
template <class V>
concept FloatLanes = std::floating_point<V> || FloatBatch<V>;

/// Any scalar, or a batch of floats.
template <class V>
concept Lanes = Scalar<V> || FloatBatch<V>;

template <class V>
struct LaneOf {
  using type = V;
};
template <class T>
struct LaneOf<Batch<T>> {
  using type = T;
};

/// The type of one lane of V.
template <class V>
using Lane = typename LaneOf<V>::type;

namespace math {

/// `value` in every lane.
template <Lanes V, Scalar T>
V all(T value) {
  return V(static_cast<Lane<V>>(value));
}

template <Lanes V, class Mask>
inline V select(Mask condition, V if_true, V if_false) {
  if constexpr (Scalar<V>) {
    return condition ? if_true : if_false;
  } else {
    return xsimd::select(condition, if_true, if_false);
  }
}

/// Applies a scalar function to each lane.
template <FloatLanes V, class Function>
V each_lane(V x, Function function) {
  if constexpr (Scalar<V>) {
    return function(x);
  } else {
    std::array<Lane<V>, V::size> values;
    x.store_unaligned(values.data());
    for (Lane<V>& value : values) value = function(value);
    return V::load_unaligned(values.data());
  }
}

/// The unsigned form of a signed integer, and any other type itself. Wrapping arithmetic gives both the same
/// bits.
template <class T>
using Signless =
    typename std::conditional_t<std::signed_integral<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

/// `x` in a type whose arithmetic cannot overflow: for an integer, one that is unsigned even when promoted.
template <Lanes V>
auto wrapping(V x) {
  if constexpr (std::is_integral_v<V>) {
    return static_cast<std::make_unsigned_t<decltype(+x)>>(x);
  } else {
    return x;
  }
}

template <Lanes V>
V add(V a, V b) {
  return static_cast<V>(wrapping(a) + wrapping(b));
}

template <Lanes V>
V subtract(V a, V b) {
  return static_cast<V>(wrapping(a) - wrapping(b));
}

template <Lanes V>
V multiply(V a, V b) {
  return static_cast<V>(wrapping(a) * wrapping(b));
}

template <Lanes V>
V negate(V x) {
  if constexpr (Scalar<V>) {
    return static_cast<V>(-wrapping(x));
  } else {
    return x ^ all<V>(-0.0);  // xsimd may subtract from zero, which loses the sign of a zero
  }
}

/// Integers round towards zero, and give 0 for a divisor of 0.
template <Lanes V>
V divide(V a, V b) {
  if constexpr (std::is_integral_v<V>) {
    if (b == 0) return 0;
    if (std::is_signed_v<V> && b == static_cast<V>(-1)) return negate(a);
  }
  return static_cast<V>(a / b);
}

/// What `divide` leaves over, with the sign of `a`. Integers give 0 for a divisor of 0.
template <Scalar T>
T remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? T{0} : static_cast<T>(a % b);
  } else {
    return std::fmod(a, b);
  }
}

/// a * b + c. A batch rounds once where the CPU can.
template <FloatLanes V>
inline V multiply_add(V a, V b, V c) {
  if constexpr (Scalar<V>) {
    return a * b + c;
  } else {
    return xsimd::fma(a, b, c);
  }
}

/// The polynomial with these coefficients, the constant first.
template <FloatLanes V, class... Higher>
[[gnu::always_inline]] inline V polynomial([[maybe_unused]] V x, Lane<V> constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return V(constant);
  } else {
    return multiply_add(polynomial(x, higher...), x, V(constant));
  }
}

template <Lanes V>
auto is_nan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// The lowest signed integer is its own absolute value.
template <Lanes V>
inline V abs(V x) {
  if constexpr (std::is_unsigned_v<V>) {
    return x;
  } else if constexpr (std::is_integral_v<V>) {
    return x < 0 ? negate(x) : x;
  } else {
    using std::abs;
    return abs(x);
  }
}

/// The larger of `x` and `low`; `x` if they are equal or either is NaN. One instruction on x86.
template <Lanes V>
inline V at_least(V x, V low) {
  if constexpr (std::same_as<V, Batch<float>>) return lanes_at_least(x, low);
  return math::select(x < low, low, x);
}

/// The smaller of `x` and `high`; `x` if they are equal or either is NaN.
template <Lanes V>
inline V at_most(V x, V high) {
  if constexpr (std::same_as<V, Batch<float>>) return lanes_at_most(x, high);
  return math::select(x > high, high, x);
}

/// NaN if either is; `a` if they are equal.
template <Lanes V>
inline V max(V a, V b) {
  return math::select(is_nan(b), b, at_least(a, b));
}

/// NaN if either is; `a` if they are equal.
template <Lanes V>
inline V min(V a, V b) {
  return math::select(is_nan(b), b, at_most(a, b));
}

/// A NaN in `x` is kept, a NaN bound is ignored, and `high` wins if the bounds cross.
template <Lanes V>
inline V clamp(V x, V low, V high) {
  return at_most(at_least(x, low), high);
}

template <FloatLanes V>
V sqrt(V x) {
  using std::sqrt;
  return sqrt(x);
}

/// `magnitude` with the sign bit of `sign`.
template <FloatLanes V>
inline V with_sign(V magnitude, V sign) {
  using std::copysign;
  return copysign(magnitude, sign);
}

// The three roundings keep the sign of a zero, which xsimd drops on some instruction sets.

template <FloatLanes V>
V floor(V x) {
  using std::floor;
  return with_sign(floor(x), x);
}

template <FloatLanes V>
V ceil(V x) {
  using std::ceil;
  return with_sign(ceil(x), x);
}

/// Ties go to even.
template <FloatLanes V>
V round(V x) {
  using std::nearbyint;
  return with_sign(nearbyint(x), x);
}

/// A value that no other exceeds: infinity, or the largest integer.
template <Scalar T>
inline constexpr T top =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();

/// A value that exceeds no other: minus infinity, or the lowest integer.
template <Scalar T>
inline constexpr T bottom =
    std::numeric_limits<T>::has_infinity ? static_cast<T>(-std::numeric_limits<T>::infinity())
                                         : std::numeric_limits<T>::lowest();

/// `x` as T. An integer T rounds towards zero and saturates, and takes NaN as 0.
template <Scalar T, std::floating_point Real>
T truncate_to(Real x) {
  if constexpr (std::is_integral_v<T>) {
    if (is_nan(x)) return 0;
    if (x >= static_cast<Real>(top<T>)) return top<T>;
    if (x <= static_cast<Real>(bottom<T>)) return bottom<T>;
  }
  return static_cast<T>(x);
}

}  // namespace math
}  // namespace tyke::detail::inline TYKE_ISA
