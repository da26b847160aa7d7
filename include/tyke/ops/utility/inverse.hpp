#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Turns `side` rows [A | I] into [I | inverse of A], by Gauss-Jordan elimination with partial pivoting. A
/// singular matrix gives infinities or NaN.
[[gnu::noinline]] inline void eliminate_to_identity(double* rows, std::size_t side, StopMeter& meter) {
  const std::size_t width = 2 * side;
  double* const end = rows + side * width;
  for (std::size_t k = 0; k < side && !meter.stops(side * width); ++k) {
    double* const top = rows + k * width;
    double* pivot = top;
    for (double* row = top + width; row != end; row += width) {
      if (std::abs(row[k]) > std::abs(pivot[k])) pivot = row;
    }
    if (pivot != top) std::swap_ranges(top, top + width, pivot);
    const double divisor = top[k];
    for (std::size_t column = k; column < width; ++column) top[column] /= divisor;
    for (double* row = rows; row != end; row += width) {
      const double factor = row[k];
      for (std::size_t column = k; row != top && column < width; ++column)
        row[column] -= factor * top[column];
    }
  }
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// The inverse of each square matrix in a stack, computed in double.
struct com_microsoft_Inverse {
  static constexpr OpId id{"Inverse", "com.microsoft"};

  static Status plan(Planner& planner) {
    const Shape& shape = planner.shape(0);
    if (shape.rank() < 2 || shape.back() != shape[shape.rank() - 2])
      return invalid("shape {} does not end in a square matrix", shape);
    return planner.output(0, shape);
  }

  template <class T>
  static Status run(Context& context, In<T> x, Out<T> y) {
    const std::size_t side = x.shape().extent(x.shape().rank() - 1);
    const std::size_t size = side * side;
    TYKE_ASSIGN(double* const copies, context.scratch<double>(2 * size * context.concurrency()));
    context.parallel_for(y.size() / size, size, [&](std::size_t begin, std::size_t end, std::size_t worker) {
      detail::StopMeter meter(context);
      double* const rows = copies + 2 * size * worker;
      for (std::size_t first = begin * size; first < end * size; first += size) {
        std::fill_n(rows, 2 * size, 0.0);
        for (std::size_t row = 0; row < side; ++row) {
          std::copy_n(x.data() + first + row * side, side, rows + 2 * row * side);
          rows[(2 * row + 1) * side + row] = 1;
        }
        detail::eliminate_to_identity(rows, side, meter);
        for (std::size_t i = 0; i < size; ++i) y[first + i] = static_cast<T>(rows[(i / side + 1) * side + i]);
      }
    });
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
