#pragma once

// Operations on vectors of floats for which some CPUs have an instruction that xsimd does not offer.

#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "tyke/compute/simd/simd.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The larger of `x` and `low`; `x` if they are equal or either is NaN.
[[gnu::always_inline]] inline Batch<float> lanes_at_least(Batch<float> x, Batch<float> low) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  return _mm512_maskz_max_ps(0xFFFF, low, x);
#elif defined(TYKE_DETAIL_LANES_AVX2) || defined(TYKE_DETAIL_LANES_AVX)
  return _mm256_max_ps(low, x);
#elif defined(TYKE_DETAIL_LANES_SSE2)
  return _mm_max_ps(low, x);
#elif defined(TYKE_DETAIL_LANES_WASM)
  return wasm_f32x4_pmax(x, low);
#else
  return xsimd::select(x < low, low, x);
#endif
}

/// The smaller of `x` and `high`; `x` if they are equal or either is NaN.
[[gnu::always_inline]] inline Batch<float> lanes_at_most(Batch<float> x, Batch<float> high) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  return _mm512_maskz_min_ps(0xFFFF, high, x);
#elif defined(TYKE_DETAIL_LANES_AVX2) || defined(TYKE_DETAIL_LANES_AVX)
  return _mm256_min_ps(high, x);
#elif defined(TYKE_DETAIL_LANES_SSE2)
  return _mm_min_ps(high, x);
#elif defined(TYKE_DETAIL_LANES_WASM)
  return wasm_f32x4_pmin(x, high);
#else
  return xsimd::select(x > high, high, x);
#endif
}

/// The larger of |a| and |b|. If either is NaN, it may be that or the other.
[[gnu::always_inline]] inline Batch<float> larger_magnitude(Batch<float> a, Batch<float> b) {
#if defined(TYKE_DETAIL_LANES_AVX512) && defined(__AVX512DQ__)
  constexpr int larger_magnitude_without_sign = 0b1011;
  // Without optimisation g++ spells this intrinsic as a macro that converts its own mask.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
  return _mm512_maskz_range_ps(0xFFFF, a, b, larger_magnitude_without_sign);
#pragma GCC diagnostic pop
#else
  return lanes_at_least(xsimd::abs(a), xsimd::abs(b));
#endif
}

/// The same for a `peak` that is not negative, which saves some CPUs an instruction.
[[gnu::always_inline]] inline Batch<float> raise_peak(Batch<float> peak, Batch<float> x) {
#if defined(TYKE_DETAIL_LANES_AVX512) && defined(__AVX512DQ__)
  return larger_magnitude(peak, x);
#else
  return lanes_at_least(peak, xsimd::abs(x));
#endif
}

/// Loads fewer elements than a vector has, and fills it up with `padding`.
template <class T>
[[gnu::always_inline]] inline Batch<T> load_first_lanes(const T* source, std::size_t count, T padding) {
  if constexpr (std::is_same_v<T, float>) {
#if defined(TYKE_DETAIL_LANES_AVX512)
    return _mm512_mask_loadu_ps(Batch<T>(padding), static_cast<__mmask16>((1U << count) - 1), source);
#elif defined(TYKE_DETAIL_LANES_AVX2) || defined(TYKE_DETAIL_LANES_AVX)
    const auto wanted = Batch<T>(_mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7)) < Batch<T>(static_cast<T>(count));
    return xsimd::select(wanted, Batch<T>(_mm256_maskload_ps(source, _mm256_castps_si256(wanted))),
                         Batch<T>(padding));
#endif
  }
  std::array<T, lanes<T>> padded;
  padded.fill(padding);
  std::memcpy(padded.data(), source, count * sizeof padding);
  return Batch<T>::load_unaligned(padded.data());
}

/// Stores fewer elements than a vector has.
template <class T>
[[gnu::always_inline]] inline void store_first_lanes(Batch<T> values, T* target, std::size_t count) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  if constexpr (std::is_same_v<T, float>) {
    return _mm512_mask_storeu_ps(target, static_cast<__mmask16>((1U << count) - 1), values);
  }
#elif defined(TYKE_DETAIL_LANES_AVX2) || defined(TYKE_DETAIL_LANES_AVX)
  if constexpr (std::is_same_v<T, float>) {  // AMD's masked store is slower than these
    __m128 rest = _mm256_castps256_ps128(values);
    if ((count & 4) != 0) _mm_storeu_ps(target, rest), rest = _mm256_extractf128_ps(values, 1), target += 4;
    if ((count & 2) != 0) std::memcpy(target, &rest, 8), rest = _mm_movehl_ps(rest, rest), target += 2;
    if ((count & 1) != 0) _mm_store_ss(target, rest);
    return;
  }
#endif
  std::array<T, lanes<T>> padded;
  values.store_unaligned(padded.data());
  std::memcpy(target, padded.data(), count * sizeof *target);
}

template <class T>
[[gnu::always_inline]] inline T add_up_lanes(Batch<T> values) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  if constexpr (std::is_same_v<T, float>) return _mm512_reduce_add_ps(values);  // fewer shuffles than xsimd
#endif
  return xsimd::reduce_add(values);
}

#if defined(TYKE_DETAIL_LANES_AVX512)
#define TYKE_DETAIL_HARDWARE_SCALING

/// x * 2^n for a whole n, rounded once, even where 2^n itself is out of range.
[[gnu::always_inline]] inline Batch<float> times_power_of_two(Batch<float> x, Batch<float> n) {
  return _mm512_maskz_scalef_ps(0xFFFF, x, n);
}

/// The same in the `wanted` lanes, and 0 in the others.
[[gnu::always_inline]] inline Batch<float> times_power_of_two(Batch<float> x, Batch<float> n,
                                                              Batch<float>::batch_bool_type wanted) {
  return _mm512_maskz_scalef_ps(wanted, x, n);
}

#endif

}  // namespace tyke::detail::inline TYKE_ISA
