#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The determinant of `side` rows, by elimination with partial pivoting, which overwrites them.
[[gnu::noinline]] inline double determinant(double* matrix, std::size_t side, StopMeter& meter) {
  // The exponent is kept apart, so that only a result that is itself out of range overflows or vanishes.
  double fraction = 1;
  std::int64_t exponent = 0;
  for (std::size_t k = 0; k < side && !meter.stops(side * side); ++k) {
    double* const top = matrix + k * side;
    double* const end = matrix + side * side;
    double* pivot = top;
    for (double* row = top + side; row != end; row += side) {
      if (std::abs(row[k]) > std::abs(pivot[k]) || std::isnan(row[k])) pivot = row;
    }
    if (pivot != top) {
      std::swap_ranges(top + k, top + side, pivot + k);
      fraction = -fraction;
    }
    int power = 0;
    fraction *= std::frexp(top[k], &power);
    exponent += power;
    fraction = std::frexp(fraction, &power);
    exponent += power;
    for (double* row = top + side; row != end; row += side) {
      const double factor = top[k] != 0 ? row[k] / top[k] : 0;
      for (std::size_t column = k + 1; column < side; ++column) row[column] -= factor * top[column];
    }
  }
  return fraction == 0
             ? 0
             : std::ldexp(fraction, static_cast<int>(std::clamp<std::int64_t>(exponent, -4096, 4096)));
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// The determinant of each square matrix in a stack, computed in double. That of no rows is 1.
struct Det {
  static constexpr OpId id{"Det"};

  static Status plan(Planner& planner) {
    const Shape& shape = planner.shape(0);
    if (shape.rank() < 2 || shape.back() != shape[shape.rank() - 2])
      return invalid("shape {} does not end in a square matrix", shape);
    return planner.output(0, Shape(shape.axes(0, shape.rank() - 2)));
  }

  template <class T>
  static Status run(Context& context, In<T> x, Out<T> y) {
    const std::size_t side = x.shape().extent(x.shape().rank() - 1);
    const std::size_t size = side * side;
    TYKE_ASSIGN(double* const copies, context.scratch<double>(size * context.concurrency()));
    context.parallel_for(y.size(), size, [&](std::size_t begin, std::size_t end, std::size_t worker) {
      detail::StopMeter meter(context);
      for (std::size_t i = begin; i < end; ++i) {
        std::copy_n(x.data() + i * size, size, copies + worker * size);
        y[i] = static_cast<T>(detail::determinant(copies + worker * size, side, meter));
      }
    });
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
