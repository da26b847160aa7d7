#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The cheapest path through a matrix of costs from its first cell to its last, in steps down, right or both.
/// The result has the path's rows, and then its columns.
struct com_microsoft_DynamicTimeWarping {
  static constexpr OpId id{"DynamicTimeWarping", "com.microsoft"};

  static Status run(Context& context, In<float> costs) {
    const Shape& shape = costs.shape();
    if ((shape.rank() != 2 && (shape.rank() != 3 || shape[0] != 1)) || costs.size() == 0)
      return invalid("the input must be one matrix with some cells, but has shape {}", shape);
    const std::size_t width = shape.extent(shape.rank() - 1);
    TYKE_ASSIGN(float* const totals, context.scratch<float>(costs.size()));
    totals[0] = costs[0];
    for (std::size_t cell = 1; cell < costs.size(); ++cell)
      totals[cell] = costs[cell] + totals[previous(totals, cell, width)];
    std::size_t length = 1;
    for (std::size_t cell = costs.size() - 1; cell != 0; cell = previous(totals, cell, width)) ++length;
    TYKE_TRY(context.allocate_output(0, {2, static_cast<std::int64_t>(length)}));
    const Out<int32> path = context.output<int32>(0);
    for (std::size_t cell = costs.size() - 1, step = length; step-- > 0;
         cell = previous(totals, cell, width)) {
      path[step] = static_cast<int32>(cell / width);
      path[length + step] = static_cast<int32>(cell % width);
    }
    return {};
  }

 private:
  /// The cell before this one on the cheapest path to it. The first comes before itself.
  static std::size_t previous(const float* totals, std::size_t cell, std::size_t width) {
    if (cell < width) return cell == 0 ? 0 : cell - 1;
    if (cell % width == 0) return cell - width;
    std::size_t best = cell - 1;
    for (const std::size_t other : {cell - width, cell - width - 1})
      best = totals[other] < totals[best] ? other : best;
    return best;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
