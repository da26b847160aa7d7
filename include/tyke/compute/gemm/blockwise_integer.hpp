#pragma once

// Products with 4-bit weights in which each block of a row of A is first rounded to int8, with a scale of its
// own. Within a block the sums are exact integers.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/gemm/blockwise.hpp"
#include "tyke/compute/simd/byte_lanes.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Rows of A in that form.
struct RoundedRows {
  struct Block {
    float scale;
    float minus_sum;  ///< Of its codes.
  };

  std::size_t rows;   ///< Padded to whole tiles.
  std::size_t depth;  ///< Padded to 16.
  std::size_t blocks;
  std::int8_t* codes =
      nullptr;             ///< Of each eight, the even ones and then the odd, as a word of weights splits.
  Block* facts = nullptr;  ///< For each block, those of all rows.

  /// `values` are padded with zeros. False if one is not finite, or a block is too faint to scale.
  bool set_row(std::size_t row, const float* values, std::size_t block_size) const {
    using Floats = Batch<float>;
    using Bytes [[gnu::vector_size(16)]] = std::int8_t;
    for (std::size_t block = 0; block < blocks; ++block) {
      const std::size_t first = block * block_size;
      const std::size_t last = std::min(first + block_size, depth);
      Floats peaks(0.0F);
      for (std::size_t i = first; i < last; i += lanes<float>)
        peaks = raise_peak(peaks, Floats::load_aligned(values + i));
      const float peak = xsimd::reduce_max(peaks);
      if (!(peak < 0x1p100F) || (peak != 0 && peak < 0x1p-100F)) return false;
      const float factor = peak != 0 ? 127 / peak : 0;
      Floats sums(0.0F);
      for (std::size_t i = first; i < last; i += 16) {
        Bytes bytes;
        for (std::size_t part = 0; part < 16; part += lanes<float>) {
          const Floats lifted = xsimd::fma(Floats::load_aligned(values + i + part), Floats(factor),
                                           Floats(math::single::rounder));
          sums += lifted - math::single::rounder;
          store_codes<1>(xsimd::bitwise_cast<std::int32_t>(lifted) & 0xFF,
                         reinterpret_cast<std::byte*>(&bytes) + part);
        }
        bytes = __builtin_shufflevector(bytes, bytes, 0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15);
        std::memcpy(codes + row * depth + i, &bytes, sizeof bytes);
      }
      facts[block * rows + row] = {peak / 127, -add_up_lanes(sums)};
      if (std::isnan(facts[block * rows + row].minus_sum)) return false;
    }
    return true;
  }
};

/// Sets a tile of float sums. Vectors past the panel's width repeat the last.
template <std::size_t Rows>
[[gnu::flatten]] void multiply_rounded_tile(const BlockwiseWeights& weights, const RoundedRows& a,
                                            std::size_t first_row, std::size_t column, float* totals) {
  using Words = Batch<std::int32_t>;
  using Floats = Batch<float>;
  const BlockwisePanel panel(weights, column);
  const std::size_t depth = a.depth;
  const std::size_t block_size = weights.block_size;
  std::size_t at[tile_vectors];
#pragma GCC unroll 4
  for (std::size_t v = 0; v < tile_vectors; ++v)
    at[v] = std::min(v * lanes<float>, panel.width() - lanes<float>);
  const std::int8_t* const terms = a.codes + first_row * depth;
  const RoundedRows::Block* facts = a.facts + first_row;
  const std::size_t facts_stride = a.rows;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * tile_vectors; ++i) Floats(0.0F).store_aligned(totals + i * lanes<float>);
  for (std::size_t block = 0, k = 0; k < depth;) {
    Words sums[Rows * tile_vectors];
#pragma GCC unroll 24
    for (Words& sum : sums) sum = 0;
    const std::size_t block_end = std::min((block + 1) * block_size, depth);
    const std::size_t end =
        quad_products_saturate ? std::min(k + 4 * small_quad_steps, block_end) : block_end;
    do {
      const Words shift(static_cast<std::int32_t>(k & 4));
      Words codes[tile_vectors];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < tile_vectors; ++v) {
        const auto* const source = reinterpret_cast<const std::int32_t*>(panel.words(k / 8) + at[v]);
        if (Rows < tile_rows && v % 2 == 0)
          prefetch_line(reinterpret_cast<std::uintptr_t>(source) + 4096 + 16 * (k & 4));
        codes[v] = (Words::load_unaligned(source) >> shift) & 0x0F0F0F0F;
      }
#pragma GCC unroll 6
      for (std::size_t row = 0; row < Rows; ++row) {
        const Words quad(load_register<std::int32_t>(terms + row * depth + k));
#pragma GCC unroll 4
        for (std::size_t v = 0; v < tile_vectors; ++v)
          sums[row * tile_vectors + v] =
              add_small_quad_products(sums[row * tile_vectors + v], codes[v], quad);
      }
    } while ((k += 4) != end);
#pragma GCC unroll 4
    for (std::size_t v = 0; v < tile_vectors; ++v) {
      if (Rows < tile_rows)
        prefetch_line(reinterpret_cast<std::uintptr_t>(panel.scales(block) + at[v]) + 1024);
      const Floats scale = Floats::load_unaligned(panel.scales(block) + at[v]);
      const Floats zero = end == block_end ? panel.zero(block, at[v]) : Floats(0.0F);
#pragma GCC unroll 6
      for (std::size_t row = 0; row < Rows; ++row) {
        float* const total = totals + row * panel_columns + v * lanes<float>;
        const Floats sum = xsimd::fma(zero, Floats(facts[row].minus_sum),
                                      xsimd::to_float(finish_small_quads(sums[row * tile_vectors + v])));
        xsimd::fma(sum * facts[row].scale, scale, Floats::load_aligned(total)).store_aligned(total);
      }
    }
    if (end == block_end) ++block, facts += facts_stride;
  }
}

/// Computes a product whose B is `weights` so. Returns false, with nothing done, if the CPU, the weights or
/// the numbers in A do not suit.
[[gnu::noinline]] inline Result<bool> gemm_rounding_rows(Context& context, const MatrixProduct& product,
                                                         const BlockwiseWeights& weights) {
  if (!has_quad_products || weights.bits != 4 || weights.blocks != nullptr || weights.block_size > 4096)
    return false;
  const auto scope = context.scratch_scope();
  RoundedRows a{product.rows == 1 ? 1 : round_up(product.rows, tile_rows), round_up(product.depth, 16),
                ceil_div(product.depth, weights.block_size)};
  TYKE_ASSIGN(a.codes, context.scratch<std::int8_t>(a.rows * a.depth));
  TYKE_ASSIGN(a.facts, context.scratch<RoundedRows::Block>(a.rows * a.blocks));
  TYKE_ASSIGN(float* const values, context.scratch<float>(a.depth * context.concurrency()));
  std::atomic<bool> suits{true};
  context.parallel_for(a.rows, a.depth, [&](std::size_t begin, std::size_t end, std::size_t worker) {
    for (std::size_t row = begin; row < end; ++row) {
      widen_matrix(product.a.panel(std::min(row, product.rows - 1), 0), 1, product.depth,
                   values + worker * a.depth, a.depth);
      if (!a.set_row(row, values + worker * a.depth, weights.block_size)) suits = false;
    }
  });
  if (!suits) return false;
  const ProductGrid grid{1,          product.rows, product.columns, product.depth,
                         block_rows, tile_rows,    panel_columns};
  split_product(context, grid, [&](const ProductPart& part, std::size_t /*worker*/) {
    alignas(cache_line_bytes) float sums[tile_size];
    for (std::size_t column = part.first_column; column < part.last_column; column += panel_columns) {
      for (std::size_t row = part.first_row; row < part.last_row; row += tile_rows) {
        const std::size_t rows = std::min(tile_rows, part.last_row - row);
        (rows == 1   ? multiply_rounded_tile<1>
         : rows <= 3 ? multiply_rounded_tile<3>
                     : multiply_rounded_tile<tile_rows>)(weights, a, row, column, sums);
        finish_tile(product.epilogue, sums,
                    {row, column, rows, std::min(panel_columns, product.columns - column)}, product.y);
      }
    }
  });
  return true;
}

}  // namespace tyke::detail::inline TYKE_ISA
