#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>

#include "tyke/compute/reduce/accumulators.hpp"
#include "tyke/compute/reduce/softmax_row.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <std::floating_point T>
struct ExponentialBelow {
  T peak;

  template <FloatLanes V>
  V operator()(V x) const {
    return math::exp_nonpositive(x - math::all<V>(peak));
  }
};

/// The sum of exp(x - peak). No element may exceed `peak`.
template <std::floating_point T>
double sum_of_exponentials(const T* x, std::size_t count, T peak) {
  SumOf<T, ExponentialBelow<T>> sum;
  sum.add_row(x, count, {peak}, math::bottom<T>);
  return sum.result();
}

/// y = log(softmax(x)), where `y` may be `x`.
template <std::floating_point T>
void log_softmax_row(const T* x, T* y, std::size_t count) {
  const T peak = row_peak(x, count);
  const auto log_sum = static_cast<T>(std::log(sum_of_exponentials(x, count, peak)));
  transform_row(y, count, [=](RowStep<T> values) { return (values - peak) - log_sum; }, x);
}

}  // namespace tyke::detail::inline TYKE_ISA
