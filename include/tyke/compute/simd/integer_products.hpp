#pragma once

// Multiplies the narrow integers that share a 32-bit lane, and adds their products to that lane of a sum.
// Products are exact and sums wrap: no instruction here saturates.

#include <cstddef>
#include <cstdint>

#include "tyke/compute/simd/narrow_lanes.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// So many products of bytes less their zero points, each up to 255 * 255, have a sum that fits in int32.
inline constexpr std::size_t exact_byte_products = 32768;

inline Batch<std::int32_t> add_wrapping(Batch<std::int32_t> a, Batch<std::int32_t> b) {
  return xsimd::bitwise_cast<std::int32_t>(xsimd::bitwise_cast<std::uint32_t>(a) +
                                           xsimd::bitwise_cast<std::uint32_t>(b));
}

/// Each lane of `a` and `b` holds two int16.
[[gnu::always_inline]] inline Batch<std::int32_t> add_pair_products(Batch<std::int32_t> sums,
                                                                    Batch<std::int32_t> a,
                                                                    Batch<std::int32_t> b) {
#if defined(TYKE_DETAIL_LANES_VNNI)
  return _mm512_dpwssd_epi32(sums, a, b);
#elif defined(TYKE_DETAIL_LANES_AVX512) && defined(__AVX512BW__)
  return _mm512_add_epi32(sums, _mm512_madd_epi16(a, b));
#elif defined(TYKE_DETAIL_LANES_AVX2)
  return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
#elif defined(TYKE_DETAIL_LANES_SSE2)
  return _mm_add_epi32(sums, _mm_madd_epi16(a, b));
#elif defined(TYKE_DETAIL_LANES_NEON)
  const int16x8_t x = vreinterpretq_s16_s32(a);
  const int16x8_t y = vreinterpretq_s16_s32(b);
  return add_wrapping(sums, vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
#elif defined(TYKE_DETAIL_LANES_WASM)
  return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(a, b));
#else
  const auto low = [](Batch<std::int32_t> pairs) { return ((pairs & 0xFFFF) ^ 0x8000) - 0x8000; };
  return add_wrapping(sums, low(a) * low(b) + (a >> 16) * (b >> 16));
#endif
}

// Products of unsigned and signed bytes. A lane holds a group of four bytes where the CPU can multiply those,
// and otherwise a group of two, widened to 16 bits.

using IntegerLanes = Batch<std::uint32_t>;

#if defined(TYKE_DETAIL_LANES_VNNI)

/// An unsigned byte, as `add_group_products` reads it.
using IntegerTerm = std::uint8_t;

/// Loads a group of signed bytes into each lane.
inline IntegerLanes load_weight_groups(const std::int8_t* source) { return load_register<__m512i>(source); }

inline IntegerLanes add_group_products(IntegerLanes sums, IntegerLanes terms, IntegerLanes weights) {
  return _mm512_dpbusd_epi32(sums, terms, weights);
}

#elif defined(TYKE_DETAIL_LANES_NEON) && defined(__ARM_FEATURE_DOTPROD)

using IntegerTerm = std::uint8_t;

inline IntegerLanes load_weight_groups(const std::int8_t* source) {
  return vreinterpretq_u32_s8(vld1q_s8(source));
}

/// The instruction takes signed bytes alone, so each term is split into itself less 128, and 128. The product
/// with the latter is the same for every row of a tile, and the compiler makes it once.
inline IntegerLanes add_group_products(IntegerLanes sums, IntegerLanes terms, IntegerLanes weights) {
  const int8x16_t factors = vreinterpretq_s8_u32(weights);
  const int8x16_t lowest = vdupq_n_s8(-128);
  const int32x4_t centred =
      vdotq_s32(vreinterpretq_s32_u32(sums), veorq_s8(vreinterpretq_s8_u32(terms), lowest), factors);
  return vsubq_u32(vreinterpretq_u32_s32(centred),
                   vreinterpretq_u32_s32(vdotq_s32(vdupq_n_s32(0), lowest, factors)));
}

#else

using IntegerTerm = std::uint16_t;

inline IntegerLanes load_weight_groups(const std::int8_t* source) { return load_byte_pairs(source); }

inline IntegerLanes add_group_products(IntegerLanes sums, IntegerLanes terms, IntegerLanes weights) {
#if defined(TYKE_DETAIL_LANES_NEON)
  // A byte times a signed byte fits in 16 bits.
  const int16x8_t products = vmulq_s16(vreinterpretq_s16_u32(terms), vreinterpretq_s16_u32(weights));
  return vreinterpretq_u32_s32(vpadalq_s16(vreinterpretq_s32_u32(sums), products));
#else
  const auto as_signed = [](IntegerLanes x) { return xsimd::bitwise_cast<std::int32_t>(x); };
  return xsimd::bitwise_cast<std::uint32_t>(
      add_pair_products(as_signed(sums), as_signed(terms), as_signed(weights)));
#endif
}

#endif

}  // namespace tyke::detail::inline TYKE_ISA
