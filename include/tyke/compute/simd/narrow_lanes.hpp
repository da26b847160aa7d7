#pragma once

// Moves 8- and 16-bit integers and float16 values in and out of 32-bit lanes, for which xsimd has no fast
// path.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "tyke/compute/simd/simd.hpp"

#if defined(TYKE_DETAIL_LANES_AVX512) || (defined(TYKE_DETAIL_LANES_AVX2) && defined(__F16C__)) || \
    defined(TYKE_DETAIL_LANES_NEON)
#define TYKE_DETAIL_HARDWARE_FLOAT16
#endif

namespace tyke::detail::inline TYKE_ISA {

/// A register filled from `Bytes` unaligned bytes, and zero above them.
template <class Register, std::size_t Bytes = sizeof(Register)>
inline Register load_register(const void* source) {
  if constexpr (Bytes == sizeof(Register)) {
    Register value;
    std::memcpy(&value, source, Bytes);
    return value;
  } else {
    using Word = std::conditional_t<Bytes == 8, std::uint64_t, std::uint32_t>;
    using Words [[gnu::vector_size(sizeof(Register))]] = Word;
    return std::bit_cast<Register>(Words{load_register<Word>(source)});
  }
}

/// Zero-extends `lanes<float>` codes of `Bytes` bytes each (1 or 2).
template <std::size_t Bytes>
inline Batch<std::int32_t> load_codes(const void* source) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  // The masked forms compile to the plain ones, on which g++ 12 gives a false warning.
  if constexpr (Bytes == 1) return _mm512_maskz_cvtepu8_epi32(0xFFFF, load_register<__m128i>(source));
  if constexpr (Bytes == 2) return _mm512_maskz_cvtepu16_epi32(0xFFFF, load_register<__m256i>(source));
#elif defined(TYKE_DETAIL_LANES_AVX2)
  const auto codes = load_register<__m128i, 8 * Bytes>(source);
  return Bytes == 1 ? _mm256_cvtepu8_epi32(codes) : _mm256_cvtepu16_epi32(codes);
#elif defined(TYKE_DETAIL_LANES_SSE2)
  const auto codes = load_register<__m128i, 4 * Bytes>(source);
  const __m128i zero = _mm_setzero_si128();
  return _mm_unpacklo_epi16(Bytes == 1 ? _mm_unpacklo_epi8(codes, zero) : codes, zero);
#elif defined(TYKE_DETAIL_LANES_NEON)
  const auto codes = load_register<uint8x8_t, 4 * Bytes>(source);
  const uint16x4_t halves = Bytes == 1 ? vget_low_u16(vmovl_u8(codes)) : vreinterpret_u16_u8(codes);
  return vreinterpretq_s32_u32(vmovl_u16(halves));
#elif defined(TYKE_DETAIL_LANES_WASM)
  if constexpr (Bytes == 2) return wasm_u32x4_load16x4(source);
  return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(source)));
#else
  using Code = std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>;
  return Batch<std::int32_t>::load_unaligned(load_register<std::array<Code, lanes<float> > >(source).data());
#endif
}

/// Sign-extends a pair of bytes to the halves of each 32-bit lane.
inline Batch<std::uint32_t> load_byte_pairs(const void* source) {
#if defined(TYKE_DETAIL_LANES_AVX512) && defined(__AVX512BW__)
  return _mm512_cvtepi8_epi16(load_register<__m256i>(source));
#elif defined(TYKE_DETAIL_LANES_AVX2)
  return _mm256_cvtepi8_epi16(load_register<__m128i>(source));
#elif defined(TYKE_DETAIL_LANES_NEON)
  return vreinterpretq_u32_s16(vmovl_s8(load_register<int8x8_t>(source)));
#elif defined(TYKE_DETAIL_LANES_WASM)
  return wasm_i16x8_load8x8(source);
#else
  using Words = Batch<std::uint32_t>;
  const auto pairs = xsimd::bitwise_cast<std::uint32_t>(load_codes<2>(source));
  const Words spread = (pairs | (pairs << 8)) & Words(0x00FF00FF);
  const Words signs = spread & Words(0x00800080);
  return spread | ((signs << 9) - (signs << 1));
#endif
}

/// Stores each lane, which must fit in `Bytes` unsigned bytes (1 or 2).
template <std::size_t Bytes>
inline void store_codes(Batch<std::int32_t> codes, void* target) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  const auto packed = [&] {
    if constexpr (Bytes == 1) return _mm512_maskz_cvtepi32_epi8(0xFFFF, codes);
    if constexpr (Bytes == 2) return _mm512_maskz_cvtepi32_epi16(0xFFFF, codes);
  }();
#elif defined(TYKE_DETAIL_LANES_AVX2)
  __m128i packed = _mm_packus_epi32(_mm256_castsi256_si128(codes), _mm256_extracti128_si256(codes, 1));
  if constexpr (Bytes == 1) packed = _mm_packus_epi16(packed, packed);
#elif defined(TYKE_DETAIL_LANES_SSE2)
  const __m128i sign_extended = _mm_srai_epi32(_mm_slli_epi32(codes, 16), 16);
  __m128i packed = _mm_packs_epi32(sign_extended, sign_extended);
  if constexpr (Bytes == 1) packed = _mm_packus_epi16(packed, packed);
#elif defined(TYKE_DETAIL_LANES_NEON)
  const uint16x4_t halves = vmovn_u32(vreinterpretq_u32_s32(codes));
  const uint8x8_t packed = Bytes == 1 ? vmovn_u16(vcombine_u16(halves, halves)) : vreinterpret_u8_u16(halves);
#elif defined(TYKE_DETAIL_LANES_WASM)
  v128_t packed = wasm_u16x8_narrow_i32x4(codes, codes);
  if constexpr (Bytes == 1) packed = wasm_u8x16_narrow_i16x8(packed, packed);
#else
  std::array<std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>, lanes<float> > packed;
  codes.store_unaligned(packed.data());
#endif
  std::memcpy(target, &packed, lanes<float> * Bytes);
}

#if defined(TYKE_DETAIL_HARDWARE_FLOAT16)

/// The bits of `lanes<float>` float16 values.
using HalfLanes [[gnu::vector_size(2 * lanes<float>)]] = std::int16_t;

/// Sign-extends `lanes<float>` bytes.
inline HalfLanes load_bytes_as_halves(const void* source) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  return std::bit_cast<HalfLanes>(_mm256_cvtepi8_epi16(load_register<__m128i>(source)));
#elif defined(TYKE_DETAIL_LANES_AVX2)
  return std::bit_cast<HalfLanes>(_mm_cvtepi8_epi16(load_register<__m128i, 8>(source)));
#else
  return std::bit_cast<HalfLanes>(vget_low_s16(vmovl_s8(load_register<int8x8_t, 4>(source))));
#endif
}

inline Batch<float> halves_to_floats(HalfLanes halves) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  return _mm512_maskz_cvtph_ps(0xFFFF, std::bit_cast<__m256i>(halves));
#elif defined(TYKE_DETAIL_LANES_AVX2)
  return _mm256_cvtph_ps(std::bit_cast<__m128i>(halves));
#else
  return vcvt_f32_f16(std::bit_cast<float16x4_t>(halves));
#endif
}

inline HalfLanes floats_to_halves(Batch<float> values) {
#if defined(TYKE_DETAIL_LANES_AVX512)
  return std::bit_cast<HalfLanes>(_mm512_maskz_cvtps_ph(0xFFFF, values, _MM_FROUND_TO_NEAREST_INT));
#elif defined(TYKE_DETAIL_LANES_AVX2)
  return std::bit_cast<HalfLanes>(_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
#else
  return std::bit_cast<HalfLanes>(vcvt_f16_f32(values));
#endif
}

#endif

}  // namespace tyke::detail::inline TYKE_ISA
