#pragma once

// The innermost loops of a float matrix product. B is read in panels of `panel_columns` columns.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/compute/math/basic.hpp"
#include "tyke/core/shape.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline constexpr std::size_t cache_line_bytes = 64;

/// A tile of sums fills three quarters of the vector registers.
inline constexpr std::size_t tile_rows = 6;
inline constexpr std::size_t tile_vectors = vector_registers / 8;
inline constexpr std::size_t panel_columns = tile_vectors * lanes<float>;
inline constexpr std::size_t tile_size = tile_rows * panel_columns;

/// Memory that a later tile needs, fetched while this one computes.
struct Prefetch {
  std::uintptr_t from = 0;  ///< An address, or 0 for none.
  std::size_t step = 0;     ///< The bytes to cover for each row of B; at most two cache lines.

  /// The same, cut short so that `steps` steps stay before `end`, the end of memory that is in use.
  Prefetch before(std::uintptr_t end, std::size_t steps) const {
    if (from + steps * step < end) return *this;
    return from < end ? Prefetch{from, (end - 1 - from) / steps} : Prefetch{end - 1, 0};
  }
};

/// The usual epilogue, y = clamp(sum + bias + residual), which a tile of all its rows applies in registers.
struct PlainEpilogue {
  float* y = nullptr;  ///< Null to store the sums.
  std::size_t y_stride = 0;
  const float* bias = nullptr;  ///< One for each column, or null.
  const float* residual = nullptr;
  std::size_t residual_stride = 0;
  float low = 0;
  float high = 0;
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
  PlainEpilogue epilogue{};
};

/// A panel as it is stored, for the first tile that uses it.
struct StoredPanel {
  const void* data;
  std::size_t stride;
  float* copy;  ///< Null, or where to leave its floats for the later tiles, in rows of `panel_columns`.
};

enum class Cache : std::uint8_t { second = 2, first = 3 };

/// Asks for a cache line. The address need not be valid, but each request for a page that is not mapped walks
/// the page tables, which takes as long as a hundred multiply-adds. So inner loops keep theirs `before` an
/// end.
template <Cache level = Cache::second>
[[gnu::always_inline]] inline void prefetch_line(std::uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, static_cast<int>(level));
}

/// Calls `visit(sum, element)` for each vector of a tile and its place in a matrix.
template <std::size_t Rows, std::size_t Vectors, class Float, class Visit>
[[gnu::always_inline]] inline void for_each_sum(Batch<float>* sums, Float* matrix, std::size_t stride,
                                                Visit visit) {
#pragma GCC unroll 6
  for (std::size_t row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) visit(sums[row * Vectors + v], matrix + v * lanes<float>);
    if (row + 1 < Rows) matrix += stride;
  }
}

template <std::size_t Rows, std::size_t Vectors, bool Finishes>
[[gnu::always_inline]] inline void store_tile(const TileProduct& tile, Batch<float>* sums) {
  const PlainEpilogue& epilogue = tile.epilogue;
  const bool finish = Finishes && epilogue.y != nullptr;
  const std::pair<const float*, std::size_t> addends[]{
      {tile.accumulate ? tile.sums : nullptr, tile.sums_stride},
      {epilogue.bias, 0},
      {epilogue.residual, epilogue.residual_stride}};
#pragma GCC unroll 1
  for (const auto& [addend, stride] : std::span(addends, finish ? 3 : 1)) {
    if (addend == nullptr) continue;
    for_each_sum<Rows, Vectors>(sums, addend, stride, [](Batch<float>& sum, const float* at) {
      sum += Batch<float>::load_unaligned(at);
    });
  }
  if (finish && (epilogue.low != math::bottom<float> || epilogue.high != math::top<float>)) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i)
      sums[i] = math::clamp<Batch<float>>(sums[i], epilogue.low, epilogue.high);
  }
  for_each_sum<Rows, Vectors>(sums, finish ? epilogue.y : tile.sums,
                              finish ? epilogue.y_stride : tile.sums_stride,
                              [](const Batch<float>& sum, float* at) { sum.store_unaligned(at); });
}

/// The loop of every tile, on weights of type T.
template <std::size_t Rows, std::size_t Vectors, bool Finishes, class T>
[[gnu::always_inline]] inline void multiply_panel_rows(const TileProduct& tile, const T* b,
                                                       std::size_t b_stride, float* copy) {
  Batch<float> sums[Rows * Vectors];
#pragma GCC unroll 24
  for (Batch<float>& sum : sums) sum = 0.0F;

  // A panel of wide vectors outgrows the first cache, and is read faster than the hardware prefetches.
  constexpr bool streams = sizeof(Batch<float>) >= cache_line_bytes;
  const std::size_t soon = 8 * b_stride * sizeof(T);
  const std::size_t later_step = tile.prefetch.step;
  std::uintptr_t later = tile.prefetch.from != 0 ? tile.prefetch.from : reinterpret_cast<std::uintptr_t>(b);
  for (std::size_t tap = 0; tap < tile.taps; ++tap) {
    const float* a[Rows];
#pragma GCC unroll 6
    for (std::size_t row = 0; row < Rows; ++row) {
      a[row] = tile.a[std::min(row, tile.rows - 1) * tile.taps + tap];
    }
    for (std::size_t k = 0, run = tile.run; k < run; ++k, b += b_stride, later += later_step) {
      prefetch_line(later);
      Batch<float> weights[Vectors];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        const T* const source = b + v * lanes<float>;
        if (streams && v * lanes<float> * sizeof(T) % cache_line_bytes == 0) {
          prefetch_line<Cache::first>(reinterpret_cast<std::uintptr_t>(source) + soon);
        }
        weights[v] = load_widened(source);
      }
      if (copy != nullptr) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) weights[v].store_unaligned(copy + v * lanes<float>);
        copy += panel_columns;
      }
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

  store_tile<Rows, Vectors, Finishes>(tile, sums);
}

template <std::size_t Rows, std::size_t Vectors, bool Finishes = Rows == tile_rows>
[[gnu::flatten]] void multiply_fixed_tile(const TileProduct& tile) {
  multiply_panel_rows<Rows, Vectors, Finishes>(tile, tile.b, tile.b_stride, nullptr);
}

/// `multiply_tile` on a whole tile whose B is `panel`. Widening and copying it hide behind the arithmetic.
template <class T>
[[gnu::flatten]] void multiply_first_tile(const TileProduct& tile, const StoredPanel& panel) {
  multiply_panel_rows<tile_rows, tile_vectors, true>(tile, static_cast<const T*>(panel.data), panel.stride,
                                                     panel.copy);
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
