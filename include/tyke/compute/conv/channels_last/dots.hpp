#pragma once

// A float convolution with too few output channels to fill a vector. Here vectors run along the window, whose
// rows are consecutive in memory, and the lanes of each sum are added up at the end.

#include <algorithm>
#include <cstddef>

#include "tyke/compute/conv/channels_last/filters.hpp"
#include "tyke/compute/math/row.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The words that one row of a window has, if it is read so.
inline std::size_t dot_run(const FilterShape& shape) { return shape.width * shape.inputs; }

/// Whether that takes fewer instructions. The taps of a row must be neighbours.
inline bool suits_dots(const FilterShape& shape) {
  constexpr std::size_t to_add_up = 8;
  const std::size_t vectors = shape.taps / shape.width * ceil_div(dot_run(shape), lanes<float>);
  return shape.groups == 1 && shape.outputs <= lanes<float> / 2 &&
         3 * shape.outputs * (vectors + to_add_up) < 2 * shape.taps * shape.inputs;
}

struct DotTile {
  const float* const* origins;
  std::span<const std::size_t> row_offsets;
  std::size_t run;
  const float* weights;  ///< For each row and vector of a window, a vector of each output.
  std::size_t outputs;
  float* sums;  ///< `lanes<float>` for each pixel.
};

inline constexpr std::size_t dot_tile_pixels = tile_vectors == 4 ? 4 : 2;

/// The sums of so many outputs, for `Pixels` pixels.
template <std::size_t Pixels, std::size_t Outputs>
[[gnu::flatten]] void multiply_dot_tile(const DotTile& tile) {
  using Floats = Batch<float>;
  constexpr std::size_t width = lanes<float>;
  Floats sums[Pixels * Outputs];
#pragma GCC unroll 16
  for (Floats& sum : sums) sum = 0.0F;
  const float* weights = tile.weights;
  const auto step = [&](auto read) {
#pragma GCC unroll 8
    for (std::size_t p = 0; p < Pixels; ++p) {
      const Floats x = read(tile.origins[p]);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < Outputs; ++i)
        sums[p * Outputs + i] =
            xsimd::fma(x, Floats::load_aligned(weights + i * width), sums[p * Outputs + i]);
    }
    weights += tile.outputs * width;
  };
  const std::size_t tail = tile.run % width;
  for (std::size_t at : tile.row_offsets) {
    for (const std::size_t end = at + tile.run - tail; at != end; at += width)
      step([at](const float* origin) { return Floats::load_unaligned(origin + at); });
    if (tail != 0) step([at, tail](const float* origin) { return load_first<Floats>(origin + at, tail, 0); });
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Pixels * Outputs; ++i)
    tile.sums[i / Outputs * width + i % Outputs] = sum_lanes(sums[i]);
}

inline Status convolve_dots(Context& context, const ConvShape& conv, const PixelSource<float>& source,
                            const PanelWeights<float>& weights, SumSink<float> sink) {
  constexpr std::size_t at_once = Bands<float>::spare_origins;
  Bands<float> bands(source);
  TYKE_TRY(bands.cut(context, conv.window, conv.batch, {source.depth, 1024, context.concurrency()}));
  const auto kernel_width = static_cast<std::size_t>(conv.window.back().kernel);
  const std::size_t rows = conv.window.taps() / kernel_width;
  TYKE_ASSIGN(std::size_t* const offsets, context.scratch<std::size_t>(rows));
  for (std::size_t row = 0; row < rows; ++row) offsets[row] = bands.tap_offset(row * kernel_width);
  const std::size_t work = conv.window.taps() * source.depth;
  const auto convolve_band = [&](const Bands<float>::Band& band) {
    alignas(buffer_alignment) float sums[at_once * lanes<float>]{};
    StopMeter meter(context);
    for (std::size_t pixel = 0; pixel < band.pixels.size() && !meter.stops(work); pixel += at_once) {
      for (std::size_t first = 0; first < conv.outputs;) {
        const std::size_t count = conv.outputs - first >= 4 ? 4 : 1;
        for (std::size_t p = 0; p < at_once; p += count == 4 ? dot_tile_pixels : at_once) {
          (count == 4 ? multiply_dot_tile<dot_tile_pixels, 4>
                      : multiply_dot_tile<at_once, 1>)({band.origins + pixel + p,
                                                        {offsets, rows},
                                                        kernel_width * source.depth,
                                                        static_cast<const float*>(weights.data) +
                                                            first * lanes<float>,
                                                        conv.outputs,
                                                        sums + p * lanes<float> + first});
        }
        first += count;
      }
      const std::size_t start = band.pixels.first + pixel;
      sink.store(
          {sums, lanes<float>, {start, std::min(start + at_once, band.pixels.last)}, {0, conv.outputs}});
    }
  };
  context.parallel_for_until_stopped(bands.count(), bands.most_pixels() * ceil_div(work, 16),
                                     [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                       for (; begin < end; ++begin) convolve_band(bands.open(begin, worker));
                                     });
  return {};
}

/// Packs each `weight(channel, input, tap)`.
inline Result<Filters<float>> dot_filters(Preparer& preparer, const FilterShape& shape,
                                          FunctionRef<float(std::size_t, std::size_t, std::size_t)> weight) {
  const std::size_t run = dot_run(shape);
  const std::size_t rows = shape.taps / shape.width;
  TYKE_ASSIGN(float* const packed,
              filter_memory<float>(preparer, rows * round_up(run, lanes<float>) * shape.outputs));
  float* next = packed;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t first = 0; first < run; first += lanes<float>) {
      for (std::size_t channel = 0; channel < shape.outputs; ++channel) {
        for (std::size_t i = first; i < first + lanes<float>; ++i)
          *next++ = i < run ? weight(channel, i % shape.inputs, row * shape.width + i / shape.inputs) : 0;
      }
    }
  }
  return Filters<float>{{packed}, &convolve_dots};
}

}  // namespace tyke::detail::inline TYKE_ISA
