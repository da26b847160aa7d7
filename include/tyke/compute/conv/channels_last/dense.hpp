#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/conv/channels_last/panels.hpp"
#include "tyke/compute/conv/conv_shape.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The output pixels of a band. Weights that stay in cache allow short bands, whose input and output do too.
/// Larger ones are read from memory once for each band, which must then be long enough to hide that.
inline std::size_t band_pixels(bool weights_stay, std::size_t input_words, std::size_t output_words) {
  constexpr std::size_t band_words = 32768;
  return weights_stay ? std::clamp<std::size_t>(band_words / (input_words + output_words), 48, 384)
                      : std::clamp<std::size_t>(band_words / input_words, 100, 192);
}

/// The words that `pack_panel` writes.
inline std::size_t packed_words(std::size_t groups, std::size_t outputs, std::size_t rows) {
  return groups * Panels(outputs).padded_channels() * rows;
}

/// Lays out one panel, counted over all groups, of weights that have `depth` words for each of `taps`.
/// `weight(output channel, word, tap)` gives each; it is asked in nearly the order of ONNX's layout.
template <class Stored, class Weight>
void pack_panel(std::size_t index, std::size_t outputs, std::size_t depth, std::size_t taps, Weight weight,
                Stored* packed) {
  constexpr std::size_t words_at_once = 16;  // keeps both the reads and the writes in cache
  const Panels panels(outputs);
  const std::size_t group = index / panels.count();
  const IndexRange channels = panels.channels(index % panels.count());
  const std::size_t width = panels.width(index % panels.count());
  packed += (group * panels.padded_channels() + channels.first) * depth * taps;
  if (width != channels.size()) std::fill_n(packed, width * depth * taps, Stored{});
  for (std::size_t first = 0; first < depth; first += words_at_once) {
    const std::size_t last = std::min(first + words_at_once, depth);
    for (std::size_t tap = 0; tap < taps; ++tap) {
      for (std::size_t column = 0; column < channels.size(); ++column) {
        const std::size_t channel = group * outputs + channels.first + column;
        for (std::size_t word = first; word < last; ++word) {
          packed[(tap * depth + word) * width + column] = weight(channel, word, tap);
        }
      }
    }
  }
}

/// Whether the sum over a window of so many words, each a pair of codes, can pass 32 bits.
constexpr bool sums_can_wrap(std::size_t words) { return 2 * words > exact_byte_products; }

/// As `whole.send`, but adds up in `totals` slices of the window whose sums cannot wrap. `totals` has room
/// for as many as `whole.sums`.
inline void send_in_slices(const PanelProduct<std::int32_t>& whole, std::int64_t* totals,
                           const SumSink<std::int32_t>& sink, IndexRange pixels, IndexRange channels) {
  constexpr std::size_t runs_at_once = exact_byte_products / 2 / chunk_rows;
  const auto for_each_sum = [&](auto visit) {
    for (std::size_t first = 0; first < pixels.size() * panel_columns; first += panel_columns) {
      for (std::size_t at = first; at < first + whole.width; ++at) visit(totals[at], whole.sums[at]);
    }
  };
  std::fill_n(totals, pixels.size() * panel_columns, 0);
  PanelProduct<std::int32_t> slice = whole;
  for (std::size_t run = 0; run < whole.runs.size(); run += runs_at_once) {
    if (whole.context.stopped()) return;
    slice.runs = whole.runs.subspan(run, std::min(runs_at_once, whole.runs.size() - run));
    slice.keep();
    for_each_sum([](std::int64_t& total, std::int32_t sum) { total += sum; });
    for (const WordRun each : slice.runs) slice.first_weight += (each.last - each.first) * whole.width;
  }
  for_each_sum([](std::int64_t total, std::int32_t& sum) { sum = static_cast<std::int32_t>(total); });
  sink.store({whole.sums, panel_columns, pixels, channels, totals});
}

/// Any convolution with an input channel. The source has the words of one group after those of another.
template <class Word>
Status convolve_dense(Context& context, const ConvShape& conv, const PixelSource<Word>& source,
                      const PanelWeights<Word>& weights, SumSink<Word> sink) {
  const Panels panels(conv.outputs);
  const std::size_t all_panels = conv.groups * panels.count();
  const std::size_t depth = source.depth / conv.groups;
  const std::size_t taps = conv.window.taps();
  const std::size_t pixels = conv.batch * conv.window.outputs();

  // Workers share the larger operand between them, and each reads all of the smaller.
  const std::size_t workers = context.concurrency();
  const std::size_t shares = conv.outputs * taps > pixels && all_panels >= workers ? workers : 1;
  const std::size_t words_of_a_pixel =
      source.depth * ceil_div(conv.window.inputs() + 1, conv.window.outputs() + 1);
  constexpr std::size_t cached_words = 65536;
  const std::size_t all_weights = packed_words(conv.groups, conv.outputs, depth * taps);
  const bool weights_stay = all_weights <= cached_words;
  const std::size_t wished = band_pixels(weights_stay, words_of_a_pixel, conv.groups * conv.outputs);
  Bands<Word> bands(source);
  TYKE_TRY(bands.cut(context, conv.window, conv.batch, {source.depth, wished, workers / shares}));

  TYKE_ASSIGN(WordRun* const runs, context.scratch<WordRun>(taps * ceil_div(depth, chunk_rows)));
  std::size_t run_count = 0;
  for (std::size_t tap = 0; tap < taps; ++tap) {
    const std::size_t offset = bands.tap_offset(tap);
    append_run(runs, run_count, {offset, offset + depth});
  }
  const std::size_t room =
      (bands.most_pixels() + (weights.widen != nullptr ? chunk_rows : 0)) * panel_columns;
  TYKE_ASSIGN(Word* const memory, context.scratch<Word>(room * workers));
  std::int64_t* totals = nullptr;
  if (std::is_integral_v<Word> && weights.quad_loops == nullptr && sums_can_wrap(depth * taps)) {
    TYKE_ASSIGN(totals, context.scratch<std::int64_t>(room * workers));
  }

  const std::size_t cost = bands.most_pixels() * depth * taps * all_panels / shares;
  context.parallel_for_until_stopped(
      shares * bands.count(), cost, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        Word* const sums = memory + worker * room;
        for (std::size_t task = begin; task < end; ++task) {
          const auto band = bands.open(task % bands.count(), worker);
          const IndexRange share = even_part(all_panels, shares, task / bands.count());
          Lookahead lookahead;  // takes the bandwidth that cached weights leave
          if (weights_stay && shares == 1) {
            const IndexRange next{band.pixels.last, std::min(band.pixels.last + band.pixels.size(), pixels)};
            for (const void* tensor : sink.touched) lookahead.add(tensor, sink.pixel_bytes, next);
            if (conv.window.is_identity()) lookahead.add(source.in_place, source.depth * sizeof(Word), next);
            lookahead.pace(ceil_div(band.pixels.size(), tile_rows) * all_panels * depth * taps);
          }
          for (std::size_t index = share.first; index < share.last && !context.stopped(); ++index) {
            const std::size_t group = index / panels.count();
            const std::size_t panel = index % panels.count();
            const IndexRange channels = panels.channels(panel);
            const PanelProduct<Word> product{
                .context = context,
                .origins = {band.origins, band.pixels.size()},
                .shift = group * depth,
                .runs = {runs, run_count},
                .weights = weights,
                .first_weight = (group * panels.padded_channels() + channels.first) * depth * taps,
                .all_weights = all_weights,
                .width = panels.width(panel),
                .widened = sums + bands.most_pixels() * panel_columns,
                .sums = sums,
                .lookahead = lookahead.empty() ? nullptr : &lookahead,
                .starts = source.starts != nullptr
                              ? source.starts + group * panels.padded_channels() + channels.first
                              : nullptr};
            const std::size_t first = group * conv.outputs + channels.first;
            const IndexRange outputs{first, first + channels.size()};
            if constexpr (std::is_integral_v<Word>) {
              if (totals != nullptr) {
                send_in_slices(product, totals + worker * room, sink, band.pixels, outputs);
                continue;
              }
            }
            product.send(sink, {nullptr, 0, band.pixels, outputs});
          }
        }
      });
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
