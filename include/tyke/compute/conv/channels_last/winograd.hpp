#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/panels.hpp"
#include "tyke/compute/conv/channels_last/winograd_forms.hpp"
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
  Winograd(const ConvShape& conv, const PixelSource<Word>& source, const PanelWeights<Word>& weights,
           SumSink<Word> sink)
      : conv_(conv),
        weights_(weights),
        sink_(sink),
        bands_(source),
        panels_(conv.outputs),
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
    TYKE_ASSIGN(runs_, context.scratch<WordRun>(ceil_div(words_, chunk_rows)));
    append_run(runs_, run_count_, {0, words_});

    const std::size_t cost = bands_.most_pixels() * points * depth_ * panels_.count();
    context.parallel_for_until_stopped(
        shares * bands_.count(), cost, [&](std::size_t begin, std::size_t end, std::size_t worker) {
          Word* const inputs = memory + worker * room;
          for (std::size_t task = begin; task < end; ++task) {
            const auto band = bands_.open(task % bands_.count(), worker);
            const std::size_t parts = ceil_div(band.pixels.size(), at_once);
            for (std::size_t part = 0; part < parts && !context.stopped(); ++part) {
              const IndexRange some = even_part(band.pixels.size(), parts, part);
              for (std::size_t i = 0; i < some.size(); ++i)
                transform_input(band.origins[some.first + i], inputs + i * depth_);
              multiply(context, {rows + worker * at_once, some.size()}, band.pixels.first + some.first,
                       even_part(panels_.count(), shares, task / bands_.count()),
                       inputs + points * inputs_stride_);
            }
          }
        });
    return {};
  }

  void transform_input(const Word* origin, Word* target) const {
    const std::size_t down = bands_.tap_offset(side);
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

  void multiply(const Context& context, std::span<const Word* const> rows, std::size_t first_block,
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
                           .width = width,
                           .widened = nullptr,
                           .sums = sums + point * sums_stride_}
            .keep();
      }
      for (std::size_t i = 0; i < rows.size(); ++i)
        finish_block(sums + i * panel_columns, first_block + i, channels);
    }
  }

  void finish_block(const Word* sums, std::size_t index, IndexRange channels) const {
    alignas(buffer_alignment) Word pixels[block * block * panel_columns];
    const std::size_t stride = sums_stride_;
    for (std::size_t channel = 0; channel < channels.size(); channel += lanes<Word>) {
      transform_square<side, block, Form::output>(
          [&](std::size_t row, std::size_t column) {
            return Batch<Word>::load_aligned(sums + channel + (row * side + column) * stride);
          },
          [&](std::size_t row, std::size_t column, Batch<Word> value) {
            value.store_aligned(pixels + (row * block + column) * panel_columns + channel);
          });
    }
    const auto height = static_cast<std::size_t>(conv_.window[0].output);
    const auto width = static_cast<std::size_t>(conv_.window[1].output);
    const auto blocks_down = static_cast<std::size_t>(blocks_[0].output);
    const auto blocks_across = static_cast<std::size_t>(blocks_[1].output);
    const std::size_t image = index / blocks_across / blocks_down;
    const std::size_t top = index / blocks_across % blocks_down * block;
    const std::size_t left = index % blocks_across * block;
    for (std::size_t row = 0; row < std::min(block, height - top); ++row) {
      const std::size_t first = (image * height + top + row) * width + left;
      sink_.store({pixels + row * block * panel_columns,
                   panel_columns,
                   {first, first + std::min(block, width - left)},
                   channels});
    }
  }

  const ConvShape& conv_;
  const PanelWeights<Word>& weights_;
  SumSink<Word> sink_;
  Bands<Word> bands_;
  Panels panels_;
  Window blocks_;                  ///< A window whose outputs are blocks.
  std::size_t words_;              ///< In a pixel.
  std::size_t depth_;              ///< The same, padded to whole vectors.
  std::size_t inputs_stride_ = 0;  ///< From one point's transformed inputs to the next's.
  std::size_t sums_stride_ = 0;
  WordRun* runs_ = nullptr;
  std::size_t run_count_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
