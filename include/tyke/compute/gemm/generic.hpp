#pragma once

// A compact matrix product for double and the wide integers.

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tyke/compute/gemm/split.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Strides count elements: swap them to transpose, and use 0 to broadcast.
template <class T>
struct StridedMatrix {
  const T* data = nullptr;
  std::size_t row_stride = 0;
  std::size_t column_stride = 1;

  T operator()(std::size_t row, std::size_t column) const {
    return data[row * row_stride + column * column_stride];
  }
};

/// y = a b. T is double or an unsigned integer of 32 or 64 bits, which wraps and so serves the signed one
/// too.
template <class T>
struct GenericProduct {
  static_assert(std::is_floating_point_v<T> || (std::is_unsigned_v<T> && sizeof(T) >= sizeof(int)));

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;
  StridedMatrix<T> a{};
  StridedMatrix<T> b{};
  T* y = nullptr;
  std::size_t y_stride = 0;
};

inline constexpr std::size_t generic_panel_columns = 16;

/// Computes a part of the product on this thread.
template <class T>
[[gnu::noinline]] void gemm_generic_part(const GenericProduct<T>& product, const ProductPart& part) {
  constexpr std::size_t width = generic_panel_columns;
  constexpr std::size_t step = 64;
  T panel[step][width];
  for (std::size_t column = part.first_column; column < part.last_column; column += width) {
    const std::size_t columns = std::min(width, part.last_column - column);
    for (std::size_t first = 0; first == 0 || first < product.depth; first += step) {
      const std::size_t depth = std::min(step, product.depth - first);
      for (std::size_t k = 0; k < depth; ++k) {
        for (std::size_t j = 0; j < width; ++j)
          panel[k][j] = j < columns ? product.b(first + k, column + j) : T{};
      }
      for (std::size_t row = part.first_row; row < part.last_row; ++row) {
        T sums[width]{};
        for (std::size_t k = 0; k < depth; ++k) {
          const T value = product.a(row, first + k);
          for (std::size_t j = 0; j < width; ++j) sums[j] += value * panel[k][j];
        }
        T* const y = product.y + row * product.y_stride + column;
        for (std::size_t j = 0; j < columns; ++j) y[j] = first == 0 ? sums[j] : y[j] + sums[j];
      }
    }
  }
}

/// Computes the product on this thread.
template <class T>
void gemm_generic_serial(const GenericProduct<T>& product) {
  gemm_generic_part(product, {0, 0, product.rows, 0, product.columns});
}

/// Computes `count` products of one size on the context's threads. `select` points a copy of the first at the
/// operands of another.
template <class T>
void gemm_generic_batch(
    const Context& context, const GenericProduct<T>& first, std::size_t count,
    std::type_identity_t<FunctionRef<void(std::size_t index, GenericProduct<T>&)>> select) {
  const ProductGrid grid{count, first.rows, first.columns, first.depth, 256, 4, generic_panel_columns};
  split_product(context, grid, [&](const ProductPart& part, std::size_t /*worker*/) {
    GenericProduct<T> product = first;
    select(part.index, product);
    gemm_generic_part(product, part);
  });
}

/// Computes the product on the context's threads.
template <class T>
void gemm_generic(const Context& context, const GenericProduct<T>& product) {
  gemm_generic_batch(context, product, 1, [](std::size_t /*index*/, GenericProduct<T>& /*product*/) {});
}

}  // namespace tyke::detail::inline TYKE_ISA
