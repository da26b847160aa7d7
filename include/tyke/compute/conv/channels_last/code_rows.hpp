#pragma once

// Depthwise convolution of bytes over two axes. For each output row, the input rows under the window are
// interleaved into words, so that one instruction multiplies several taps of a column.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/conv/channels_last/filters.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The rows in a word: 4 if the weights are packed in quads, and else 2.
template <std::size_t Rows>
class CodeRows {
 public:
  /// `flip` makes the codes of `x` unsigned, and `zero` is their zero point after that.
  CodeRows(const ConvShape& conv, const std::uint8_t* x, std::uint8_t flip, std::uint8_t zero,
           const std::int32_t* weights, const std::int32_t* starts)
      : down_(conv.window[0]),
        along_(conv.window[1]),
        batch_(conv.batch),
        channels_(conv.groups),
        x_(x),
        flip_(flip),
        zero_(zero),
        weights_(weights),
        starts_(starts),
        layers_(ceil_div(static_cast<std::size_t>(down_.kernel), Rows)),
        row_bytes_(static_cast<std::size_t>(along_.input) * channels_) {}

  Status run(Context& context, SumSink<std::int32_t> sink) {
    const auto width = static_cast<std::size_t>(along_.output);
    const auto read =
        static_cast<std::size_t>(along_.position(round_up(width, at_once) - 1) + along_.reach());
    const std::size_t columns =
        static_cast<std::size_t>(along_.pad_begin) + std::max(read, static_cast<std::size_t>(along_.input));
    layer_words_ = round_up(columns * channels_ + lanes<float>, buffer_alignment);
    TYKE_ASSIGN(std::int32_t* const memory,
                context.scratch<std::int32_t>(layers_ * layer_words_ * context.concurrency()));
    TYKE_ASSIGN(std::uint8_t* const padding, context.scratch<std::uint8_t>(row_bytes_));
    std::memset(padding, zero_ ^ flip_, row_bytes_);
    const std::size_t cost = width * channels_ * layers_ * static_cast<std::size_t>(along_.kernel) / 8;
    context.parallel_for_until_stopped(batch_ * static_cast<std::size_t>(down_.output), cost,
                                       [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                         std::int32_t* const words = memory + worker * layers_ * layer_words_;
                                         for (std::size_t layer = 0; layer < layers_; ++layer)
                                           pad(words + layer * layer_words_, margin());
                                         for (std::size_t row = begin; row < end; ++row) {
                                           gather(row, padding, words);
                                           multiply(words, {row * width, (row + 1) * width}, sink);
                                         }
                                       });
    return {};
  }

 private:
  using Words = Batch<std::int32_t>;
  static constexpr std::size_t at_once = 7;  // pixels; most images are a multiple of it wide

  std::size_t margin() const { return static_cast<std::size_t>(along_.pad_begin) * channels_; }

  /// May write up to a vector more.
  void pad(std::int32_t* target, std::size_t count) const {
    const Words zeros(static_cast<std::int32_t>(zero_ * (Rows == 4 ? 0x01010101U : 0x00010001U)));
    for (std::size_t i = 0; i < count; i += lanes<float>) zeros.store_unaligned(target + i);
  }

  void gather(std::size_t row, const std::uint8_t* padding, std::int32_t* words) const {
    const auto height = static_cast<std::size_t>(down_.input);
    const auto outputs = static_cast<std::size_t>(down_.output);
    for (std::size_t tap = 0; tap < layers_ * Rows; words += layer_words_) {
      const std::uint8_t* rows[Rows];
      for (const std::uint8_t*& source : rows) {
        const auto position = static_cast<std::size_t>(down_.position(row % outputs, tap));
        const bool inside = tap++ < static_cast<std::size_t>(down_.kernel) && position < height;
        source = inside ? x_ + (row / outputs * height + position) * row_bytes_ : padding;
      }
      interleave_rows(rows, row_bytes_, flip_, words + margin());
      pad(words + margin() + row_bytes_, layer_words_ - lanes<float> - margin() - row_bytes_);
    }
  }

  [[gnu::flatten]] void multiply(const std::int32_t* words, IndexRange pixels,
                                 SumSink<std::int32_t> sink) const {
    constexpr std::size_t block = 8 * lanes<float>;
    constexpr std::size_t sent_at_once = 4 * at_once;
    alignas(buffer_alignment) std::int32_t sums[sent_at_once * block];
    const std::size_t step = static_cast<std::size_t>(along_.stride) * channels_;
    for (std::size_t pixel = pixels.first; pixel < pixels.last;
         pixel += sent_at_once, words += sent_at_once * step) {
      const std::size_t count = std::min(sent_at_once, pixels.last - pixel);
      for (std::size_t first = 0; first < channels_; first += block) {
        const std::size_t last = std::min(first + block, channels_);
        for (std::size_t channel = first; channel < last; channel += lanes<float>) {
          for (std::size_t p = 0; p < count; p += at_once)
            multiply_tile(words + p * step + channel, step, channel, sums + p * block + channel - first,
                          block);
        }
        sink.store({sums, block, {pixel, pixel + count}, {first, last}});
      }
    }
  }

  void multiply_tile(const std::int32_t* words, std::size_t step, std::size_t channel, std::int32_t* target,
                     std::size_t target_stride) const {
    Words sums[at_once];
#pragma GCC unroll 8
    for (Words& sum : sums) sum = Words::load_aligned(starts_ + channel);
    const std::int32_t* weights = weights_ + channel;
    const std::size_t gap = static_cast<std::size_t>(along_.dilation) * channels_;
    for (std::size_t layer = 0; layer < layers_; ++layer) {
      const std::int32_t* column = words + layer * layer_words_;
      for (std::int64_t tap = 0; tap < along_.kernel; ++tap, column += gap) {
        const Words weight = Words::load_aligned(weights);
        weights += round_up(channels_, lanes<float>);
#pragma GCC unroll 8
        for (std::size_t p = 0; p < at_once; ++p) {
          const Words x = Words::load_unaligned(column + p * step);
          sums[p] = Rows == 4 ? add_quad_products(sums[p], x, weight) : add_pair_products(sums[p], x, weight);
        }
      }
    }
#pragma GCC unroll 8
    for (std::size_t p = 0; p < at_once; ++p) sums[p].store_aligned(target + p * target_stride);
  }

  WindowAxis down_;
  WindowAxis along_;
  std::size_t batch_;
  std::size_t channels_;
  const std::uint8_t* x_;
  std::uint8_t flip_;
  std::uint8_t zero_;
  const std::int32_t* weights_;
  const std::int32_t* starts_;
  std::size_t layers_;  ///< The words that one column of a window takes.
  std::size_t row_bytes_;
  std::size_t layer_words_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
