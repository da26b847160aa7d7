#pragma once

// Float matrix products on float and narrow operands. `MatrixProduct` describes one; for example, with
// weights from `pack_matrix`:
//
//   gemm(context, {.rows = m, .columns = n, .depth = k, .a = {x, k}, .b = weights, .y = {y, n},
//                  .epilogue = {.bias = {bias}, .activation = activation}});
//
// Results have the same bits for any thread count.

#include <algorithm>
#include <cstddef>

#include "tyke/compute/gemm/block.hpp"
#include "tyke/compute/gemm/split.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Floats enough for `gemm_serial` on a product of any size and layout.
inline constexpr std::size_t any_gemm_workspace =
    block_rows * (block_columns + block_depth + 2 * block_taps) + block_depth * panel_columns;

/// The floats that `gemm_serial` needs for this product. Its pointers are not read.
inline std::size_t gemm_workspace(const MatrixProduct& product) {
  return BlockMultiplier::workspace_size(product);
}

/// Computes the product on this thread, for callers that split the work themselves.
inline void gemm_serial(const MatrixProduct& product, float* workspace) {
  BlockMultiplier(product, workspace).multiply(0, product.rows, 0, product.columns);
}

/// Points a copy of the first product at the operands of product `index`. Sizes and strides must stay.
using SelectProduct = FunctionRef<void(std::size_t index, MatrixProduct& product)>;

/// Computes `count` products of one size on the context's threads.
[[gnu::noinline]] inline Status gemm_batch(Context& context, const MatrixProduct& first, std::size_t count,
                                           SelectProduct select) {
  const auto scope = context.scratch_scope();
  const std::size_t size = gemm_workspace(first);
  TYKE_ASSIGN(float* const workspace, context.scratch<float>(size * context.concurrency()));
  const ProductGrid grid{count,
                         first.rows,
                         first.columns,
                         first.depth,
                         block_rows,
                         tile_rows,
                         first.rows == 1 ? row_panels * panel_columns : panel_columns};
  split_product(context, grid, [&](const ProductPart& part, std::size_t worker) {
    MatrixProduct product = first;
    select(part.index, product);
    BlockMultiplier(product, workspace + worker * size)
        .multiply(part.first_row, part.last_row, part.first_column, part.last_column);
  });
  return {};
}

/// Computes the product on the context's threads.
inline Status gemm(Context& context, const MatrixProduct& product) {
  return gemm_batch(context, product, 1, [](std::size_t /*index*/, MatrixProduct& /*product*/) {});
}

}  // namespace tyke::detail::inline TYKE_ISA
