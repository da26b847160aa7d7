#pragma once

// This folder has the loops of compiled models, whose shapes are constants. They check nothing and take no
// memory but what they are given. Each is written once for a type V of lanes: a vector, or on a CPU without
// SIMD one number.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/compute/math/math.hpp"
#include "tyke/compute/simd/byte_lanes.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

#if defined(TYKE_NO_SIMD)
using Floats = float;
#else
using Floats = Batch<float>;
#endif

template <class V>
inline constexpr std::size_t width_of = sizeof(V) / sizeof(float);
inline constexpr std::size_t width = width_of<Floats>;
inline constexpr bool has_vectors = width > 1;

/// As many int32 as V has floats.
template <class V>
using WordsLike = std::conditional_t<Scalar<V>, std::int32_t, Batch<std::int32_t>>;
using Words = WordsLike<Floats>;

template <class T>
concept Byte = std::is_same_v<T, std::int8_t> || std::is_same_v<T, std::uint8_t>;

template <class Words>
[[gnu::always_inline]] inline auto to_floats(Words words) {
  if constexpr (Scalar<Words>) {
    return static_cast<float>(words);
  } else {
    return xsimd::to_float(words);
  }
}

template <class Floats>
[[gnu::always_inline]] inline WordsLike<Floats> bits_of_floats(Floats values) {
  if constexpr (Scalar<Floats>) {
    return __builtin_bit_cast(std::int32_t, values);
  } else {
    return xsimd::bitwise_cast<std::int32_t>(values);
  }
}

/// Lanes of floats or int32 from elements of that type, from bytes, or for floats from narrow ones.
template <class V, class T>
[[gnu::always_inline]] inline V load(const T* source) {
  if constexpr (Scalar<V>) {
    return static_cast<V>(*source);
  } else if constexpr (std::is_same_v<Lane<V>, T>) {
    return V::load_unaligned(source);
  } else if constexpr (!Byte<T>) {
    return load_widened(source);
  } else if constexpr (FloatLanes<V>) {
    return to_floats(load<WordsLike<V>>(source));
  } else {
    return std::is_signed_v<T> ? load_codes<1>(source) << 24 >> 24 : load_codes<1>(source);
  }
}

/// Bytes are stored from whole numbers that they can hold.
template <class V, class T>
[[gnu::always_inline]] inline void store(V values, T* target) {
  if constexpr (Scalar<V>) {
    *target = static_cast<T>(values);
  } else if constexpr (!Byte<T>) {
    values.store_unaligned(target);
  } else if constexpr (FloatLanes<V>) {
    store(bits_of_floats(values + math::single::rounder), target);
  } else {
    store_codes<1>(values & 0xFF, target);
  }
}

/// Calls `step(V(), i)` for whole vectors of [0, count), and with a float for each element that is left.
template <class Step>
[[gnu::always_inline]] inline void for_lanes(std::size_t count, Step step) {
  std::size_t i = 0;
  if constexpr (has_vectors) {
    for (; i + width <= count; i += width) step(Floats(0.0F), i);
  }
  for (; i < count; ++i) step(0.0F, i);
}

}  // namespace tyke::detail::inline TYKE_ISA::fixed
