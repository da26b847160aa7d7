#pragma once

// Shares matrix products among threads. The depth is never split, so no sum depends on the thread count.

#include <algorithm>
#include <cstddef>

#include "tyke/core/context.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail {

/// `count` products of one size, and where they may be cut.
struct ProductGrid {
  std::size_t count;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  std::size_t most_rows;  ///< In one part.
  std::size_t row_step;   ///< Parts start at multiples of these.
  std::size_t column_step;
};

struct ProductPart {
  std::size_t index;
  std::size_t first_row;
  std::size_t last_row;
  std::size_t first_column;
  std::size_t last_column;
};

/// Calls `task(part, worker)` on parts that cover the grid, until the run stops.
[[gnu::noinline]] inline void split_product(const Context& context, const ProductGrid& grid,
                                            FunctionRef<void(const ProductPart&, std::size_t)> task) {
  if (grid.count == 0 || grid.rows == 0 || grid.columns == 0) return;
  const std::size_t workers = context.concurrency();
  const std::size_t most_in_one_part = workers == 1 ? 1 << 16 : 1024;
  if (grid.count == 1 && grid.rows <= grid.most_rows &&
      std::max(grid.rows, grid.depth) * grid.columns <= most_in_one_part) {
    return task({0, 0, grid.rows, 0, grid.columns}, 0);  // A tiny product would notice the divisions below.
  }
  const std::size_t strips = ceil_div(grid.columns, grid.column_step);
  // Threads that take different columns read different weights, so rows are cut only to even out the work.
  std::size_t bands = ceil_div(grid.rows, grid.most_rows);
  const auto uneven = [&](std::size_t cells) { return cells % workers != 0 && cells < 8 * workers; };
  while (uneven(grid.count * bands * strips) && (bands + 1) * 2 * grid.row_step <= grid.rows) ++bands;
  const std::size_t band_rows = round_up(ceil_div(grid.rows, bands), grid.row_step);
  bands = ceil_div(grid.rows, band_rows);

  // Sixteen multiplications cost about as much as an element of other work, and reading a weight as four.
  const std::size_t cost = (std::min(band_rows, grid.rows) + 4) *
                           std::min(grid.column_step, round_up(grid.columns, 16)) * (grid.depth + 8) / 16;
  context.parallel_for_until_stopped(
      grid.count * bands * strips, cost, [&](std::size_t cell, std::size_t end, std::size_t worker) {
        while (cell < end) {
          const std::size_t strip = cell % strips;
          const std::size_t taken = std::min(strips - strip, end - cell);
          const std::size_t row = cell / strips % bands * band_rows;
          task({cell / strips / bands, row, std::min(row + band_rows, grid.rows), strip * grid.column_step,
                std::min((strip + taken) * grid.column_step, grid.columns)},
               worker);
          cell += taken;
        }
      });
}

}  // namespace tyke::detail
