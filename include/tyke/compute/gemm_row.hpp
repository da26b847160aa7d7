#pragma once

// Products of one row with a matrix. Memory limits their speed, so narrow weights are widened in registers.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "tyke/compute/gemm_tile.hpp"
#include "tyke/compute/widen.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// One row takes this many panels at once, so that eight independent sums hide the latency of adding.
inline constexpr std::size_t row_panels = 8 / tile_vectors;

/// One row of A times up to `row_panels` whole panels of B. Strides count elements.
struct RowProduct {
  const float* a;
  std::size_t depth;
  const void* b;
  std::size_t b_stride;
  std::size_t panel_stride;
  std::size_t panels;
  float* sums;  ///< `tile_size` floats for each panel, of which the first row is used.
  bool accumulate;
};

/// Gives the bits of `multiply_tile`.
template <class T>
[[gnu::flatten]] void multiply_row(const RowProduct& product) {
  constexpr std::size_t bytes_ahead = 2048;
  Batch<float> sums[row_panels * tile_vectors];
#pragma GCC unroll 8
  for (Batch<float>& sum : sums) sum = 0.0F;
  const T* b[row_panels];
#pragma GCC unroll 4
  for (std::size_t panel = 0; panel < row_panels; ++panel) {
    b[panel] = static_cast<const T*>(product.b) + std::min(panel, product.panels - 1) * product.panel_stride;
  }

  const std::size_t ahead = bytes_ahead / panel_columns * product.b_stride;
  for (std::size_t k = 0, at = 0; k < product.depth; ++k, at += product.b_stride) {
    const Batch<float> value(product.a[k]);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < row_panels * tile_vectors; ++i) {
      const std::size_t column = i % tile_vectors * lanes<float>;
      const T* const weights = b[i / tile_vectors] + at + column;
      if (column * sizeof(T) % cache_line_bytes == 0)
        prefetch_line(reinterpret_cast<std::uintptr_t>(weights) + ahead);
      sums[i] = xsimd::fma(value, load_widened(weights), sums[i]);
    }
  }

#pragma GCC unroll 8
  for (std::size_t i = 0; i < row_panels * tile_vectors; ++i) {
    if (i / tile_vectors >= product.panels) break;
    float* const target = product.sums + i / tile_vectors * tile_size + i % tile_vectors * lanes<float>;
    (product.accumulate ? sums[i] + Batch<float>::load_unaligned(target) : sums[i]).store_unaligned(target);
  }
}

/// One row of A times columns of B whose elements are consecutive.
struct DotProducts {
  const float* a;
  std::size_t depth;
  const void* b;
  std::size_t column_stride;
  std::size_t columns;
  float* sums;  ///< One for each column.
  bool accumulate;
};

template <class T>
void multiply_dots(const DotProducts& product) {
  constexpr std::size_t group = 4;
  constexpr std::size_t width = lanes<float>;
  const std::size_t whole = product.depth - product.depth % width;
  const std::size_t ahead = group * product.column_stride * sizeof(T);
  for (std::size_t first = 0; first < product.columns; first += group) {
    const T* b[group];
    Batch<float> sums[group];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < group; ++i) {
      b[i] =
          static_cast<const T*>(product.b) + std::min(first + i, product.columns - 1) * product.column_stride;
      sums[i] = 0.0F;
    }
    for (std::size_t k = 0; k < whole; k += width) {
      const auto values = Batch<float>::load_unaligned(product.a + k);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < group; ++i) {
        prefetch_line(reinterpret_cast<std::uintptr_t>(b[i] + k) + ahead);
        sums[i] = xsimd::fma(values, load_widened(b[i] + k), sums[i]);
      }
    }
    float totals[group];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < group; ++i) totals[i] = xsimd::reduce_add(sums[i]);

    for (std::size_t column = first; column < std::min(first + group, product.columns); ++column) {
      float total = totals[column - first];
      const T* rest = static_cast<const T*>(product.b) + column * product.column_stride + whole;
      if (whole != product.depth) {
        float widened[width];
        if constexpr (std::is_same_v<T, float>) {
          std::copy_n(rest, product.depth - whole, widened);
        } else {
          codec_instance<T>.widen(rest, widened, product.depth - whole);
        }
        for (std::size_t k = whole; k < product.depth; ++k) total += product.a[k] * widened[k - whole];
      }
      product.sums[column] = product.accumulate ? product.sums[column] + total : total;
    }
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
