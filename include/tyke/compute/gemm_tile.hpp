#pragma once

// The innermost loops of a float matrix product. B is read in panels of `panel_columns` columns.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/simd.hpp"
#include "tyke/core/shape.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline constexpr std::size_t cache_line_bytes = 64;

/// A tile of sums fills three quarters of the vector registers, of which AVX-512 and NEON have 32.
inline constexpr std::size_t tile_rows = 6;
inline constexpr std::size_t tile_vectors =
    lanes<float> >= 16 || std::is_base_of_v<xsimd::neon64, Arch> ? 4 : 2;
inline constexpr std::size_t panel_columns = tile_vectors * lanes<float>;
inline constexpr std::size_t tile_size = tile_rows * panel_columns;

/// Memory that a later tile needs, fetched while this one computes.
struct Prefetch {
  std::uintptr_t from = 0;  ///< An address, or 0 for none.
  std::size_t step = 0;     ///< The bytes to cover for each row of B; at most two cache lines.
};

/// Up to `tile_rows` rows of A times one panel of B. A row of A is `taps` runs of `run` consecutive floats.
struct TileProduct {
  const float* const* a;  ///< Run `tap` of `row` starts at `a[row * taps + tap]`.
  std::size_t rows;
  std::size_t taps;
  std::size_t run;
  const float* b;  ///< `taps * run` rows, each readable up to a whole number of vectors.
  std::size_t b_stride;
  std::size_t columns;
  float* sums;      ///< Written in whole vectors, and in pairs of rows.
  bool accumulate;  ///< Add to `sums` in place of setting them.
  Prefetch prefetch{};
  std::size_t sums_stride = panel_columns;
};

/// Asks for a cache line. The address need not be valid.
inline void prefetch_line(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
}

template <std::size_t Rows, std::size_t Vectors>
[[gnu::flatten]] void multiply_fixed_tile(const TileProduct& tile) {
  Batch<float> sums[Rows * Vectors];
#pragma GCC unroll 24
  for (Batch<float>& sum : sums) sum = 0.0F;

  const float* b = tile.b;
  std::uintptr_t ahead = tile.prefetch.from != 0 ? tile.prefetch.from : reinterpret_cast<std::uintptr_t>(b);
  for (std::size_t tap = 0; tap < tile.taps; ++tap) {
    const float* a[Rows];
#pragma GCC unroll 6
    for (std::size_t row = 0; row < Rows; ++row)
      a[row] = tile.a[std::min(row, tile.rows - 1) * tile.taps + tap];
    for (std::size_t k = 0; k < tile.run; ++k, b += tile.b_stride, ahead += tile.prefetch.step) {
      prefetch_line(ahead);
      if constexpr (Vectors * sizeof(Batch<float>) > 2 * cache_line_bytes)
        prefetch_line(ahead + cache_line_bytes);
      Batch<float> weights[Vectors];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v)
        weights[v] = Batch<float>::load_unaligned(b + v * lanes<float>);
#pragma GCC unroll 6
      for (std::size_t row = 0; row < Rows; ++row) {
        const Batch<float> value(a[row][k]);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) {
          sums[row * Vectors + v] = xsimd::fma(value, weights[v], sums[row * Vectors + v]);
        }
      }
    }
  }

  float* const target = tile.sums;
  const auto at = [target, stride = tile.sums_stride](std::size_t i) {
    return target + i / Vectors * stride + i % Vectors * lanes<float>;
  };
  if (tile.accumulate) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i] += Batch<float>::load_unaligned(at(i));
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i].store_unaligned(at(i));
}

template <std::size_t Vectors>
inline constexpr std::array tile_kernels{&multiply_fixed_tile<2, Vectors>, &multiply_fixed_tile<4, Vectors>,
                                         &multiply_fixed_tile<6, Vectors>};

/// Each sum adds its terms in order, so its bits do not depend on the tile's size.
inline void multiply_tile(const TileProduct& tile) {
  static constexpr std::array kernels{tile_kernels<1>, tile_kernels<2>,
                                      tile_kernels<std::min<std::size_t>(3, tile_vectors)>,
                                      tile_kernels<tile_vectors>};
  kernels[(tile.columns - 1) / lanes<float>][(tile.rows - 1) / 2](tile);
}

}  // namespace tyke::detail::inline TYKE_ISA
