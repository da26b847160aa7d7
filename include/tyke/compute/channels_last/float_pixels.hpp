#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "tyke/compute/activation.hpp"
#include "tyke/compute/channels_last/bands.hpp"
#include "tyke/compute/gemm_tile.hpp"
#include "tyke/compute/row.hpp"

namespace tyke::detail::inline TYKE_ISA {

// Both ends of a float convolution: work on its input that is done while a band is copied, and work on its
// sums that is done while they are in cache.

/// One of the tensors whose channels, side by side, make the input.
struct ChannelSegment {
  const float* data;
  std::size_t channels;
};

/// Reads max(x * scale + shift, floor) from concatenated tensors.
struct FloatReader {
  std::span<const ChannelSegment> segments;
  const float* scale = nullptr;  ///< For each channel. Null, with `shift`, to read x itself.
  const float* shift = nullptr;
  float floor = math::bottom<float>;

  /// The source lasts as long as this reader.
  PixelSource<float> source() const {
    std::size_t depth = 0;
    for (const ChannelSegment& segment : segments) depth += segment.channels;
    return {depth, segments.size() == 1 && scale == nullptr ? segments[0].data : nullptr, *this};
  }

  void operator()(std::size_t pixel, std::size_t count, float* target, std::size_t stride) const {
    const Batch<float> least(floor);
    std::size_t first = 0;
    for (const auto [data, channels] : segments) {
      const float* x = data + pixel * channels;
      const std::size_t rows = scale == nullptr && stride == channels ? 1 : count;
      for (std::size_t row = 0; row < rows; ++row, x += channels) {
        if (scale == nullptr) {
          transform_row(
              target + row * stride + first, rows == 1 ? count * channels : channels,
              [](Batch<float> value) { return value; }, x);
        } else {
          const auto adjust = [least](Batch<float> value, Batch<float> factor, Batch<float> term) {
            return math::at_least(xsimd::fma(value, factor, term), least);
          };
          transform_row(target + row * stride + first, channels, adjust, x, scale + first, shift + first);
        }
      }
      first += channels;
    }
  }
};

/// Stores activation(sum + bias + residual).
struct FloatWriter {
  float* y;
  std::size_t channels;
  const float* bias;
  const float* residual = nullptr;  ///< Of y's shape.
  Activation activation{};

  /// The sink lasts as long as this writer.
  SumSink<float> sink() const {
    return {*this, {y, residual != y ? residual : nullptr}, channels * sizeof(float)};
  }

  void operator()(const SumBlock<float>& block) const {
    const Batch<float> low(activation.low());
    const Batch<float> high(activation.high());
    const std::size_t count = block.channels.size();
    const std::size_t stride = channels;
    const std::size_t first = block.pixels.first * stride + block.channels.first;
    const float* const terms = bias + block.channels.first;
    const float* sums = block.sums;
    for (std::size_t at = first, end = first + block.pixels.size() * stride; at != end;
         at += stride, sums += block.stride) {
      if (residual == nullptr) {
        transform_row(
            y + at, count,
            [=](Batch<float> sum, Batch<float> term) { return math::clamp(sum + term, low, high); }, sums,
            terms);
      } else {
        const auto finish = [=](Batch<float> sum, Batch<float> term, Batch<float> other) {
          return math::clamp(sum + term + other, low, high);
        };
        transform_row(y + at, count, finish, sums, terms, residual + at);
      }
      if (!activation.only_clamps()) activate(activation, y + at, count);
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
