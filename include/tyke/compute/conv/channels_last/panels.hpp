#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "tyke/compute/conv/channels_last/bands.hpp"
#include "tyke/compute/conv/channels_last/tile.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// How the output channels of a group are cut into panels of whole vectors, as evenly as may be.
class Panels {
 public:
  explicit Panels(std::size_t channels)
      : channels_(channels),
        count_(ceil_div(channels, panel_columns)),
        width_(round_up(ceil_div(channels, count_), lanes<float>)) {}

  std::size_t count() const { return count_; }
  std::size_t padded_channels() const { return round_up(channels_, lanes<float>); }
  IndexRange channels(std::size_t panel) const {
    return {panel * width_, std::min((panel + 1) * width_, channels_)};
  }
  std::size_t width(std::size_t panel) const { return round_up(channels(panel).size(), lanes<float>); }

 private:
  std::size_t channels_;
  std::size_t count_;
  std::size_t width_;
};

/// Weights in the order in which they are read: a panel after another, each a row of its width for each
/// word of a window. They may be stored narrower than a word.
template <class Word>
struct PanelWeights {
  const void* data = nullptr;
  std::size_t stored_bytes = sizeof(Word);
  void (*widen)(const void* source, Word* target, std::size_t count) = nullptr;

  /// The loops of integer weights that are packed in quads; else null.
  decltype(&pixel_tile_loop<Word>) quad_loops = nullptr;

  const std::byte* at(std::size_t word) const {
    return static_cast<const std::byte*>(data) + word * stored_bytes;
  }
};

/// The rows of weights that all pixels of a band use before the next are touched.
inline constexpr std::size_t chunk_rows = 256;

/// Appends runs no longer than a chunk, and joins neighbours.
inline void append_run(WordRun* runs, std::size_t& count, WordRun run) {
  if (count != 0 && runs[count - 1].last == run.first && run.last - runs[count - 1].first <= chunk_rows) {
    runs[count - 1].last = run.last;
    return;
  }
  for (; run.first < run.last; run.first += chunk_rows) {
    runs[count++] = {run.first, std::min(run.first + chunk_rows, run.last)};
  }
}

/// Memory that the next band needs, fetched a piece at a time while this one computes.
class Lookahead {
 public:
  void add(const void* tensor, std::size_t pixel_bytes, IndexRange pixels) {
    if (tensor == nullptr || pixels.size() == 0) return;
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(tensor);
    ranges_[count_++] = {start + pixels.first * pixel_bytes, start + pixels.last * pixel_bytes};
    bytes_ += pixels.size() * pixel_bytes;
  }

  /// Spreads it over so many steps of the innermost loop.
  void pace(std::size_t steps) { step_ = std::min(ceil_div(bytes_, steps), 2 * cache_line_bytes); }

  Prefetch take(std::size_t steps) {
    while (count_ > 1 && ranges_[count_ - 1].first >= ranges_[count_ - 1].last) --count_;
    IndexRange& range = ranges_[count_ - 1];
    return Prefetch{std::exchange(range.first, range.first + steps * step_), step_}.before(range.last, steps);
  }

  bool empty() const { return count_ == 0; }

 private:
  IndexRange ranges_[3]{};
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t step_ = 0;
};

/// The product of a band's windows with one panel. It ends early if the run stops.
template <class Word>
struct PanelProduct {
  const Context& context;
  std::span<const Word* const> origins;
  std::size_t shift;
  std::span<const WordRun> runs;
  const PanelWeights<Word>& weights;
  std::size_t first_weight;
  std::size_t all_weights;  ///< Of every panel.
  std::size_t width;
  Word* widened;                   ///< Room for a chunk of weights.
  Word* sums;                      ///< Room for `panel_columns` for each pixel.
  Lookahead* lookahead = nullptr;  ///< Fetched in place of the next weights.
  const Word* starts = nullptr;    ///< As in `PixelTile`.

  /// Leaves every pixel's sums in `sums`.
  void keep() const { compute(nullptr, {}); }

  /// Hands the sums over a tile at a time, while they are in cache. `where` has the first pixel and the
  /// channels.
  void send(const SumSink<Word>& sink, const SumBlock<Word>& where) const { compute(&sink, where); }

 private:
  [[gnu::noinline]] void compute(const SumSink<Word>* sink, SumBlock<Word> block) const {
    const std::size_t tall_tiles = width == lanes<Word> ? origins.size() / tall_tile_rows : 0;
    const std::size_t rest = origins.size() - tall_tiles * tall_tile_rows;
    const std::size_t other_tiles = ceil_div(rest, tile_rows);
    const std::size_t tiles = tall_tiles + other_tiles;
    const std::size_t short_tile = rest / std::max<std::size_t>(other_tiles, 1);
    const std::size_t long_tiles = tall_tiles + rest - short_tile * other_tiles;
    const auto loop_for = weights.quad_loops != nullptr ? weights.quad_loops : &pixel_tile_loop<Word>;
    // Floats are stored while the next tile computes. Codes take few stores, and gain more from longer loops.
    constexpr std::size_t sent_at_once = std::is_integral_v<Word> ? 24 : 1;
    const std::size_t first_pixel = block.pixels.first;
    const std::size_t ahead_step = ceil_div(width * weights.stored_bytes, tiles);
    const auto weights_end = reinterpret_cast<std::uintptr_t>(weights.at(all_weights));
    std::size_t weight = first_weight;
    for (std::size_t run = 0, end = 0; run < runs.size(); run = end) {
      if (run != 0 && context.stopped()) return;
      std::size_t rows = 0;
      for (; end < runs.size() && rows + runs[end].last - runs[end].first <= chunk_rows; ++end) {
        rows += runs[end].last - runs[end].first;
      }
      const void* chunk = weights.at(weight);
      weight += rows * width;
      if (weights.widen != nullptr) {
        weights.widen(chunk, widened, rows * width);
        chunk = widened;
      }
      PixelTile<Word> tile{origins.data(),
                           shift,
                           runs.subspan(run, end - run),
                           static_cast<const Word*>(chunk),
                           sums,
                           run != 0,
                           {},
                           starts};
      Prefetch next_weights{reinterpret_cast<std::uintptr_t>(weights.at(weight)), ahead_step};
      const bool sending = sink != nullptr && end == runs.size();
      for (std::size_t i = 0, pixel = first_pixel, held = 0; i < tiles; ++i) {
        const std::size_t pixels = i < tall_tiles ? tall_tile_rows : short_tile + (i < long_tiles ? 1 : 0);
        tile.ahead = lookahead != nullptr ? lookahead->take(rows) : next_weights.before(weights_end, rows);
        loop_for(pixels, width / lanes<Word>)(tile);
        tile.sums += pixels * panel_columns;
        held += pixels;
        if (sending && (held >= sent_at_once || i + 1 == tiles)) {
          sink->store({tile.sums - held * panel_columns,
                       panel_columns,
                       {pixel + pixels - held, pixel + pixels},
                       block.channels});
          if (run == 0) tile.sums = sums;
          held = 0;
        }
        tile.origins += pixels;
        next_weights.from += rows * ahead_step;
        pixel += pixels;
      }
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
