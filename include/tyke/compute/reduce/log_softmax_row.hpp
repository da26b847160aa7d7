#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>

#include "tyke/compute/reduce/accumulators.hpp"
#include "tyke/compute/reduce/softmax_row.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// exp(x - peak), but 0 for an element that equals the peak.
template <std::floating_point T>
struct ExponentialBelow {
  T peak;

  template <FloatLanes V>
  V operator()(V x) const {
    const V gap = x - math::all<V>(peak);
    return math::select(gap == math::all<V>(0), math::all<V>(0), math::exp_nonpositive(gap));
  }
};

/// 1 for an element that equals the peak, and else 0.
template <std::floating_point T>
struct OneAtPeak {
  T peak;

  template <FloatLanes V>
  V operator()(V x) const {
    return math::select(x == math::all<V>(peak), math::all<V>(1), math::all<V>(0));
  }
};

/// The sum of exp(x - peak), less the 1 that `peak`, the largest element, adds. That 1 never enters the sum,
/// where it would round away the small terms that make up the logarithm of a nearly certain class.
template <std::floating_point T>
double exponentials_beside_peak(const T* x, std::size_t count, T peak) {
  SumOf<T, ExponentialBelow<T>> below;
  below.add_row(x, count, {peak}, math::bottom<T>);
  SumOf<T, OneAtPeak<T>> peaks;
  peaks.add_row(x, count, {peak}, math::bottom<T>);
  return below.result() + (peaks.result() - 1);
}

/// y = log(softmax(x)), where `y` may be `x`.
template <std::floating_point T>
void log_softmax_row(const T* x, T* y, std::size_t count) {
  const T peak = row_peak(x, count);
  const auto log_sum = static_cast<T>(std::log1p(exponentials_beside_peak(x, count, peak)));
  transform_row(y, count, [=](RowStep<T> values) { return (values - peak) - log_sum; }, x);
}

}  // namespace tyke::detail::inline TYKE_ISA
