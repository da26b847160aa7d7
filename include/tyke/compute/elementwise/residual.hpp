#pragma once

#include <cstddef>

#include "tyke/compute/elementwise/broadcast_index.hpp"
#include "tyke/compute/math/activation.hpp"
#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Gives output 0 the shape of a result plus input `residual`, which may be omitted.
inline Status plan_sum(Planner& planner, const Shape& result, std::size_t residual) {
  if (!planner.has_input(residual)) return planner.output(0, result);
  TYKE_ASSIGN(const Shape shape, broadcast_shapes(result, planner.shape(residual)));
  return planner.output(0, shape);
}

/// y = activation(sums + residual), where both broadcast, the residual may be omitted, and `sums` may be y.
template <class T>
void add_and_activate(Context& context, const T* sums, const Shape& shape, In<T> residual,
                      const Activation& activation, Out<T> y) {
  if (!residual && activation.kind == Activation::Kind::none) return;
  const std::size_t width = y.shape().extent(y.shape().rank() - 1);
  const auto step_of = [](const Shape& of) { return of.rank() != 0 && of.back() != 1 ? std::size_t{1} : 0; };
  const bool alike = !optimize_for_size && shape == y.shape() && residual.shape() == shape;
  context.parallel_for(y.size() / width, width, [&](std::size_t begin, std::size_t end, std::size_t) {
    T* const first = y.data() + begin * width;
    const std::size_t count = (end - begin) * width;
    if (residual && alike) {
      transform_row(
          first, count, [](auto a, auto b) { return a + b; }, sums + begin * width,
          residual.data() + begin * width);
    } else if (residual) {
      const std::size_t sums_step = step_of(shape);
      const std::size_t residual_step = step_of(residual.shape());
      for (std::size_t row = begin * width; row < end * width; row += width) {
        const T* const a = sums + broadcast_source(row, shape, y.shape());
        const T* const b = residual.data() + broadcast_source(row, residual.shape(), y.shape());
        for (std::size_t i = 0; i < width; ++i) y[row + i] = a[i * sums_step] + b[i * residual_step];
      }
    }
    activate(activation, first, count);
  });
}

}  // namespace tyke::detail::inline TYKE_ISA
