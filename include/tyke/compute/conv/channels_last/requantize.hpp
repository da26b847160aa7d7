#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/conv/channels_last/bands.hpp"
#include "tyke/compute/conv/channels_last/tile.hpp"
#include "tyke/compute/math/basic.hpp"
#include "tyke/compute/simd/byte_lanes.hpp"
#include "tyke/compute/simd/narrow_lanes.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Rounds numbers, in steps of a scale, to 8-bit codes.
struct CodeRange {
  float zero = 0;
  float low = 0;  ///< The steps from `zero` at which results saturate.
  float high = 0;

  /// `zero_point` is a uint8 or int8 tensor with one element. The bounds, in steps, narrow its type's range.
  static CodeRange of(const TensorView& zero_point, float least = math::bottom<float>,
                      float most = math::top<float>) {
    const bool is_signed = zero_point.type == ElementType::int8;
    const std::uint8_t bits = *static_cast<const std::uint8_t*>(zero_point.data);
    const auto zero = static_cast<float>(is_signed ? static_cast<std::int8_t>(bits) : bits);
    const float lowest = (is_signed ? -128.0F : 0.0F) - zero;
    return {zero, math::clamp(math::at_least(lowest, least), lowest, lowest + 255),
            math::clamp(math::at_most(lowest + 255, most), lowest, lowest + 255)};
  }

  /// The last place of a sum with this is 1, so the sum rounds to even and its low bits are the integer.
  static constexpr float rounder = 0x1.8p23F;

  Batch<float> round(Batch<float> steps) const { return (clamp(steps) + rounder) - rounder; }
  Batch<std::int32_t> codes(Batch<float> steps) const {
    return xsimd::bitwise_cast<std::int32_t>((clamp(steps) + rounder) + zero) & 0xFF;
  }

 private:
  Batch<float> clamp(Batch<float> steps) const {
    return math::clamp(steps, Batch<float>(low), Batch<float>(high));
  }
};

/// Adds a quantised tensor to the rounded result of a convolution, and quantises again.
struct CodeSum {
  const std::uint8_t* other = nullptr;
  std::int32_t flip = 0;  ///< As in `ByteCodes`.
  std::int32_t other_zero = 0;
  float own_weight = 0;  ///< Each operand's scale over that of the sum.
  float other_weight = 0;
  CodeRange range{};

  Batch<std::int32_t> codes(Batch<float> own_steps, Batch<std::int32_t> other_codes) const {
    return range.codes(xsimd::fma(own_steps, Batch<float>(own_weight),
                                  xsimd::to_float((other_codes ^ flip) - other_zero) * other_weight));
  }
};

/// Stores the codes of (sum + bias) * multiplier + offset. The three have a spare vector after their
/// channels.
struct CodeWriter {
  std::uint8_t* y;
  std::size_t channels;
  const std::int32_t* bias;
  const float* multiplier;
  const float* offset;
  CodeRange range;
  CodeSum sum{};

  /// The sink lasts as long as this writer.
  SumSink<std::int32_t> sink() const { return {*this, {y, sum.other}, channels}; }

  void operator()(const SumBlock<std::int32_t>& block) const {
    const std::size_t tail = block.channels.size() % width;
    const std::size_t whole = block.channels.size() - tail;
    const bool adds = sum.other != nullptr;
    adds ? finish<true, false>(block, {0, whole}) : finish<false, false>(block, {0, whole});
    if (tail == 0) return;
    adds ? finish<true, true>(block, {whole, whole + tail})
         : finish<false, true>(block, {whole, whole + tail});
  }

 private:
  static constexpr std::size_t width = lanes<float>;

  /// Stores these of the block's channels: whole vectors, or a `ragged` part of one.
  template <bool adds, bool ragged>
  [[gnu::noinline, gnu::flatten]] void finish(const SumBlock<std::int32_t>& block, IndexRange part) const {
    // Copies, since the bytes that are stored could alias the originals.
    const CodeRange own = range;
    const CodeSum joint = sum;
    const std::size_t pixels = block.pixels.size();
    const std::size_t sums_stride = block.stride;
    const std::size_t stride = channels;
    const std::size_t start = block.pixels.first * stride + block.channels.first;
    std::uint8_t* const target = y + start;
    const std::uint8_t* const others = adds ? joint.other + start : nullptr;
    for (std::size_t first = part.first; first < part.last; first += width) {
      const std::size_t channel = block.channels.first + first;
      const auto term = Batch<std::int32_t>::load_unaligned(bias + channel);
      const auto factor = Batch<float>::load_unaligned(multiplier + channel);
      const auto shift = Batch<float>::load_unaligned(offset + channel);
      const std::int32_t* sums = block.sums + first;
      for (std::size_t pixel = 0, at = first; pixel < pixels; ++pixel, at += stride, sums += sums_stride) {
        const auto total = xsimd::to_float(add_wrapping(Batch<std::int32_t>::load_aligned(sums), term));
        const Batch<float> steps = xsimd::fma(total, factor, shift);
        const auto other = [&] {
          return ragged ? load_first_codes(others + at, part.size()) : load_codes<1>(others + at);
        };
        const Batch<std::int32_t> codes = adds ? joint.codes(own.round(steps), other()) : own.codes(steps);
        ragged ? store_first_codes(codes, target + at, part.size()) : store_codes<1>(codes, target + at);
      }
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
