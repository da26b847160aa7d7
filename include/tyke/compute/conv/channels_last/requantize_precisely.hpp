#pragma once

// `CodeWriter` multiplies 32-bit sums by one float for each channel. Where that would give other codes than
// dequantising, adding and dividing does, this writer takes those steps one by one, in double.

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/requantize.hpp"
#include "tyke/compute/math/bit_span.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Whether a scale has so few digits, as 1, 3 or 0.25 do, that floats hold its multiples exactly.
inline bool is_round_number(float scale) {
  BitSpan span;
  span.add(scale);
  return span.places() <= 7;
}

/// Whether dividing a round number by this scale can give a tie that multiplying by its reciprocal misses.
/// The reciprocal of a power of two is exact.
inline bool can_miss_ties(float scale) {
  BitSpan span;
  span.add(scale);
  return span.places() > 1 && span.places() <= 16;
}

/// The steps from the zero point at which a range puts a quotient. NaN goes to the zero point.
inline double steps_in(const CodeRange& range, double quotient) {
  if (std::isnan(quotient)) return 0;
  return std::nearbyint(math::clamp(quotient, double{range.low}, double{range.high}));
}

inline std::uint8_t code_in(const CodeRange& range, double quotient) {
  return static_cast<std::uint8_t>(static_cast<int>(steps_in(range, quotient) + range.zero));
}

/// The scales of the operands and the result of a `CodeSum`.
struct SumScales {
  float own = 1;
  float other = 1;
  float sum = 1;

  /// Whether `CodeSum::codes` can stand for `code`.
  bool suit_floats() const {
    const auto fits = [this](float scale) { return std::isfinite(scale / sum * 512); };
    return fits(own) && fits(other) &&
           !(can_miss_ties(sum) && is_round_number(own) && is_round_number(other));
  }

  std::uint8_t code(const CodeSum& codes, double own_steps, std::uint8_t other_code) const {
    const double other_steps = (other_code ^ codes.flip) - codes.other_zero;
    return code_in(codes.range, (own_steps * own + other_steps * other) / sum);
  }
};

/// Stores the codes of ((sum + bias) * x_scale * w_scale + real_bias) / y_scale.
struct QLinearWriter {
  CodeWriter quick;
  float x_scale;
  const float* w_scale;
  std::size_t w_step;      ///< 0 if all channels have one scale.
  const float* real_bias;  ///< May be null.
  float y_scale;
  bool quick_suffices;
  SumScales sum_scales{};

  /// Adds a quantised tensor of y's shape.
  void add(const CodeSum& sum, const SumScales& scales) {
    quick.sum = sum;
    sum_scales = scales;
    quick_suffices = quick_suffices && scales.suit_floats();
  }

  /// The sink lasts as long as this writer.
  SumSink<std::int32_t> sink() const { return quick_suffices ? quick.sink() : SumSink<std::int32_t>{*this}; }

  void operator()(const SumBlock<std::int32_t>& block) const {
    for (std::size_t pixel = 0; pixel < block.pixels.size(); ++pixel) {
      for (std::size_t channel = block.channels.first; channel < block.channels.last; ++channel) {
        const std::size_t from = pixel * block.stride + channel - block.channels.first;
        const std::int64_t sum = block.unwrapped != nullptr ? block.unwrapped[from] : block.sums[from];
        const double product =
            static_cast<double>(sum + quick.bias[channel]) * x_scale * w_scale[channel * w_step];
        const double quotient = (product + (real_bias != nullptr ? real_bias[channel] : 0)) / y_scale;
        const std::size_t to = (block.pixels.first + pixel) * quick.channels + channel;
        quick.y[to] = quick.sum.other != nullptr
                          ? sum_scales.code(quick.sum, steps_in(quick.range, quotient), quick.sum.other[to])
                          : code_in(quick.range, quotient);
      }
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
