#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/rows.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Divides each row by its largest element, or by its L1 or L2 norm, unless that is zero.
struct ai_onnx_ml_Normalizer {
  static constexpr OpId id{"Normalizer", "ai.onnx.ml"};

  enum class Norm : std::uint8_t { max, l1, l2 };
  Norm norm = Norm::max;

  void attributes(AttributeReader& read) { read("norm", norm, "MAX|L1|L2"); }

  static Status plan(Planner& planner) {
    TYKE_TRY(detail::FeatureRows::of(planner.shape(0)).status());
    return planner.output(0, planner.shape(0));
  }

  Status run(Context& context, In<> x, Out<float> y) const {
    return detail::for_each_row(context, x, {}, [&](const detail::RowBlock& row) {
      const double divisor = divisor_of({row.features, row.width});
      divide(row.features, divisor == 0 ? 1 : divisor, y.data() + row.first * row.width, row.width);
    });
  }

 private:
  static void divide(const double* row, double divisor, float* target, std::size_t count) {
    constexpr std::size_t group = 8;  // a fixed count, which the compiler makes a vector
    std::size_t i = 0;
    for (; i + group <= count; i += group) {
      for (std::size_t k = 0; k < group; ++k) target[i + k] = static_cast<float>(row[i + k] / divisor);
    }
    for (; i < count; ++i) target[i] = static_cast<float>(row[i] / divisor);
  }

  double divisor_of(std::span<const double> row) const {
    if (norm == Norm::max) return careful_divisor_of(row);
    const double sum = norm == Norm::l1
                           ? detail::sum_of(row.size(), [&](std::size_t i) { return std::fabs(row[i]); })
                           : detail::sum_of(row.size(), [&](std::size_t i) { return row[i] * row[i]; });
    if (!(sum > 1e-280 && sum < 1e280)) return careful_divisor_of(row);
    return norm == Norm::l1 ? sum : std::sqrt(sum);
  }

  double careful_divisor_of(std::span<const double> row) const {
    double largest = -std::numeric_limits<double>::infinity();
    for (const double value : row) {
      if (std::isnan(value)) return value;
      largest = std::max(largest, norm == Norm::max ? value : std::fabs(value));
    }
    if (norm == Norm::max || largest == 0 || std::isinf(largest)) return largest;
    double sum = 0;  // in units of the largest, so that no square overflows or vanishes
    for (const double value : row) {
      const double share = std::fabs(value) / largest;
      sum += norm == Norm::l1 ? share : share * share;
    }
    return largest * (norm == Norm::l1 ? sum : std::sqrt(sum));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
