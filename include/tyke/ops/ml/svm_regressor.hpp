#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/linear_scores.hpp"
#include "tyke/ops/ml/scores.hpp"
#include "tyke/ops/ml/support_vectors.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A weighted sum of kernel values, or of the features if there are no support vectors, plus `rho`.
/// With `one_class` the result is 1 where that is positive, and -1 elsewhere.
struct ai_onnx_ml_SVMRegressor {
  static constexpr OpId id{"SVMRegressor", "ai.onnx.ml"};

  SupportVectors vectors{};
  std::span<const float> coefficients{};
  std::span<const float> rho{};
  std::int64_t n_supports = 0;
  bool one_class = false;
  PostTransform post_transform = PostTransform::none;

  void attributes(AttributeReader& read) {
    vectors.attributes(read);
    read("coefficients", coefficients);
    read("rho", rho);
    read("n_supports", n_supports);
    read("one_class", one_class);
    detail::read_post_transform(read, post_transform);
  }

  Status plan(Planner& planner) const {
    TYKE_ASSIGN(const auto rows, detail::FeatureRows::of(planner.shape(0)));
    const auto count = static_cast<std::size_t>(n_supports);
    if (count == 0) {
      TYKE_TRY(detail::check_linear(coefficients.size(), 0, 1, rows.width));
    } else if (coefficients.size() != count) {
      return invalid("there are {} coefficients for {} support vectors", coefficients.size(), n_supports);
    } else {
      TYKE_TRY(vectors.check(count, rows.width));
    }
    return planner.output(0, rows.with_width(1));
  }

  Status run(Context& context, In<> x, Out<float> y) const {
    const auto count = static_cast<std::size_t>(n_supports);
    return detail::for_each_row(
        context, x, {count, vectors.support_vectors.size()}, [&](const detail::RowBlock& row) {
          vectors.compare({row.features, row.width}, {row.work, count});
          double score = detail::weighted_sum(coefficients, count != 0 ? row.work : row.features);
          if (!rho.empty()) score += static_cast<double>(rho[0]);
          if (one_class) score = score > 0 ? 1 : -1;
          detail::store_scores({&score, 1}, post_transform, y, row.first);
        });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
