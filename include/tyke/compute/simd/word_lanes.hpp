#pragma once

// Two int16 in an ordinary register, for which Arm's DSP extension, as in a Cortex-M4, has instructions.

#include <cstdint>

#if defined(__ARM_FEATURE_SIMD32)
#include <arm_acle.h>
#endif

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

#if defined(__ARM_FEATURE_SIMD32)

inline constexpr bool has_word_pairs = true;

/// Sign-extends bytes 0 and 2.
[[gnu::always_inline]] inline std::int32_t even_bytes(std::int32_t quad) { return __sxtb16(quad); }

[[gnu::always_inline]] inline std::int32_t add_pair_products(std::int32_t sum, std::int32_t a,
                                                             std::int32_t b) {
  return __smlad(a, b, sum);
}

#else

inline constexpr bool has_word_pairs = false;

inline std::int32_t even_bytes(std::int32_t quad) {
  const auto extended = [](std::int32_t byte) { return ((byte & 0xFF) ^ 0x80) - 0x80; };
  return (extended(quad) & 0xFFFF) | extended(quad >> 16) << 16;
}

inline std::int32_t add_pair_products(std::int32_t sum, std::int32_t a, std::int32_t b) {
  return sum + static_cast<std::int16_t>(a) * static_cast<std::int16_t>(b) + (a >> 16) * (b >> 16);
}

#endif

/// Sign-extends bytes 1 and 3.
[[gnu::always_inline]] inline std::int32_t odd_bytes(std::int32_t quad) { return even_bytes(quad >> 8); }

}  // namespace tyke::detail::inline TYKE_ISA
