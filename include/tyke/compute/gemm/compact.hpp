#pragma once

// The float matrix product of programs that are optimised for size. It takes no scratch.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "tyke/compute/gemm/generic.hpp"
#include "tyke/compute/simd/simd.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Whether kernels on T multiply with `gemm_compact`.
template <class T>
inline constexpr bool multiplies_compactly = optimize_for_size && std::is_same_v<T, float>;

/// A block of B, in rows of `width` that start as zeros.
struct CompactPanel {
  static constexpr std::size_t vectors = 4;
  static constexpr std::size_t width = vectors * lanes<float>;
  static constexpr std::size_t most_rows = 32;

  std::size_t row;
  std::size_t rows;
  std::size_t column;
  std::size_t columns;
  float* data;
};

/// y = alpha * a b + beta * bias, where y is dense and the bias may be absent.
struct CompactProduct {
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  StridedMatrix<float> a;
  float* y;
  StridedMatrix<float> bias{};
  float alpha = 1;
  float beta = 1;
};

/// Adds a panel's terms to one row of y, and finishes that row after the last.
inline void add_compact_panel(const CompactProduct& product, const CompactPanel& b, std::size_t row) {
  std::array<Batch<float>, CompactPanel::vectors> sums{};
  const float* values = b.data;
  for (std::size_t k = b.row; k < b.row + b.rows; ++k) {
    const Batch<float> factor(product.a(row, k));
#pragma GCC unroll 4
    for (std::size_t i = 0; i < CompactPanel::vectors; ++i, values += lanes<float>)
      sums[i] = xsimd::fma(factor, Batch<float>::load_unaligned(values), sums[i]);
  }
  float terms[CompactPanel::width];
#pragma GCC unroll 4
  for (std::size_t i = 0; i < CompactPanel::vectors; ++i) sums[i].store_unaligned(terms + i * lanes<float>);
  float* const y = product.y + row * product.columns + b.column;
  for (std::size_t i = 0; i < b.columns; ++i) y[i] = b.row == 0 ? terms[i] : y[i] + terms[i];
  for (std::size_t i = 0; b.row + b.rows == product.depth && i < b.columns; ++i) {
    y[i] *= product.alpha;
    if (product.bias.data != nullptr) y[i] += product.beta * product.bias(row, b.column + i);
  }
}

/// Computes the product on the context's threads, with a B that `fill` makes a panel at a time.
[[gnu::noinline]] inline void gemm_compact(const Context& context, const CompactProduct& product,
                                           FunctionRef<void(const CompactPanel&)> fill) {
  constexpr std::size_t width = CompactPanel::width;
  const auto multiply = [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
    alignas(Batch<float>) float values[CompactPanel::most_rows * width];
    for (std::size_t column = begin * width; column < end * width; column += width) {
      CompactPanel b{0, 0, column, std::min(width, product.columns - column), values};
      do {
        b.rows = std::min(CompactPanel::most_rows, product.depth - b.row);
        std::memset(values, 0, b.rows * width * sizeof(float));
        fill(b);
        for (std::size_t row = 0; row < product.rows; ++row) add_compact_panel(product, b, row);
        b.row += b.rows;
      } while (b.row < product.depth);
    }
  };
  context.parallel_for_until_stopped(ceil_div(product.columns, width), product.rows * product.depth,
                                     multiply);
}

/// The same with a B that is stored.
inline void gemm_compact(const Context& context, const CompactProduct& product, StridedMatrix<float> b) {
  gemm_compact(context, product, [&](const CompactPanel& panel) {
    for (std::size_t k = 0; k < panel.rows; ++k) {
      for (std::size_t i = 0; i < panel.columns; ++i)
        panel.data[k * CompactPanel::width + i] = b(panel.row + k, panel.column + i);
    }
  });
}

}  // namespace tyke::detail::inline TYKE_ISA
