#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/float_pixels.hpp"
#include "tyke/compute/conv/conv_shape.hpp"

namespace tyke::detail::inline TYKE_ISA {

// The usual depthwise convolutions do so little with each element that copying bands would take most of their
// time. These loops read the input in place, slide along a row with the weights in registers, and store
// results.

/// One output row.
struct DepthwiseRow {
  static constexpr std::size_t largest_kernel = 7;

  const float* inputs[largest_kernel];  ///< Null for a row of padding.

  const WindowAxis* along;
  const float* weights;       ///< As `pack_depthwise` lays them out.
  const FloatWriter* writer;  ///< Its bias may be null, and its factors are not applied.
  float* y;
};

/// Each step reads `Stride` columns, adds them to the outputs that are open, and closes the oldest.
template <std::size_t Kernel, std::size_t Stride>
[[gnu::flatten]] void convolve_depthwise_row(const DepthwiseRow& row) {
  using Floats = Batch<float>;
  constexpr std::size_t open = ceil_div(Kernel, Stride);
  alignas(buffer_alignment) static constexpr float zeros[lanes<float>]{};
  const std::size_t channels = row.writer->channels;
  const Floats low(row.writer->activation.low());
  const Floats high(row.writer->activation.high());
  const auto width = static_cast<std::size_t>(row.along->input);
  const std::size_t steps = static_cast<std::size_t>(row.along->output) + open - 1;
  for (std::size_t first = 0; first < channels; first += lanes<float>) {
    const std::size_t channel = std::min(first, channels - lanes<float>);  // the last vector overlaps
    const Floats bias =
        Floats::load_unaligned(row.writer->bias != nullptr ? row.writer->bias + channel : zeros);
    Floats weights[Kernel * Kernel];
    const float* inputs[Kernel];
    std::size_t advance[Kernel];
#pragma GCC unroll 49
    for (std::size_t tap = 0; tap < Kernel * Kernel; ++tap) {
      weights[tap] = Floats::load_unaligned(row.weights + tap * round_up(channels, lanes<float>) + channel);
    }
#pragma GCC unroll 7
    for (std::size_t i = 0; i < Kernel; ++i) {
      inputs[i] = row.inputs[i] == nullptr ? zeros : row.inputs[i] + channel;
      advance[i] = row.inputs[i] == nullptr ? 0 : channels;
    }
    Floats sums[open];
#pragma GCC unroll 7
    for (Floats& sum : sums) sum = bias;
    float* y = row.y + channel;
    auto column = static_cast<std::size_t>(-row.along->pad_begin);
    for (std::size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 2
      for (std::size_t phase = 0; phase < Stride; ++phase) {
        if (column++ >= width) [[unlikely]]
          continue;
#pragma GCC unroll 7
        for (std::size_t i = 0; i < Kernel; ++i) {
          const Floats x = Floats::load_unaligned(inputs[i]);
          inputs[i] += advance[i];
#pragma GCC unroll 7
          for (std::size_t tap = phase; tap < Kernel; tap += Stride) {
            sums[tap / Stride] = xsimd::fma(x, weights[i * Kernel + tap], sums[tap / Stride]);
          }
        }
      }
      if (step >= open - 1) [[likely]] {
        math::clamp(sums[open - 1], low, high).store_unaligned(y);
        y += channels;
      }
#pragma GCC unroll 7
      for (std::size_t age = open - 1; age > 0; --age) sums[age] = sums[age - 1];
      sums[0] = bias;
    }
  }
}

/// Computes a depthwise convolution of `x` and returns true, if it is one of the usual ones.
inline bool convolve_depthwise_rows(Context& context, const ConvShape& conv, const float* x,
                                    const float* weights, const FloatWriter& writer) {
  const WindowAxis& down = conv.window[0];
  const WindowAxis& along = conv.window.back();
  if (conv.window.size() != 2 ||
      (along.kernel != 3 && along.kernel != 5 && (along.kernel != 7 || along.stride != 1)) ||
      down.kernel != along.kernel || along.stride > 2 || along.dilation != 1 ||
      writer.channels < lanes<float> || writer.residual != nullptr) {
    return false;
  }
  const auto loop = along.kernel == 7 ? convolve_depthwise_row<7, 1>
                    : along.kernel == 3
                        ? (along.stride == 1 ? convolve_depthwise_row<3, 1> : convolve_depthwise_row<3, 2>)
                        : (along.stride == 1 ? convolve_depthwise_row<5, 1> : convolve_depthwise_row<5, 2>);
  const auto height = static_cast<std::size_t>(down.input);
  const auto rows = static_cast<std::size_t>(down.output);
  const std::size_t input_row = static_cast<std::size_t>(along.input) * writer.channels;
  const std::size_t output_row = static_cast<std::size_t>(along.output) * writer.channels;
  const FloatWriter bare_sums{writer.y, writer.channels, nullptr};
  const bool rescales = writer.factors != nullptr;
  context.parallel_for(conv.batch * rows, output_row, [&](std::size_t begin, std::size_t end, std::size_t) {
    for (std::size_t index = begin; index < end; ++index) {
      DepthwiseRow row{{}, &along, weights, rescales ? &bare_sums : &writer, writer.y + index * output_row};
      for (std::size_t tap = 0; tap < static_cast<std::size_t>(down.kernel); ++tap) {
        const auto position = static_cast<std::size_t>(down.position(index % rows, tap));
        if (position < height) row.inputs[tap] = x + (index / rows * height + position) * input_row;
      }
      loop(row);
      for (float* y = row.y; rescales && y != row.y + output_row; y += writer.channels) {
        const auto rescale = [](Batch<float> sum, Batch<float> factor, Batch<float> term) {
          return xsimd::fma(sum, factor, term);
        };
        transform_row(y, writer.channels, rescale, y, writer.factors, writer.bias);
      }
      if (rescales || !writer.activation.only_clamps()) activate(writer.activation, row.y, output_row);
    }
  });
  return true;
}

}  // namespace tyke::detail::inline TYKE_ISA
