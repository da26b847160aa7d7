#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "tyke/compute/conv/channels_last/bands.hpp"
#include "tyke/compute/gemm/tile.hpp"
#include "tyke/compute/math/activation.hpp"
#include "tyke/compute/math/row.hpp"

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

/// Stores activation(sum * factor + bias + residual).
struct FloatWriter {
  float* y;
  std::size_t channels;
  const float* bias;
  const float* residual = nullptr;  ///< Of y's shape.
  Activation activation{};
  const float* factors = nullptr;  ///< For each channel, or null for 1.
  bool integer_sums = false;       ///< The sums are the bits of int32.

  /// The sink lasts as long as this writer.
  SumSink<float> sink() const {
    return {*this, {y, residual != y ? residual : nullptr}, channels * sizeof(float)};
  }

  void operator()(const SumBlock<float>& block) const {
    if (!activation.only_clamps()) return finish_curved(block);
    const Batch<float> low(activation.low());
    const Batch<float> high(activation.high());
    const auto clamp = [=](Batch<float> value, float* target) {
      math::clamp(value, low, high).store_unaligned(target);
    };
    const std::size_t tail = block.channels.size() % width;
    const std::size_t whole = block.channels.size() - tail;
    for (std::size_t column = 0; column < whole; column += width) add_terms<false>(block, column, clamp);
    if (tail == 0) return;
    add_terms<true>(block, whole, [=](Batch<float> value, float* target) {
      store_first(math::clamp(value, low, high), target, tail);
    });
  }

 private:
  static constexpr std::size_t width = lanes<float>;

  /// Calls `use(value, its place in y)` for one vector of each pixel, which may be `ragged`.
  template <bool ragged, class Use>
  [[gnu::always_inline]] void add_terms(const SumBlock<float>& block, std::size_t column, Use use) const {
    const std::size_t count = block.channels.size() - column;
    const auto read = [count](const float* source) {
      return ragged && count < width ? load_first<Batch<float>>(source, count, 0)
                                     : Batch<float>::load_unaligned(source);
    };
    const std::size_t stride = channels;
    const std::size_t sums_stride = block.stride;
    const std::size_t first = block.pixels.first * stride + block.channels.first + column;
    const Batch<float> term = read(bias + block.channels.first + column);
    const Batch<float> factor =
        factors != nullptr ? read(factors + block.channels.first + column) : Batch<float>(1);
    const float* sums = block.sums + column;
    const float* const other = residual;
    float* const target = y;
    const bool converts = integer_sums;
    for (std::size_t at = first, end = first + block.pixels.size() * stride; at != end;
         at += stride, sums += sums_stride) {
      Batch<float> value = Batch<float>::load_aligned(sums);
      if (converts) value = xsimd::to_float(xsimd::bitwise_cast<std::int32_t>(value));
      value = xsimd::fma(value, factor, term);
      use(other != nullptr ? value + read(other + at) : value, target + at);
    }
  }

  [[gnu::noinline, gnu::flatten]] void finish_curved(const SumBlock<float>& block) const {
    with_formula<Batch<float>>(activation, [&](auto formula) {
      for (std::size_t column = 0; column < block.channels.size(); column += width) {
        const std::size_t count = block.channels.size() - column;
        add_terms<true>(block, column, [=](Batch<float> value, float* target) {
          value = formula(value);
          count < width ? store_first(value, target, count) : value.store_unaligned(target);
        });
      }
    });
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
