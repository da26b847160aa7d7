#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tyke/compute/conv/channels_last/panels.hpp"
#include "tyke/compute/conv/channels_last/winograd_forms.hpp"
#include "tyke/compute/conv/channels_last/winograd_guard.hpp"
#include "tyke/compute/conv/conv_shape.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A 3 x 3 convolution of one group with unit strides and dilations. The output is cut into square blocks,
/// each of which has a number of points; at every point the channels meet in an ordinary matrix product.
template <class Form>
class Winograd {
 public:
  using Word = typename Form::Word;
  static constexpr std::size_t block = Form::outputs;
  static constexpr std::size_t side = block + 2;
  static constexpr std::size_t points = side * side;

  /// Integers are exact. Floats are summed directly where `WinogradGuard` does not trust the method.
  static constexpr bool guarded = std::is_same_v<Word, float>;

  /// Turns `count` weights of each tap, in whole vectors, into as many of each point.
  static void transform_weights(const Word* taps, std::size_t tap_stride, std::size_t count, Word* packed,
                                std::size_t point_stride) {
    for (std::size_t i = 0; i < count; i += lanes<Word>) {
      transform_square<3, side, Form::filter>(
          [&](std::size_t row, std::size_t column) {
            return Batch<Word>::load_aligned(taps + (row * 3 + column) * tap_stride + i);
          },
          [&](std::size_t row, std::size_t column, Batch<Word> value) {
            value.store_aligned(packed + (row * side + column) * point_stride + i);
          });
    }
  }

  static Status convolve(Context& context, const ConvShape& conv, const PixelSource<Word>& source,
                         const PanelWeights<Word>& weights, SumSink<Word> sink) {
    return Winograd(conv, source, weights, sink).run(context);
  }

 private:
  /// A block of outputs that is being computed.
  struct Block {
    const Word* origin;       ///< Of its input pixels.
    std::size_t first_pixel;  ///< Of its outputs, counted over the whole batch.
    std::size_t rows;         ///< Of its outputs that lie inside the image.
    std::size_t columns;
    bool admitted;  ///< The guard has found no fault with its input.
  };

  Winograd(const ConvShape& conv, const PixelSource<Word>& source, const PanelWeights<Word>& weights,
           SumSink<Word> sink)
      : conv_(conv),
        weights_(weights),
        sink_(sink),
        bands_(source),
        panels_(conv.outputs),
        guard_(conv.outputs, source.depth, static_cast<const float*>(weights.data)),
        blocks_(conv.window),
        words_(source.depth),
        depth_(round_up(source.depth, lanes<Word>)) {
    for (WindowAxis& axis : blocks_) {
      axis.output = static_cast<std::int64_t>(ceil_div(static_cast<std::size_t>(axis.output), block));
      axis.kernel = side;
      axis.stride = block;
    }
  }

  Status run(Context& context) {
    const std::size_t workers = context.concurrency();
    // Enough blocks to repay reading the weights, or more while their points fit in cache.
    const std::size_t wished = std::max<std::size_t>(65536 / (depth_ + panel_columns), 864) / points;
    const bool few_blocks = conv_.batch * blocks_.outputs() < conv_.outputs / 2;
    const std::size_t shares = few_blocks && panels_.count() >= workers ? workers : 1;
    TYKE_TRY(bands_.cut(context, blocks_, conv_.batch, {depth_, wished, workers / shares}));
    const std::size_t at_once = std::min(bands_.most_pixels(), 2 * wished);
    // The odd cache line keeps the points out of each other's cache sets.
    inputs_stride_ = round_up(at_once * depth_, 32) + 16;
    sums_stride_ = round_up(at_once * panel_columns, 32) + 16;
    const std::size_t room = points * (inputs_stride_ + sums_stride_);
    TYKE_ASSIGN(Word* const memory, context.scratch<Word>(room * workers));
    TYKE_ASSIGN(const Word** const rows, context.scratch<const Word*>(at_once * workers));
    for (std::size_t i = 0; i < at_once * workers; ++i)
      rows[i] = memory + i / at_once * room + i % at_once * depth_;
    TYKE_ASSIGN(Block* const all_blocks, context.scratch<Block>(at_once * workers));
    down_ = bands_.tap_offset(side);
    TYKE_ASSIGN(runs_, context.scratch<WordRun>(ceil_div(words_, chunk_rows)));
    append_run(runs_, run_count_, {0, words_});

    const std::size_t cost = bands_.most_pixels() * points * depth_ * panels_.count();
    context.parallel_for_until_stopped(
        shares * bands_.count(), cost, [&](std::size_t begin, std::size_t end, std::size_t worker) {
          Word* const inputs = memory + worker * room;
          Block* const blocks = all_blocks + worker * at_once;
          for (std::size_t task = begin; task < end; ++task) {
            const auto band = bands_.open(task % bands_.count(), worker);
            const std::size_t parts = ceil_div(band.pixels.size(), at_once);
            for (std::size_t part = 0; part < parts && !context.stopped(); ++part) {
              const IndexRange some = even_part(band.pixels.size(), parts, part);
              for (std::size_t i = 0; i < some.size(); ++i) {
                blocks[i] = place_block(band.pixels.first + some.first + i, band.origins[some.first + i]);
                transform_input(blocks[i].origin, inputs + i * depth_);
              }
              multiply(context, {rows + worker * at_once, some.size()}, blocks,
                       even_part(panels_.count(), shares, task / bands_.count()),
                       inputs + points * inputs_stride_);
            }
          }
        });
    return {};
  }

  Block place_block(std::size_t index, const Word* origin) const {
    const auto height = static_cast<std::size_t>(conv_.window[0].output);
    const auto width = static_cast<std::size_t>(conv_.window[1].output);
    const auto blocks_down = static_cast<std::size_t>(blocks_[0].output);
    const auto blocks_across = static_cast<std::size_t>(blocks_[1].output);
    const std::size_t image = index / blocks_across / blocks_down;
    const std::size_t top = index / blocks_across % blocks_down * block;
    const std::size_t left = index % blocks_across * block;
    Block placed{origin, (image * height + top) * width + left, std::min(block, height - top),
                 std::min(block, width - left), true};
    if constexpr (guarded) placed.admitted = guard_.admits(tile_of(placed));
    return placed;
  }

  InputTile tile_of(const Block& placed) const {
    return {placed.origin, down_, depth_, placed.rows, placed.columns};
  }

  void transform_input(const Word* origin, Word* target) const {
    const std::size_t down = down_;
    const std::size_t depth = depth_;
    const std::size_t stride = inputs_stride_;
    for (std::size_t channel = 0; channel < depth; channel += lanes<Word>) {
      Word* next = target + channel;
      transform_square<side, side, Form::input>(
          [&](std::size_t row, std::size_t column) {
            return Batch<Word>::load_unaligned(origin + channel + column * depth + row * down);
          },
          [&](std::size_t, std::size_t, Batch<Word> value) {
            value.store_aligned(next);
            next += stride;
          });
    }
  }

  void multiply(const Context& context, std::span<const Word* const> rows, const Block* blocks,
                IndexRange panels, Word* sums) const {
    for (std::size_t panel = panels.first; panel < panels.last; ++panel) {
      const IndexRange channels = panels_.channels(panel);
      const std::size_t width = panels_.width(panel);
      for (std::size_t point = 0; point < points; ++point) {
        PanelProduct<Word>{.context = context,
                           .origins = rows,
                           .shift = point * inputs_stride_,
                           .runs = {runs_, run_count_},
                           .weights = weights_,
                           .first_weight = (channels.first * points + point * width) * words_,
                           .all_weights = panels_.padded_channels() * points * words_,
                           .width = width,
                           .widened = nullptr,
                           .sums = sums + point * sums_stride_}
            .keep();
      }
      for (std::size_t i = 0; i < rows.size(); ++i) finish_block(sums + i * panel_columns, blocks[i], panel);
    }
  }

  void finish_block(const Word* sums, const Block& placed, std::size_t panel) const {
    alignas(buffer_alignment) Word pixels[block * block * panel_columns];
    const IndexRange channels = panels_.channels(panel);
    for (std::size_t column = 0; column < channels.size(); column += lanes<Word>) {
      [[maybe_unused]] const bool done =
          placed.admitted &&
          transform_output(sums + column, placed, channels.first + column, pixels + column);
      if constexpr (guarded) {
        if (!done) sum_block_directly<block>(tile_of(placed), guard_.filters(panel, column), pixels + column);
      }
    }
    for (std::size_t row = 0; row < placed.rows; ++row) {
      const std::size_t first = placed.first_pixel + row * static_cast<std::size_t>(conv_.window[1].output);
      sink_.store(
          {pixels + row * block * panel_columns, panel_columns, {first, first + placed.columns}, channels});
    }
  }

  /// Turns one vector of each point's sums into one of each output's, and says whether those can be trusted.
  [[gnu::always_inline]] bool transform_output(const Word* sums, [[maybe_unused]] const Block& placed,
                                               [[maybe_unused]] std::size_t channel, Word* pixels) const {
    const std::size_t stride = sums_stride_;
    [[maybe_unused]] Batch<Word> peaks[2]{Word{0}, Word{0}};  // two, to hide the latency
    transform_square<side, block, Form::output>(
        [&](std::size_t row, std::size_t column) {
          const auto value = Batch<Word>::load_aligned(sums + (row * side + column) * stride);
          if constexpr (guarded) peaks[row % 2] = raise_peak(peaks[row % 2], value);
          return value;
        },
        [&](std::size_t row, std::size_t column, Batch<Word> value) {
          value.store_aligned(pixels + (row * block + column) * panel_columns);
        });
    if constexpr (guarded) {
      const Batch<float> peak = raise_peak(peaks[0], peaks[1]);
      // With constant bounds the usual case has no branches.
      if (placed.rows == block && placed.columns == block)
        return guard_.trusts(pixels, block, block, channel, peak);
      return guard_.trusts(pixels, placed.rows, placed.columns, channel, peak);
    }
    return true;
  }

  const ConvShape& conv_;
  const PanelWeights<Word>& weights_;
  SumSink<Word> sink_;
  Bands<Word> bands_;
  Panels panels_;
  WinogradGuard<block> guard_;
  Window blocks_;                  ///< A window whose outputs are blocks.
  std::size_t words_;              ///< In a pixel.
  std::size_t depth_;              ///< The same, padded to whole vectors.
  std::size_t down_ = 0;           ///< From one row of input pixels to the next.
  std::size_t inputs_stride_ = 0;  ///< From one point's transformed inputs to the next's.
  std::size_t sums_stride_ = 0;
  WordRun* runs_ = nullptr;
  std::size_t run_count_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
