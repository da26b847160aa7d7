#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/compute/conv/channels_last/panels.hpp"
#include "tyke/compute/conv/conv_shape.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Folds each window channel by channel. `step(total, input, index)` takes in one vector of one tap, where
/// `index` is its place in a table of taps by channels padded to whole vectors.
template <class Word, class Step>
Status fold_channels(Context& context, const Window& window, std::size_t batch,
                     const PixelSource<Word>& source, Step step, SumSink<Word> sink) {
  constexpr std::size_t band_words = 32768;
  constexpr std::size_t at_once = Bands<Word>::spare_origins;
  const std::size_t depth = round_up(source.depth, lanes<Word>);
  const std::size_t taps = window.taps();
  Bands<Word> bands(source);
  const std::size_t wished = std::max(band_words / depth, 4 * at_once);
  TYKE_TRY(bands.cut(context, window, batch, {depth, wished, context.concurrency()}));
  TYKE_ASSIGN(std::size_t* const offsets, context.scratch<std::size_t>(taps));
  for (std::size_t tap = 0; tap < taps; ++tap) offsets[tap] = bands.tap_offset(tap);

  const auto fold_band = [&](const typename Bands<Word>::Band& band) {
    constexpr std::size_t block = 16 * lanes<Word>;
    alignas(buffer_alignment) Word sums[at_once * block];
    StopMeter meter(context);
    for (std::size_t pixel = 0; pixel < band.pixels.size() && !meter.stops(taps * depth); pixel += at_once) {
      const Word* origins[at_once];
      std::copy_n(band.origins + pixel, at_once, origins);
      for (std::size_t first = 0; first < depth; first += block) {
        const std::size_t last = std::min(first + block, source.depth);
        for (std::size_t channel = first; channel < last; channel += lanes<Word>) {
          Batch<Word> totals[at_once];
#pragma GCC unroll 8
          for (auto& total : totals) total = source.padding;
          for (std::size_t tap = 0; tap < taps; ++tap) {
            const std::size_t offset = offsets[tap] + channel;
#pragma GCC unroll 8
            for (std::size_t p = 0; p < at_once; ++p) {
              totals[p] =
                  step(totals[p], Batch<Word>::load_unaligned(origins[p] + offset), tap * depth + channel);
            }
          }
#pragma GCC unroll 8
          for (std::size_t p = 0; p < at_once; ++p)
            totals[p].store_aligned(sums + p * block + channel - first);
        }
        const std::size_t start = band.pixels.first + pixel;
        sink.store({sums, block, {start, std::min(start + at_once, band.pixels.last)}, {first, last}});
      }
    }
  };
  context.parallel_for_until_stopped(bands.count(), bands.most_pixels() * depth * ceil_div(taps, 16),
                                     [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                       for (std::size_t index = begin; index < end; ++index)
                                         fold_band(bands.open(index, worker));
                                     });
  return {};
}

/// The words that `pack_depthwise` writes.
inline std::size_t depthwise_words(std::size_t channels, std::size_t taps) {
  return round_up(channels, lanes<float>) * taps;
}

/// Lays out each `weight(channel, tap)` for `convolve_depthwise`.
template <class Word, class Weight>
void pack_depthwise(std::size_t channels, std::size_t taps, Weight weight, Word* packed) {
  for (std::size_t tap = 0; tap < taps; ++tap) {
    for (std::size_t channel = 0; channel < round_up(channels, lanes<Word>); ++channel) {
      *packed++ = channel < channels ? weight(channel, tap) : 0;
    }
  }
}

/// A convolution whose groups have one channel each. A word of the source is one channel.
template <class Word>
Status convolve_depthwise(Context& context, const ConvShape& conv, const PixelSource<Word>& source,
                          const PanelWeights<Word>& packed, SumSink<Word> sink) {
  const auto step = [weights = static_cast<const Word*>(packed.data)](Batch<Word> total, Batch<Word> input,
                                                                      std::size_t index) {
    return multiply_add(input, Batch<Word>::load_aligned(weights + index), total);
  };
  return fold_channels(context, conv.window, conv.batch, source, step, sink);
}

}  // namespace tyke::detail::inline TYKE_ISA
