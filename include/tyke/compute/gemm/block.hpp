#pragma once

// One thread's share of a float matrix product, in blocks that fit the caches.

#include <algorithm>
#include <cstddef>

#include "tyke/compute/gemm/epilogue.hpp"
#include "tyke/compute/gemm/matrix.hpp"
#include "tyke/compute/gemm/tile.hpp"
#include "tyke/core/function_ref.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// An A whose rows are each `taps` runs of floats that lie anywhere, as a convolution's windows do.
struct IndirectRows {
  /// Sets `table[r * taps + t]` to the start of run `first_tap + t` of row `first_row + r`.
  using Locate = FunctionRef<void(std::size_t first_row, std::size_t rows, std::size_t first_tap,
                                  std::size_t taps, const float** table)>;
  std::size_t taps;  ///< Divides the product's depth.
  Locate locate;
};

/// Makes a block of a B that is not stored as floats: `rows` rows of `panel_columns` at `target`, of which
/// the first `columns`, rounded up to whole vectors, must be set. `row` is a multiple of `block_depth`, and
/// `column` of `panel_columns`.
using PanelSource = FunctionRef<void(std::size_t row, std::size_t rows, std::size_t column,
                                     std::size_t columns, float* target)>;

/// y = epilogue(a b), where a is `rows` by `depth` and b is `depth` by `columns`. Sums are kept in float.
struct MatrixProduct {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t depth = 0;
  Matrix a{};
  Matrix b{};  ///< Strided or packed.
  OutputMatrix y{};
  Epilogue epilogue{};
  const IndirectRows* indirect_a = nullptr;  ///< In place of `a`.
  const PanelSource* computed_b = nullptr;   ///< In place of `b`.
  /// Takes the last columns first. A B that is just too large for the cache is then found partly there, if
  /// the product before went the other way.
  bool backwards = false;
};

/// The largest block. Terms are added in order within `block_depth`, and then the blocks' sums in order.
inline constexpr std::size_t block_rows = 24 * tile_rows;
inline constexpr std::size_t block_columns = 512;
inline constexpr std::size_t block_depth = 384;
inline constexpr std::size_t block_taps = 32;

/// Computes parts of one product in a workspace.
class BlockMultiplier {
 public:
  /// The floats of workspace that a product of these sizes and layouts needs: at most about 600 kB.
  static std::size_t workspace_size(const MatrixProduct& product) {
    return BlockMultiplier(product, nullptr).end_;
  }

  [[gnu::noinline]] BlockMultiplier(const MatrixProduct& product, float* workspace)
      : product_(product), workspace_(workspace), run_(product.depth) {
    const Matrix& b = product.b;
    if (product.indirect_a != nullptr && product.depth != 0) taps_ = product.indirect_a->taps;
    run_ = product.depth / taps_;
    const bool stored = product.computed_b == nullptr && taps_ == 1;
    use_dots_ = stored && product.rows <= 3 && !b.packed() && b.row_stride == 1 && run_ >= lanes<float>;
    use_row_ = stored && product.rows == 1 && b.column_stride == 1 && !use_dots_;
    step_run_ = std::min(run_, use_dots_ ? 8 * block_depth : block_depth);
    step_taps_ =
        std::clamp<std::size_t>(block_depth / std::max<std::size_t>(run_, 1), 1, std::min(taps_, block_taps));
    copy_a_ = product.indirect_a == nullptr && !(product.a.is_float() && product.a.column_stride == 1);

    const std::size_t rows = round_up(std::min(product.rows, block_rows), tile_rows);
    const std::size_t columns = round_up(std::min(product.columns, block_columns), panel_columns);
    const bool one_step = step_taps_ * step_run_ == product.depth && !use_dots_ && !use_row_;
    sums_row_stride_ = one_step ? 0 : panel_columns;
    sums_column_stride_ = one_step ? 0 : rows;
    const auto floats = [](std::size_t count) { return round_up(count, cache_line_bytes / sizeof(float)); };
    a_at_ = one_step ? tile_size : rows * columns;
    b_at_ = a_at_ + (copy_a_ ? std::min(product.rows, block_rows) * floats(step_run_) : 0);
    table_at_ = b_at_ + (use_dots_ ? 0 : floats(step_taps_ * step_run_ * panel_columns));
    end_ = table_at_ + floats(rows * step_taps_ * sizeof(const float*) / sizeof(float));
  }

  /// Computes these rows and columns of y. `first_column` is a multiple of `panel_columns`.
  [[gnu::noinline]] void multiply(std::size_t first_row, std::size_t last_row, std::size_t first_column,
                                  std::size_t last_column) const {
    const std::size_t step = use_dots_  ? panel_columns
                             : use_row_ ? row_panels * panel_columns
                                        : block_columns;
    for (std::size_t row = first_row; row < last_row; row += block_rows) {
      for (std::size_t done = 0, count = last_column - first_column; done < count; done += step) {
        const std::size_t column =
            first_column + (product_.backwards ? round_up(count, step) - step - done : done);
        multiply_block(
            {row, column, std::min(block_rows, last_row - row), std::min(step, last_column - column)});
      }
    }
  }

 private:
  /// A range of the depth: whole taps, or part of one.
  struct Step {
    std::size_t first;
    std::size_t taps;
    std::size_t run;

    std::size_t depth() const { return taps * run; }
  };

  const float** table() const { return reinterpret_cast<const float**>(workspace_ + table_at_); }
  float* sums(std::size_t row, std::size_t column) const {
    return workspace_ + row * sums_row_stride_ + column * sums_column_stride_;
  }

  void multiply_block(const TilePlace& block) const {
    std::size_t done = 0;
    do {
      const Step step = locate_rows(block, done);
      const std::size_t ready = multiply_few_rows(block, step);
      for (std::size_t column = 0; column < block.columns; column += panel_columns) {
        if constexpr (optimize_for_size) {
          multiply_panel_plainly(block, column, step, column < ready);
        } else {
          multiply_panel(block, column, step, column < ready);
        }
      }
      done += step.depth();
    } while (done < product_.depth);
  }

  /// Fills the table with the block's rows of A, for the step that starts at `first`.
  Step locate_rows(const TilePlace& block, std::size_t first) const {
    if (product_.depth == 0) return {0, 0, 0};
    const std::size_t tap = first / run_;
    const std::size_t offset = first % run_;
    const Step step{first, std::min(step_taps_, taps_ - tap), std::min(step_run_, run_ - offset)};
    if (product_.indirect_a != nullptr) {
      product_.indirect_a->locate(block.row, block.rows, tap, step.taps, table());
      for (std::size_t row = 0; offset != 0 && row < block.rows; ++row) table()[row] += offset;
      return step;
    }
    const Matrix a = product_.a.panel(block.row, first);
    FloatRows rows{static_cast<const float*>(a.data), a.row_stride};
    if (copy_a_) {
      rows = {workspace_ + a_at_, round_up(step.run, lanes<float>)};
      widen_matrix(a, block.rows, step.run, workspace_ + a_at_, rows.stride);
    }
    for (std::size_t row = 0; row < block.rows; ++row) table()[row] = rows.data + row * rows.stride;
    return step;
  }

  /// Takes the loops that read B as it is stored, where they apply. Returns the columns that they covered.
  std::size_t multiply_few_rows(const TilePlace& block, const Step& step) const {
    const bool accumulate = step.first != 0;
    const std::size_t panels = block.columns / panel_columns;
    if (step.run == 0 || !(use_dots_ || (use_row_ && panels != 0 && product_.b.format->row != nullptr)))
      return 0;
    const Matrix b = product_.b.panel(step.first, block.column);
    if (use_row_) {
      const std::size_t panel_stride = panel_columns * std::max<std::size_t>(product_.b.packed_rows, 1);
      b.format->row(
          {table()[0], step.run, b.data, b.row_stride, panel_stride, panels, sums(0, 0), accumulate});
      return panels * panel_columns;
    }
    if (!accumulate) std::fill_n(sums(0, 0), block.rows * panel_columns, 0.0F);
    for (std::size_t row = 0; row < block.rows; ++row) {
      b.format->dots(
          {table()[row], step.run, b.data, b.column_stride, block.columns, sums(row, 0), accumulate});
    }
    return block.columns;
  }

  /// A step's rows of one panel of B as floats. If `stored` is set, the first tile has yet to make them from
  /// it.
  struct Panel {
    FloatRows floats{};
    StoredPanel stored{};
  };

  FloatRows copy_panel(const Step& step, std::size_t column, std::size_t columns, std::size_t stride) const {
    float* const copy = workspace_ + b_at_;
    if (product_.computed_b != nullptr) {
      (*product_.computed_b)(step.first, step.depth(), column, columns, copy);
    } else {
      widen_matrix(product_.b.panel(step.first, column), step.depth(), columns, copy, stride);
    }
    return {copy, stride};
  }

  Panel read_panel(const Step& step, std::size_t column, std::size_t columns, std::size_t rows_of_a) const {
    float* const copy = workspace_ + b_at_;
    if (step.depth() == 0) return {{copy, 0}};
    if (product_.computed_b != nullptr) return {copy_panel(step, column, columns, panel_columns)};
    const Matrix b = product_.b.panel(step.first, column);
    const std::size_t width = round_up(columns, lanes<float>);
    const std::size_t readable = product_.b.packed() ? width : columns;
    const bool in_vectors = b.column_stride == 1 && readable == width;
    const bool copy_repays = rows_of_a > 2 * tile_rows && b.row_stride > panel_columns;
    if (in_vectors && b.is_float() && !copy_repays)
      return {{static_cast<const float*>(b.data), b.row_stride}};
    if (in_vectors && width == panel_columns && b.format->first_tile != nullptr) {
      return {{copy, width}, {b.data, b.row_stride, rows_of_a > tile_rows ? copy : nullptr}};
    }
    return {copy_panel(step, column, readable, width)};
  }

  /// The packed weights that follow this panel's step, spread over the block's tiles.
  Prefetch next_weights(const TilePlace& block, std::size_t column, const Step& step) const {
    const Matrix& b = product_.b;
    Step next = step;
    column += panel_columns;
    if (column >= block.columns) {
      next.first += step.depth();
      column = 0;
      if (next.first == product_.depth) next.first = 0, column = round_up(block.columns, panel_columns);
    }
    if (!b.packed() || block.column + column >= product_.columns) return {};
    const std::size_t bytes =
        ceil_div(panel_columns * b.format->element_bytes, ceil_div(block.rows, tile_rows));
    return {reinterpret_cast<std::uintptr_t>(b.panel(next.first, block.column + column).data),
            std::min(bytes, 2 * cache_line_bytes)};
  }

  /// Adds one step to a panel's sums, unless they are `ready`, and finishes them after the last step.
  void multiply_panel(const TilePlace& block, std::size_t column, const Step& step, bool ready) const {
    const std::size_t columns = std::min(panel_columns, block.columns - column);
    const Panel b = ready ? Panel{} : read_panel(step, block.column + column, columns, block.rows);
    TileProduct tile{table(),         0,       step.taps, step.run,       b.floats.data,
                     b.floats.stride, columns, nullptr,   step.first != 0};
    if (!ready) tile.prefetch = next_weights(block, column, step);
    const bool last = step.first + step.depth() == product_.depth;
    const bool plain =
        last && !ready && columns % lanes<float> == 0 && is_plain(product_.epilogue, product_.y);
    const bool uncached = last && product_.rows * product_.columns > 2 * block_rows * block_columns;
    for (std::size_t row = 0; row < block.rows; row += tile_rows, tile.a += tile_rows * step.taps) {
      tile.rows = std::min(tile_rows, block.rows - row);
      tile.sums = sums(row, column);
      const TilePlace place{block.row + row, block.column + column, tile.rows, columns};
      const bool in_registers = plain && tile.rows == tile_rows;
      tile.epilogue = in_registers ? plain_epilogue(product_.epilogue, product_.y, place.row, place.column)
                                   : PlainEpilogue{};
      if (uncached) prefetch_tile(product_.epilogue, place, product_.y);
      if (row == 0 && b.stored.data != nullptr) {
        product_.b.format->first_tile(tile, b.stored);
      } else if (!ready) {
        multiply_tile(tile);
      }
      tile.prefetch.from += tile.prefetch.step * step.depth();
      if (last && !in_registers) finish_tile(product_.epilogue, tile.sums, place, product_.y);
    }
  }

  /// `multiply_panel` in little code: B is always copied, so that one loop serves every tile.
  void multiply_panel_plainly(const TilePlace& block, std::size_t column, const Step& step,
                              bool ready) const {
    const std::size_t columns = std::min(panel_columns, block.columns - column);
    float* const b = workspace_ + b_at_;
    if (!ready && step.depth() != 0) copy_panel(step, block.column + column, columns, panel_columns);
    for (std::size_t row = 0; row < block.rows; row += tile_rows) {
      const TileProduct tile{table() + row * step.taps,
                             std::min(tile_rows, block.rows - row),
                             step.taps,
                             step.run,
                             b,
                             panel_columns,
                             columns,
                             sums(row, column),
                             step.first != 0};
      if (!ready) multiply_fixed_tile<tile_rows, tile_vectors, false>(tile);
      if (step.first + step.depth() != product_.depth) continue;
      finish_tile(product_.epilogue, tile.sums, {block.row + row, block.column + column, tile.rows, columns},
                  product_.y);
    }
  }

  const MatrixProduct& product_;
  float* workspace_;
  std::size_t taps_ = 1;
  std::size_t run_;
  std::size_t step_taps_;
  std::size_t step_run_;
  bool use_dots_;
  bool use_row_;
  bool copy_a_;
  std::size_t sums_row_stride_;
  std::size_t sums_column_stride_;
  std::size_t a_at_;  // The workspace holds sums, a copy of A, a copy of B, and the table of A's rows.
  std::size_t b_at_;
  std::size_t table_at_;
  std::size_t end_;
};

}  // namespace tyke::detail::inline TYKE_ISA
