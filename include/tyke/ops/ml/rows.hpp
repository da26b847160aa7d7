#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"
#include "tyke/ops/ml/column.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// An input of shape [N, F], or [F] for one row.
struct FeatureRows {
  std::size_t count = 0;
  std::size_t width = 0;

  [[gnu::noinline]] static Result<FeatureRows> of(const Shape& shape) {
    if (shape.rank() != 1 && shape.rank() != 2)
      return invalid("expected [N, F] or [F], but got shape {}", shape);
    return FeatureRows{shape.count(0, shape.rank() - 1), shape.extent(shape.rank() - 1)};
  }

  Shape with_width(std::size_t columns) const {
    return {static_cast<std::int64_t>(count), static_cast<std::int64_t>(columns)};
  }
};

/// Some consecutive rows, as a model's task gets them.
struct RowBlock {
  std::size_t first;
  std::size_t count;
  std::size_t width;
  const double* features;  ///< `width` for each row.
  double* work;            ///< Uninitialised, as many for each row as were asked for.
  StopMeter& meter;
};

struct RowNeeds {
  std::size_t work = 0;   ///< Doubles for each row.
  std::size_t cost = 0;   ///< Of one row, as for `parallel_for`.
  std::size_t block = 1;  ///< The most rows in one task.
};

/// Calls `task` on all rows of `x`, converted to double, on several threads, until the run stops.
[[gnu::noinline]] inline Status for_each_row(Context& context, const TensorView& x, RowNeeds needs,
                                             FunctionRef<void(const RowBlock&)> task) {
  TYKE_ASSIGN(const FeatureRows rows, FeatureRows::of(x.shape));
  const std::size_t block = std::min(needs.block, rows.count);
  const std::size_t share = round_up(block * (rows.width + needs.work), buffer_alignment / sizeof(double));
  TYKE_ASSIGN(double* const memory, context.scratch<double>(share * context.concurrency()));
  const Converter convert(x.type, ElementType::float64);
  context.parallel_for(
      rows.count, needs.cost + rows.width, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        double* const features = memory + worker * share;
        StopMeter meter(context);
        for (std::size_t first = begin; first < end && !meter.stops(needs.cost); first += block) {
          const std::size_t count = std::min(block, end - first);
          if (x.type == ElementType::int64) {  // `Column` keeps those past 2^53 in order
            for (std::size_t i = 0; i < count * rows.width; ++i)
              features[i] = Column(x).number(first * rows.width + i);
          } else {
            convert(x.data, first * rows.width, features, 0, count * rows.width);
          }
          task({first, count, rows.width, features, features + block * rows.width, meter});
        }
      });
  return {};
}

/// The sum of `term(i)` below `count`, in several chains that the compiler can make a vector.
template <class Term>
double sum_of(std::size_t count, Term term) {
  constexpr std::size_t chains = 32;
  double sums[chains]{};
  std::size_t i = 0;
  for (; i + chains <= count; i += chains) {
    for (std::size_t k = 0; k < chains; ++k) sums[k] += term(i + k);
  }
  double sum = 0;
  for (std::size_t k = 0; i != 0 && k < chains; ++k) sum += sums[k];
  for (; i < count; ++i) sum += term(i);
  return sum;
}

/// The sum of `weights[i] * values[i]`.
inline double weighted_sum(std::span<const float> weights, const double* values) {
  return sum_of(weights.size(), [&](std::size_t i) { return static_cast<double>(weights[i]) * values[i]; });
}

/// Fails unless a list has one value for all features, or one for each position on the last axis.
[[gnu::noinline]] inline Status check_per_feature(const char* name, std::size_t length, const Shape& shape) {
  if (length == 1 || (shape.rank() != 0 && length == shape.extent(shape.rank() - 1))) return {};
  return invalid("'{}' has {} values, but needs one, or one for each feature of shape {}", name, length,
                 shape);
}

}  // namespace tyke::detail::inline TYKE_ISA
