#pragma once

// Work on whole vectors of bytes, for which only some CPUs have instructions.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/simd/integer_products.hpp"

#if (defined(TYKE_DETAIL_LANES_AVX512) && defined(__AVX512BW__)) || defined(TYKE_DETAIL_LANES_AVX2)
#define TYKE_DETAIL_BYTE_PRODUCTS
#endif

namespace tyke::detail::inline TYKE_ISA {

#if defined(TYKE_DETAIL_BYTE_PRODUCTS)
inline constexpr bool has_quad_products = true;
#else
inline constexpr bool has_quad_products = false;
#endif
/// Whether `add_quad_products` is exact only while the first two products, and the last two, add up within
/// int16.
#if defined(TYKE_DETAIL_LANES_VNNI) || (defined(TYKE_DETAIL_LANES_AVX2) && defined(__AVXVNNI__))
inline constexpr bool quad_products_saturate = false;
#else
inline constexpr bool quad_products_saturate = true;
#endif

/// Adds to each lane the four products of its unsigned bytes in `a` and its signed bytes in `b`. It is quick
/// only if the CPU `has_quad_products`.
[[gnu::always_inline]] inline Batch<std::int32_t> add_quad_products(Batch<std::int32_t> sums,
                                                                    Batch<std::int32_t> a,
                                                                    Batch<std::int32_t> b) {
#if defined(TYKE_DETAIL_LANES_VNNI)
  return _mm512_dpbusd_epi32(sums, a, b);
#elif defined(TYKE_DETAIL_LANES_AVX2) && defined(__AVXVNNI__)
  return _mm256_dpbusd_avx_epi32(sums, a, b);
#elif defined(TYKE_DETAIL_LANES_AVX2)
  return add_pair_products(sums, _mm256_maddubs_epi16(a, b), 0x10001);
#elif defined(TYKE_DETAIL_BYTE_PRODUCTS)
  return add_pair_products(sums, _mm512_maddubs_epi16(a, b), 0x10001);
#else
  for (int shift = 0; shift < 32; shift += 8)
    sums = add_wrapping(sums, ((a >> shift) & 0xFF) * ((((b >> shift) & 0xFF) ^ 0x80) - 0x80));
  return sums;
#endif
}

/// Sums of quads whose unsigned bytes are below 16 may be kept in a shorter form for so many steps, which
/// saves CPUs without VNNI half their multiplications.
inline constexpr std::size_t small_quad_steps = 8;

/// `add_quad_products` for such quads, on sums in that form, which start as zeros.
[[gnu::always_inline]] inline Batch<std::int32_t> add_small_quad_products(Batch<std::int32_t> sums,
                                                                          Batch<std::int32_t> a,
                                                                          Batch<std::int32_t> b) {
#if defined(TYKE_DETAIL_LANES_AVX2) && !defined(__AVXVNNI__)
  return _mm256_add_epi16(sums, _mm256_maddubs_epi16(a, b));
#elif defined(TYKE_DETAIL_BYTE_PRODUCTS) && defined(TYKE_DETAIL_LANES_AVX512) && \
    !defined(TYKE_DETAIL_LANES_VNNI)
  return _mm512_add_epi16(sums, _mm512_maddubs_epi16(a, b));
#else
  return add_quad_products(sums, a, b);
#endif
}

[[gnu::always_inline]] inline Batch<std::int32_t> finish_small_quads(Batch<std::int32_t> sums) {
  return has_quad_products && quad_products_saturate
             ? add_pair_products(Batch<std::int32_t>(0), sums, Batch<std::int32_t>(0x10001))
             : sums;
}

/// The low byte of each lane, for fewer lanes than a vector has.
inline void store_first_codes(Batch<std::int32_t> codes, std::uint8_t* target, std::size_t count) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  _mm512_mask_cvtepi32_storeu_epi8(target, static_cast<__mmask16>((1U << count) - 1), codes);
#else
  std::uint8_t all[lanes<float>];
  store_codes<1>(codes, all);
  std::memcpy(target, all, count);
#endif
}

/// Fewer bytes than a vector has lanes, and then zeros.
inline Batch<std::int32_t> load_first_codes(const std::uint8_t* source, std::size_t count) {
#if defined(TYKE_DETAIL_LANES_AVX512) && defined(__AVX512BW__) && defined(__AVX512VL__)
  return _mm512_maskz_cvtepu8_epi32(0xFFFF,
                                    _mm_maskz_loadu_epi8(static_cast<__mmask16>((1U << count) - 1), source));
#else
  std::uint8_t all[lanes<float>]{};
  std::memcpy(all, source, count);
  return load_codes<1>(all);
#endif
}

/// Makes word i of the i-th bytes of `Rows` rows, 2 or 4, each with its top bit flipped by `flip`. It may
/// write a vector past the end.
template <std::size_t Rows>
void interleave_rows(const std::uint8_t* const (&given)[Rows], std::size_t count, std::uint8_t flip,
                     std::int32_t* words) {
  const std::uint8_t* rows[Rows];
  std::memcpy(rows, given, sizeof rows);
  const Batch<std::int32_t> flips(static_cast<std::int32_t>(flip * (Rows == 4 ? 0x01010101U : 0x00010001U)));
  std::size_t i = 0;
#if defined(TYKE_DETAIL_LANES_VNNI)
  if constexpr (Rows == 4) {
    // The unpacking works within quarters of a register, so each row's groups of four are dealt out first.
    const __m512i deal = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    for (; i + 64 <= count; i += 64) {
      const auto row = [&](std::size_t index) {
        return _mm512_maskz_permutexvar_epi32(0xFFFF, deal,
                                              _mm512_xor_si512(_mm512_loadu_si512(rows[index] + i), flips));
      };
      const __m512i a = row(0), b = row(1), c = row(2),
                    d = row(3);  // NOLINT(readability-isolate-declaration)
      const __m512i pairs[]{_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d),
                            _mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d)};
      _mm512_storeu_si512(words + i, _mm512_unpacklo_epi16(pairs[0], pairs[1]));
      _mm512_storeu_si512(words + i + 16, _mm512_unpackhi_epi16(pairs[0], pairs[1]));
      _mm512_storeu_si512(words + i + 32, _mm512_unpacklo_epi16(pairs[2], pairs[3]));
      _mm512_storeu_si512(words + i + 48, _mm512_unpackhi_epi16(pairs[2], pairs[3]));
    }
  }
#endif
  for (; i < count; i += lanes<float>) {
    Batch<std::uint32_t> word(0U);
#pragma GCC unroll 4
    for (std::size_t row = 0; row < Rows; ++row) {
      const Batch<std::int32_t> codes = i + lanes<float> <= count
                                            ? load_codes<1>(rows[row] + i)
                                            : load_first_codes(rows[row] + i, count - i);
      word |= xsimd::bitwise_cast<std::uint32_t>(codes) << static_cast<int>(32 / Rows * row);
    }
    (xsimd::bitwise_cast<std::int32_t>(word) ^ flips).store_unaligned(words + i);
  }
}

/// target[i] = table[source[i]], where the table has 256 entries. The target may be the source.
inline void look_up_bytes(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                          std::size_t count) {
  std::size_t i = 0;
#if defined(TYKE_DETAIL_LANES_AVX512) && defined(__AVX512BW__)
  const __m512i parts[]{_mm512_loadu_si512(table), _mm512_loadu_si512(table + 64),
                        _mm512_loadu_si512(table + 128), _mm512_loadu_si512(table + 192)};
  // The table is read as 128 pairs. Each 16-bit lane gets the pair of its low byte, with that byte's entry
  // lowest.
  const auto entries = [&](__m512i codes) {
    const __m512i index = _mm512_srli_epi16(codes, 1);
    const __m512i pairs = _mm512_mask_blend_epi16(_mm512_test_epi16_mask(codes, _mm512_set1_epi16(0x80)),
                                                  _mm512_permutex2var_epi16(parts[0], index, parts[1]),
                                                  _mm512_permutex2var_epi16(parts[2], index, parts[3]));
    return _mm512_mask_srli_epi16(pairs, _mm512_test_epi16_mask(codes, _mm512_set1_epi16(1)), pairs, 8);
  };
  for (; i + 64 <= count; i += 64) {
    const __m512i codes = _mm512_loadu_si512(source + i);
    const __m512i odd = _mm512_slli_epi16(entries(_mm512_srli_epi16(codes, 8)), 8);
    _mm512_storeu_si512(target + i, _mm512_mask_blend_epi8(0xAAAAAAAAAAAAAAAA, entries(codes), odd));
  }
#elif defined(TYKE_DETAIL_LANES_AVX2)
  // A shuffle gives zero where the index has its top bit set, which adding with saturation does for each code
  // outside one sixteenth of the table.
  for (; i + 32 <= count; i += 32) {
    __m256i codes = load_register<__m256i>(source + i);
    __m256i found = _mm256_setzero_si256();
#pragma GCC unroll 8
    for (std::size_t part = 0; part < 256; part += 16) {
      const __m256i entries = _mm256_broadcastsi128_si256(load_register<__m128i>(table + part));
      found = _mm256_or_si256(found,
                              _mm256_shuffle_epi8(entries, _mm256_adds_epu8(codes, _mm256_set1_epi8(0x70))));
      codes = _mm256_sub_epi8(codes, _mm256_set1_epi8(16));
    }
    std::memcpy(target + i, &found, sizeof found);
  }
#endif
  for (; i < count; ++i) target[i] = table[source[i]];
}

}  // namespace tyke::detail::inline TYKE_ISA
