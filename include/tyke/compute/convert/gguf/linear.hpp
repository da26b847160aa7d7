#pragma once

// The GGUF formats in which each weight has a code of its own. Each function decodes one block.

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/gguf/block.hpp"

namespace tyke::detail::gguf {

/// weight = scale * level + offset. Where there is an offset, the product is exact.
struct Affine {
  float scale;
  float offset = -0.0F;
};

/// Decodes `count` weights, of which each `group` neighbours share `affine(group's index)`.
template <std::size_t count, std::size_t group = count, class AffineOf, class LevelOf>
void decode_groups(float* __restrict weights, AffineOf affine, LevelOf level) {
  for (std::size_t index = 0; index < count / group; ++index) {
    const Affine line = affine(index);
    for (std::size_t i = index * group; i < (index + 1) * group; ++i)
      weights[i] = line.scale * static_cast<float>(level(i)) + line.offset;
  }
}

template <std::size_t count, class LevelOf>
void decode_uniform(float* weights, Affine affine, LevelOf level) {
  decode_groups<count>(weights, [affine](std::size_t) { return affine; }, level);
}

inline float times(float scale, int factor) { return scale * static_cast<float>(factor); }

inline constexpr std::int8_t nonlinear_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                                   1,    13,   25,  38,  53,  69,  89,  113};

/// Twice the values of float4e2m1, with no -0.
inline constexpr std::int8_t doubled_fp4[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

inline void q1_0(Block b, float* y) {
  const float scale = b.half(0);
  for (std::size_t i = 0; i < 128; ++i) y[i] = b.field<1, 1>(2, i) != 0 ? scale : -scale;
}

inline void q2_0(Block b, float* y) {
  decode_uniform<64>(y, {b.half(0)}, [b](std::size_t i) { return b.field<2, 1>(2, i) - 1; });
}

inline void q4_0(Block b, float* y) {
  decode_uniform<32>(y, {b.half(0)}, [b](std::size_t i) { return b.field<4, 16>(2, i) - 8; });
}

inline void q4_1(Block b, float* y) {
  decode_uniform<32>(y, {b.half(0), b.half(2)}, [b](std::size_t i) { return b.field<4, 16>(4, i); });
}

inline void q5_0(Block b, float* y) {
  decode_uniform<32>(y, {b.half(0)},
                     [b](std::size_t i) { return b.field<4, 16>(6, i) + 16 * b.field<1, 1>(2, i) - 16; });
}

inline void q5_1(Block b, float* y) {
  decode_uniform<32>(y, {b.half(0), b.half(2)},
                     [b](std::size_t i) { return b.field<4, 16>(8, i) + 16 * b.field<1, 1>(4, i); });
}

inline void q8_0(Block b, float* y) {
  decode_uniform<32>(y, {b.half(0)}, [b](std::size_t i) { return b.signed_byte(2 + i); });
}

inline void q8_1(Block b, float* y) {
  decode_uniform<32>(y, {b.half(0)}, [b](std::size_t i) { return b.signed_byte(4 + i); });
}

inline void q8_k(Block b, float* y) {
  decode_uniform<256>(y, {std::bit_cast<float>(b.four_bytes(0))},
                      [b](std::size_t i) { return b.signed_byte(4 + i); });
}

inline void q2_k(Block b, float* y) {
  const auto affine = [b](std::size_t group) {
    return Affine{times(b.half(80), b.field<4, 1>(group, 0)), -times(b.half(82), b.field<4, 1>(group, 1))};
  };
  decode_groups<256, 16>(y, affine, [b](std::size_t i) { return b.field<2, 32>(16, i); });
}

inline void q3_k(Block b, float* y) {
  const auto affine = [b](std::size_t group) {
    return Affine{times(b.half(108), b.field<4, 8>(96, group) + 16 * b.field<2, 4>(104, group) - 32)};
  };
  decode_groups<256, 16>(y, affine,
                         [b](std::size_t i) { return b.field<2, 32>(32, i) + 4 * b.field<1, 32>(0, i) - 4; });
}

/// Q4_K and Q5_K keep eight scales and eight minima of 6 bits in twelve bytes. The last four of each have
/// their top bits in the bytes of the first four.
inline Affine six_bit_affine(Block b, std::size_t group) {
  const auto six_bits = [&](std::size_t offset, std::size_t nibble) {
    if (group < 4) return static_cast<int>(b[offset + group] & 63);
    return b.field<4, 1>(8 + group, nibble) + 16 * b.field<2, 1>(offset + group - 4, 3);
  };
  return {times(b.half(0), six_bits(4, 0)), -times(b.half(2), six_bits(8, 1))};
}

inline void q4_k(Block b, float* y) {
  decode_groups<256, 32>(
      y, [b](std::size_t group) { return six_bit_affine(b, group); },
      [b](std::size_t i) { return b.field<4, 32>(16, i); });
}

inline void q5_k(Block b, float* y) {
  decode_groups<256, 32>(
      y, [b](std::size_t group) { return six_bit_affine(b, group); },
      [b](std::size_t i) { return b.field<4, 32>(48, i) + 16 * b.field<1, 32>(16, i); });
}

inline void q6_k(Block b, float* y) {
  decode_groups<256, 16>(
      y, [b](std::size_t group) { return Affine{times(b.half(208), b.signed_byte(192 + group))}; },
      [b](std::size_t i) { return b.field<4, 64>(0, i) + 16 * b.field<2, 32>(128, i) - 32; });
}

inline void iq4_nl(Block b, float* y) {
  decode_uniform<32>(y, {b.half(0)}, [b](std::size_t i) { return nonlinear_levels[b.field<4, 16>(2, i)]; });
}

inline void iq4_xs(Block b, float* y) {
  const auto affine = [b](std::size_t group) {
    return Affine{times(b.half(0), b.field<4, 1>(4, group) + 16 * b.field<2, 1>(2, group) - 32)};
  };
  decode_groups<256, 32>(y, affine, [b](std::size_t i) { return nonlinear_levels[b.field<4, 16>(8, i)]; });
}

/// A byte is a fraction of 256 whose digits in base 3 are the codes: five in each of 32 bytes, five in each
/// of the next 16, and four in each of the last 4.
inline void tq1_0(Block b, float* y) {
  decode_uniform<256>(y, {b.half(52)}, [b](std::size_t i) {
    constexpr unsigned powers[] = {1, 3, 9, 27, 81};
    const std::size_t offset = i < 160 ? 0 : i < 240 ? 32 : 48;
    const std::size_t span = i < 160 ? 32 : i < 240 ? 16 : 4;
    const std::size_t index = i - 5 * offset;
    return static_cast<int>(b[offset + index % span] * powers[index / span] % 256 * 3 / 256) - 1;
  });
}

inline void tq2_0(Block b, float* y) {
  decode_uniform<256>(y, {b.half(64)}, [b](std::size_t i) { return b.field<2, 32>(0, i) - 1; });
}

/// The scale is a bare exponent, of which no code is NaN.
inline void mxfp4(Block b, float* y) {
  decode_uniform<32>(y, {std::ldexp(1.0F, static_cast<int>(b[0]) - 128)},
                     [b](std::size_t i) { return doubled_fp4[b.field<4, 16>(1, i)]; });
}

/// A scale is a float8e4m3fn whose sign bit is not read. The code 127 is 0, and 255 the next number up.
inline void nvfp4(Block b, float* y) {
  const auto affine = [b](std::size_t group) {
    constexpr FloatFormat finite{4, 3, 7, Specials::none};
    return Affine{b[group] == 127 ? 0 : decode_float<finite>(b[group] & 127) / 2};
  };
  decode_groups<64, 16>(y, affine, [b](std::size_t i) { return doubled_fp4[b.field<4, 8>(4, i)]; });
}

}  // namespace tyke::detail::gguf
