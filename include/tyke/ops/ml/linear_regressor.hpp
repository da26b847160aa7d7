#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/linear_scores.hpp"
#include "tyke/ops/ml/scores.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A linear function of the features for each target.
struct ai_onnx_ml_LinearRegressor {
  static constexpr OpId id{"LinearRegressor", "ai.onnx.ml"};

  std::span<const float> coefficients{};
  std::span<const float> intercepts{};
  std::int64_t targets = 1;
  PostTransform post_transform = PostTransform::none;

  void attributes(AttributeReader& read) {
    read("coefficients", coefficients);
    read("intercepts", intercepts);
    read("targets", targets);
    detail::read_post_transform(read, post_transform);
  }

  Status plan(Planner& planner) const {
    if (targets <= 0) return invalid("targets is {}, but must be positive", targets);
    TYKE_ASSIGN(const auto rows, detail::FeatureRows::of(planner.shape(0)));
    const auto scores = static_cast<std::size_t>(targets);
    TYKE_TRY(detail::check_linear(coefficients.size(), intercepts.size(), scores, rows.width));
    return planner.output(0, rows.with_width(scores));
  }

  Status run(Context& context, In<> x, Out<float> y) const {
    const auto scores = static_cast<std::size_t>(targets);
    return detail::for_each_row(context, x, {scores, coefficients.size()}, [&](const detail::RowBlock& row) {
      detail::linear_scores(coefficients, intercepts, row, {row.work, scores});
      detail::store_scores({row.work, scores}, post_transform, y, row.first);
    });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
