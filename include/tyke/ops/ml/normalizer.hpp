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
      for (std::size_t i = 0; i < row.width; ++i) {
        y[row.first * row.width + i] =
            static_cast<float>(divisor == 0 ? row.features[i] : row.features[i] / divisor);
      }
    });
  }

 private:
  double divisor_of(std::span<const double> row) const {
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
