#pragma once

// Means, variances and normalisation of contiguous rows of float or double.

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/accumulators.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <std::floating_point T>
struct SquaredDeviation {
  T centre;

  template <FloatLanes V>
  V operator()(V x) const {
    const V deviation = x - math::all<V>(centre);
    return deviation * deviation;
  }
};

/// What a normalisation subtracts before it scales.
enum class Centre : std::uint8_t { mean, zero };

/// Elements in `count` rows of one `length`, which start `stride` elements apart.
struct Rows {
  std::size_t length;
  std::size_t count = 1;
  std::size_t stride = 0;
};

template <std::floating_point T>
struct Moments {
  T mean = 0;
  double variance = 0;

  double inverse_deviation(float epsilon) const {
    return 1 / std::sqrt(variance + static_cast<double>(epsilon));
  }
};

/// The centre, and the mean square of the deviations from it. Taking them in two passes keeps a large mean
/// from swamping a small variance. They are NaN for no elements.
template <std::floating_point T>
[[gnu::noinline]] Moments<T> moments_of(const T* x, Rows rows, Centre centre = Centre::mean) {
  const double share = 1 / static_cast<double>(rows.length * rows.count);
  if (rows.length == 0) rows.count = 0;
  Moments<T> moments;
  if (centre == Centre::mean) {
    SumOf<T> sum;
    for (std::size_t row = 0; row < rows.count; ++row) sum.add_row(x + row * rows.stride, rows.length);
    moments.mean = static_cast<T>(sum.result() / static_cast<double>(rows.length * rows.count));
  }
  SumOf<T, SquaredDeviation<T>> squares;
  for (std::size_t row = 0; row < rows.count; ++row) {
    squares.add_row(x + row * rows.stride, rows.length, {moments.mean}, moments.mean);
  }
  moments.variance = squares.result() * share;
  return moments;
}

/// y = (x - mean) * factor + bias, where `y` may be `x`.
template <std::floating_point T>
void rescale_row(const T* x, T* y, std::size_t count, T mean, T factor, T bias) {
  using V = RowStep<T>;
  transform_row(y, count, [=](V values) { return math::multiply_add(values - mean, V(factor), V(bias)); }, x);
}

/// The statistics that LayerNormalization can give.
template <std::floating_point T>
struct RowStatistics {
  T mean;
  T inverse_deviation;
};

/// y = (x - centre) / sqrt(variance + epsilon) * scale + bias, where `y` may be `x` and `bias` may be null.
template <std::floating_point T>
RowStatistics<T> normalize_row(const T* x, T* y, std::size_t count, const T* scale, const T* bias,
                               float epsilon, Centre centre) {
  using V = RowStep<T>;
  const Moments<T> moments = moments_of(x, {count}, centre);
  const auto factor = static_cast<T>(moments.inverse_deviation(epsilon));
  const auto standard = [mean = moments.mean, factor](V values) { return (values - mean) * factor; };
  if (bias != nullptr) {
    transform_row(
        y, count, [=](V values, V a, V b) { return math::multiply_add(standard(values), a, b); }, x, scale,
        bias);
  } else {
    transform_row(y, count, [=](V values, V a) { return standard(values) * a; }, x, scale);
  }
  return {moments.mean, factor};
}

}  // namespace tyke::detail::inline TYKE_ISA
