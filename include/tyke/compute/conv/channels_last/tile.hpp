#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "tyke/compute/gemm/tile.hpp"
#include "tyke/compute/simd/byte_lanes.hpp"
#include "tyke/compute/simd/integer_products.hpp"

namespace tyke::detail::inline TYKE_ISA {

// The innermost loop of convolution over channels-last tensors. It broadcasts input words against vectors
// of output channels, so it reads pixels where they lie. A word is a float, or an int32 that holds a pair of
// int16 or a quad of bytes.

/// sum + a * b; for int32, the sum of the products of both halves, wrapping.
inline Batch<float> multiply_add(Batch<float> a, Batch<float> b, Batch<float> sum) {
  return xsimd::fma(a, b, sum);
}
inline Batch<std::int32_t> multiply_add(Batch<std::int32_t> a, Batch<std::int32_t> b,
                                        Batch<std::int32_t> sum) {
  return add_pair_products(sum, a, b);
}

/// Consecutive words of a pixel's window, counted from its origin.
struct WordRun {
  std::size_t first;
  std::size_t last;
};

template <class Word>
struct PixelTile {
  const Word* const* origins;
  std::size_t shift;  ///< Added to every run.
  std::span<const WordRun> runs;
  const Word* weights;  ///< A row of vectors for each word of the runs.
  Word* sums;
  bool resume;  ///< Add to `sums`, rather than to `starts`.
  Prefetch ahead;
  const Word* starts = nullptr;  ///< A row with which each pixel's sums begin, or null for zeros.
};

template <class Word, std::size_t Pixels, std::size_t Vectors, bool Quads>
void multiply_pixel_tile(const PixelTile<Word>& tile) {
  constexpr std::size_t width = lanes<Word>;
  Batch<Word> sums[Pixels][Vectors];
  const Word* origins[Pixels];
  Word* const target = tile.sums;
  alignas(buffer_alignment) static constexpr Word zeros[panel_columns]{};
  const Word* const first = tile.resume ? target : tile.starts != nullptr ? tile.starts : zeros;
  const std::size_t first_stride = tile.resume ? panel_columns : 0;
#pragma GCC unroll 12
  for (std::size_t p = 0; p < Pixels; ++p) {
    origins[p] = tile.origins[p] + tile.shift;
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v)
      sums[p][v] = Batch<Word>::load_aligned(first + p * first_stride + v * width);
  }
  const Word* weights = tile.weights;
  std::uintptr_t ahead = tile.ahead.from;
  for (const WordRun run : tile.runs) {
    for (std::size_t k = run.first; k != run.last;
         ++k, weights += Vectors * width, ahead += tile.ahead.step) {
      if constexpr (Pixels <= tile_rows) prefetch_line(ahead);
      Batch<Word> row[Vectors];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) row[v] = Batch<Word>::load_aligned(weights + v * width);
#pragma GCC unroll 12
      for (std::size_t p = 0; p < Pixels; ++p) {
        const Batch<Word> input(origins[p][k]);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) {
          if constexpr (Quads) {
            sums[p][v] = add_quad_products(sums[p][v], input, row[v]);
          } else {
            sums[p][v] = multiply_add(input, row[v], sums[p][v]);
          }
        }
      }
    }
  }
#pragma GCC unroll 12
  for (std::size_t p = 0; p < Pixels; ++p) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v)
      sums[p][v].store_aligned(target + p * panel_columns + v * width);
  }
}

/// A tile of one vector needs so many pixels to hide the latency of adding. With more, their addresses would
/// not fit the registers of x86.
inline constexpr std::size_t tall_tile_rows = 10;

/// The loop for a tile of 1 to `tile_rows` by 1 to `tile_vectors`, or of `tall_tile_rows` by 1.
template <class Word, bool Quads = false>
auto pixel_tile_loop(std::size_t pixels, std::size_t vectors) {
  static constexpr auto loops = []<std::size_t... I>(std::index_sequence<I...>) {
    return std::array{&multiply_pixel_tile<Word, I % tile_rows + 1, I / tile_rows + 1, Quads>...};
  }(std::make_index_sequence<tile_rows * tile_vectors>{});
  return pixels == tall_tile_rows ? &multiply_pixel_tile<Word, tall_tile_rows, 1, Quads>
                                  : loops[(vectors - 1) * tile_rows + pixels - 1];
}

}  // namespace tyke::detail::inline TYKE_ISA
