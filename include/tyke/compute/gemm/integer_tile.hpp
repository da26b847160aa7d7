#pragma once

// The innermost loop of a product of unsigned and signed bytes. Each 32-bit lane multiplies a group of
// consecutive terms and adds them exactly. Sums wrap, as the spec allows.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/gemm/tile.hpp"
#include "tyke/compute/simd/integer_products.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline constexpr std::size_t integer_group = sizeof(std::uint32_t) / sizeof(IntegerTerm);

/// Up to `tile_rows` rows of A times one panel of B.
struct IntegerTile {
  const IntegerTerm* a;
  std::size_t a_stride;
  std::size_t rows;
  std::size_t groups;
  const std::int8_t* b;  ///< For each group, `integer_group` bytes of each column, up to whole vectors.
  std::size_t columns;
  std::uint32_t* sums;  ///< `tile_size` of them, in rows of `panel_columns`. Unused rows may be overwritten.
  Prefetch prefetch;
};

template <std::size_t Rows, std::size_t Vectors>
[[gnu::flatten]] void multiply_fixed_integer_tile(const IntegerTile& tile) {
  constexpr std::size_t vector_bytes = lanes<float> * integer_group;
  IntegerLanes sums[Rows * Vectors];
#pragma GCC unroll 24
  for (IntegerLanes& sum : sums) sum = 0U;
  const IntegerTerm* a[Rows];
#pragma GCC unroll 6
  for (std::size_t row = 0; row < Rows; ++row) a[row] = tile.a + std::min(row, tile.rows - 1) * tile.a_stride;

  const std::int8_t* b = tile.b;
  std::uintptr_t ahead = tile.prefetch.from;
  for (std::size_t group = 0; group < tile.groups;
       ++group, b += Vectors * vector_bytes, ahead += tile.prefetch.step) {
    prefetch_line(ahead);
    if constexpr (Vectors * vector_bytes > cache_line_bytes) prefetch_line(ahead + cache_line_bytes);
    IntegerLanes weights[Vectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v) weights[v] = load_weight_groups(b + v * vector_bytes);
#pragma GCC unroll 6
    for (std::size_t row = 0; row < Rows; ++row) {
      const IntegerLanes terms(load_register<std::uint32_t>(a[row] + group * integer_group));
#pragma GCC unroll 4
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[row * Vectors + v] = add_group_products(sums[row * Vectors + v], terms, weights[v]);
      }
    }
  }

  std::uint32_t* const target = tile.sums;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    sums[i].store_unaligned(target + i / Vectors * panel_columns + i % Vectors * lanes<float>);
  }
}

template <std::size_t Vectors>
inline constexpr std::array integer_tile_kernels{
    &multiply_fixed_integer_tile<1, Vectors>, &multiply_fixed_integer_tile<2, Vectors>,
    &multiply_fixed_integer_tile<4, Vectors>, &multiply_fixed_integer_tile<6, Vectors>};

inline void multiply_integer_tile(const IntegerTile& tile) {
  static constexpr std::array kernels{integer_tile_kernels<1>, integer_tile_kernels<2>,
                                      integer_tile_kernels<std::min<std::size_t>(3, tile_vectors)>,
                                      integer_tile_kernels<tile_vectors>};
  kernels[(tile.columns - 1) / lanes<float>][tile.rows == 1 ? 0 : (tile.rows + 1) / 2](tile);
}

}  // namespace tyke::detail::inline TYKE_ISA
