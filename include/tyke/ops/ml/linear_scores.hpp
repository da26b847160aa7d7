#pragma once

#include <cstddef>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/rows.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Fails unless there is a row of coefficients for each score, and an intercept for each or for none.
[[gnu::noinline]] inline Status check_linear(std::size_t coefficients, std::size_t intercepts,
                                             std::size_t scores, std::size_t features) {
  if (coefficients % scores == 0 && coefficients / scores == features &&
      (intercepts == 0 || intercepts == scores)) {
    return {};
  }
  return invalid("{} coefficients and {} intercepts do not give {} scores from {} features", coefficients,
                 intercepts, scores, features);
}

inline void linear_scores(std::span<const float> coefficients, std::span<const float> intercepts,
                          const RowBlock& row, std::span<double> scores) {
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = weighted_sum(coefficients.subspan(i * row.width, row.width), row.features);
    if (!intercepts.empty()) scores[i] += static_cast<double>(intercepts[i]);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
