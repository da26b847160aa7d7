#pragma once

// Convolution of codes as they are stored, four to a word. Padding is the zero point, and each sum starts at
// minus the zero point times the sum of its weights.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/conv/channels_last/filters.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Reads channels-last codes as unsigned bytes. Each group is padded to whole words, with any bytes.
struct QuadReader {
  const std::uint8_t* x;
  std::size_t size;
  std::uint8_t flip;  ///< Makes a code unsigned.
  FilterShape shape;

  /// The source lasts as long as this reader. `zero` is unsigned.
  PixelSource<std::int32_t> source(std::uint8_t zero, const std::int32_t* starts) const {
    const bool in_place = flip == 0 && shape.inputs % 4 == 0 && reinterpret_cast<std::uintptr_t>(x) % 4 == 0;
    return {shape.groups * ceil_div(shape.inputs, 4),
            in_place ? reinterpret_cast<const std::int32_t*>(x) : nullptr, *this,
            static_cast<std::int32_t>(zero * 0x01010101U), starts};
  }

  /// May overwrite the vector that follows.
  void operator()(std::size_t pixel, std::size_t count, std::int32_t* target, std::size_t /*stride*/) const {
    const bool whole = shape.inputs % 4 == 0;
    const std::size_t runs = whole ? 1 : count * shape.groups;
    const std::size_t run = whole ? count * shape.groups * shape.inputs : shape.inputs;
    const std::uint8_t* from = x + pixel * shape.groups * shape.inputs;
    if (run < 4) return copy<std::uint32_t>(from, runs, run, target);
    copy<Batch<std::uint32_t>>(from, runs, run, target);
  }

 private:
  template <class Piece>
  void copy(const std::uint8_t* from, std::size_t runs, std::size_t run, std::int32_t* target) const {
    const Piece flips(flip * 0x01010101U);
    const std::uint8_t* const end = x + size;
    for (; runs != 0; --runs, from += run, target += ceil_div(run, 4)) {
      for (std::size_t i = 0; i < run; i += sizeof(Piece)) {
        const auto left = static_cast<std::size_t>(end - from) - i;
        const Piece piece =
            (left >= sizeof(Piece) ? load_register<Piece>(from + i) : last_piece<Piece>(from + i, left)) ^
            flips;
        std::memcpy(target + i / 4, &piece, sizeof piece);
      }
    }
  }

  template <class Piece>
  [[gnu::noinline]] static Piece last_piece(const std::uint8_t* from, std::size_t count) {
    std::uint8_t bytes[sizeof(Piece)]{};
    std::memcpy(bytes, from, count);
    return load_register<Piece>(bytes);
  }
};

/// Whether a quad's products with any unsigned bytes are exact on this CPU.
constexpr bool is_safe_quad(std::int32_t quad) {
  const auto fits = [quad](int shift) {
    const int first = static_cast<std::int8_t>(quad >> shift);
    const int second = static_cast<std::int8_t>(quad >> (shift + 8));
    return first + second >= -128 && first + second <= 128;
  };
  return !quad_products_saturate || (fits(0) && fits(16));
}

/// The word of `Terms` weights, 2 or 4, of which `weight(i)` gives each.
template <std::size_t Terms, class Weight>
std::int32_t word_of(Weight weight) {
  constexpr std::size_t bits = 32 / Terms;
  std::uint32_t word = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < Terms; ++i)
    word |= (static_cast<std::uint32_t>(weight(i)) & ((1U << bits) - 1)) << (i * bits);
  return static_cast<std::int32_t>(word);
}

/// Adds up packed quads, or pairs, into `Filters::weight_sums`. `rows` rows of `width` words are read.
template <std::size_t Terms>
void sum_weight_rows(const std::int32_t* words, std::size_t rows, std::size_t width, std::int32_t* sums) {
  using Words = Batch<std::int32_t>;
  for (std::size_t column = 0; column < width; column += lanes<float>) {
    Words sum(0);
    for (std::size_t row = 0; row < rows; ++row) {
      const Words weights = Words::load_aligned(words + row * width + column);
      sum = Terms == 4 ? add_quad_products(sum, 0x01010101, weights)
                       : add_pair_products(sum, 0x00010001, weights);
    }
    sum.store_aligned(sums + column);
  }
}

/// Packs each `quad(channel, word, tap)` of a dense convolution.
template <class Phase, class Quad>
Result<Filters<std::int32_t>> quad_filters(Phase& phase, const FilterShape& shape, Quad quad) {
  const std::size_t depth = ceil_div(shape.inputs, 4);
  TYKE_ASSIGN(Filters<std::int32_t> filters, dense_filters<std::int32_t>(phase, shape, depth, quad, nullptr));
  const Panels panels(shape.outputs);
  TYKE_ASSIGN(std::int32_t* const sums,
              filter_memory<std::int32_t>(phase, shape.groups * panels.padded_channels()));
  for (std::size_t index = 0; index < shape.groups * panels.count(); ++index) {
    const std::size_t panel = index % panels.count();
    const std::size_t first =
        index / panels.count() * panels.padded_channels() + panels.channels(panel).first;
    sum_weight_rows<4>(static_cast<const std::int32_t*>(filters.weights.data) + first * depth * shape.taps,
                       depth * shape.taps, panels.width(panel), sums + first);
  }
  filters.weight_sums = sums;
  filters.weights.quad_loops = &pixel_tile_loop<std::int32_t, true>;
  return filters;
}

/// Packs each `weight(channel, tap)` of a planar depthwise convolution, for `CodeRows<Terms>`.
template <std::size_t Terms, class Phase, class Weight>
Result<Filters<std::int32_t>> row_filters(Phase& phase, const FilterShape& shape, Weight weight) {
  const std::size_t height = shape.taps / shape.width;
  const std::size_t words = ceil_div(height, Terms) * shape.width;
  TYKE_ASSIGN(std::int32_t* const packed,
              filter_memory<std::int32_t>(phase, depthwise_words(shape.groups, words + 1)));
  const auto column = [&](std::size_t channel, std::size_t word) {
    return word_of<Terms>([&](std::size_t i) {
      const std::size_t row = word / shape.width * Terms + i;
      return row < height ? weight(channel, row * shape.width + word % shape.width) : 0;
    });
  };
  pack_depthwise(shape.groups, words, column, packed);
  std::int32_t* const sums = packed + depthwise_words(shape.groups, words);
  sum_weight_rows<Terms>(packed, words, depthwise_words(shape.groups, 1), sums);
  return Filters<std::int32_t>{.weights = {packed, sizeof(std::int32_t) / Terms}, .weight_sums = sums};
}

}  // namespace tyke::detail::inline TYKE_ISA
