#pragma once

// The inner loop of attention's products. They are only as deep as a head or a block of keys, which is too
// short to repay the row table, prefetches and epilogue of `multiply_tile`.

#include <algorithm>
#include <array>
#include <cstddef>

#include "tyke/compute/gemm/tile.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Rows `stride` elements apart, each with room for whole vectors.
template <class Real>
struct PaddedRows {
  Real* data;
  std::size_t stride;

  Real* operator[](std::size_t row) const { return data + row * stride; }
  PaddedRows from(std::size_t row) const { return {(*this)[row], stride}; }
};

/// y = a b or y += a b, for a `b` of a few vectors' width.
struct ShortPanelProduct {
  PaddedRows<float> a;
  const float* b;
  std::size_t b_stride;
  PaddedRows<float> y;
  std::size_t rows;
  std::size_t depth;
  bool accumulate;
};

/// `depth` is at least 1.
template <std::size_t Rows, std::size_t Vectors>
[[gnu::always_inline]] inline void multiply_short_tile(const ShortPanelProduct& product, std::size_t top) {
  Batch<float> sums[Rows * Vectors];
#pragma GCC unroll 24
  for (Batch<float>& sum : sums) sum = 0.0F;
  const float* a[Rows];
#pragma GCC unroll 6
  for (std::size_t row = 0; row < Rows; ++row) a[row] = product.a[top + row];
  const float* b = product.b;
  std::size_t k = 0;
  do {
    Batch<float> weights[Vectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) weights[v] = Batch<float>::load_unaligned(b + v * lanes<float>);
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      sums[i] = xsimd::fma(Batch<float>(a[i / Vectors][k]), weights[i % Vectors], sums[i]);
    }
    b += product.b_stride;
  } while (++k < product.depth);
  if (product.accumulate) {
    for_each_sum<Rows, Vectors>(
        sums, product.y[top], product.y.stride,
        [](Batch<float>& sum, const float* at) { sum += Batch<float>::load_unaligned(at); });
  }
  for_each_sum<Rows, Vectors>(sums, product.y[top], product.y.stride,
                              [](const Batch<float>& sum, float* at) { sum.store_unaligned(at); });
}

template <std::size_t Vectors>
[[gnu::flatten]] void multiply_short_panel(const ShortPanelProduct product) {
  std::size_t top = 0;
  for (; top + tile_rows <= product.rows; top += tile_rows)
    multiply_short_tile<tile_rows, Vectors>(product, top);
  for (; top + 2 <= product.rows; top += 2) multiply_short_tile<2, Vectors>(product, top);
  if (top != product.rows) multiply_short_tile<1, Vectors>(product, top);
}

/// `b` has up to `panel_columns` columns.
inline void multiply_short(const ShortPanelProduct& product, std::size_t columns) {
  static constexpr std::array kernels{&multiply_short_panel<1>, &multiply_short_panel<2>,
                                      &multiply_short_panel<std::min<std::size_t>(3, tile_vectors)>,
                                      &multiply_short_panel<tile_vectors>};
  kernels[(columns - 1) / lanes<float>](product);
}

}  // namespace tyke::detail::inline TYKE_ISA
