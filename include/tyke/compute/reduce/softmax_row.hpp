#pragma once

// Softmax of one contiguous row of float or double, whole and in the steps that a tiled caller needs.

#include <algorithm>
#include <concepts>
#include <cstddef>

#include "tyke/compute/math/math.hpp"
#include "tyke/compute/math/row.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The largest element that is not NaN; minus infinity if there is none.
template <std::floating_point T>
[[gnu::flatten]] T row_peak(const T* x, std::size_t count) {
  if constexpr (optimize_for_size) {
    T peak = math::bottom<T>;
    for (std::size_t i = 0; i < count; ++i) peak = x[i] > peak ? x[i] : peak;
    return peak;
  }
  const auto larger = [](auto peak, auto values) { return math::at_least(peak, values); };
  const RowStep<T> peaks = fold_row(x, count, math::bottom<T>, math::bottom<T>, larger, larger);
  if constexpr (Scalar<RowStep<T>>) {
    return peaks;
  } else {
    return xsimd::reduce_max(peaks);
  }
}

/// Stores exp(x - peak) in `y`, which may be `x`, and returns the sum. No element may exceed `peak`.
template <std::floating_point T>
[[gnu::flatten]] T row_exponentials(const T* x, T* y, std::size_t count, T peak) {
  using V = RowStep<T>;
  double total = 0;
  for (std::size_t first = 0; first < count; first += terms_per_float_sum) {
    const std::size_t last = std::min(count, first + terms_per_float_sum);
    V sum(T{0});
    std::size_t i = first;
    for (; i + lane_count<V> <= last; i += lane_count<V>) {
      const V power = math::exp_nonpositive(load<V>(x + i) - peak);
      store(power, y + i);
      sum += power;
    }
    if (i != last) {
      const V power = math::exp_nonpositive(load_first<V>(x + i, last - i, math::bottom<T>) - peak);
      store_first(power, y + i, last - i);
      sum += power;
    }
    total += static_cast<double>(sum_lanes(sum));
  }
  return static_cast<T>(total);
}

/// y = x * factor, where `y` may be `x`.
template <std::floating_point T>
void scale_row(const T* x, T* y, std::size_t count, T factor) {
  if constexpr (optimize_for_size) {
    for (std::size_t i = 0; i < count; ++i) y[i] = x[i] * factor;
    return;
  }
  transform_row(y, count, [factor](RowStep<T> values) { return values * factor; }, x);
}

/// y = softmax(x), where `y` may be `x`. It is all NaN if x has a NaN or +infinity, or only -infinity.
template <std::floating_point T>
[[gnu::flatten]] void softmax_row(const T* x, T* y, std::size_t count) {
  scale_row(y, y, count, 1 / row_exponentials(x, y, count, row_peak(x, count)));
}

}  // namespace tyke::detail::inline TYKE_ISA
