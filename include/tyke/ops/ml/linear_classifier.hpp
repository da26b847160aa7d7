#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/linear_scores.hpp"
#include "tyke/ops/ml/scores.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A linear score for each class. Two classes may share one score s, which stands for (-s, s).
struct ai_onnx_ml_LinearClassifier {
  static constexpr OpId id{"LinearClassifier", "ai.onnx.ml"};

  std::span<const float> coefficients{};
  std::span<const float> intercepts{};
  std::span<const std::int64_t> classlabels_ints{};
  std::span<const std::string_view> classlabels_strings{};
  PostTransform post_transform = PostTransform::none;

  void attributes(AttributeReader& read) {
    read("coefficients", coefficients);
    read("intercepts", intercepts);
    read("classlabels_ints", classlabels_ints);
    read("classlabels_strings", classlabels_strings);
    detail::read_post_transform(read, post_transform);
    read.ignore("multi_class");  // it says how the model was trained
  }

  struct State {
    detail::Column labels;
  };
  struct Plan {
    bool shares_score;
  };

  Status prepare(Preparer& preparer, State& state) const {
    TYKE_ASSIGN(state.labels, detail::class_labels(preparer, classlabels_ints, classlabels_strings));
    return {};
  }

  Status plan(Planner& planner, const State& state, Plan& plan) const {
    TYKE_ASSIGN(const auto rows, detail::FeatureRows::of(planner.shape(0)));
    const std::size_t classes = state.labels.size();
    plan.shares_score = classes == 2 && coefficients.size() == rows.width && intercepts.size() < 2;
    TYKE_TRY(detail::check_linear(coefficients.size(), intercepts.size(), plan.shares_score ? 1 : classes,
                                  rows.width));
    return detail::plan_classes(planner, rows, classes);
  }

  Status run(Context& context, const State& state, const Plan& plan) const {
    const auto score = [&](const detail::RowBlock& row, std::size_t* chosen) {
      const std::span<double> scores(row.work, state.labels.size());
      detail::linear_scores(coefficients, intercepts, row, scores.subspan(plan.shares_score ? 1 : 0));
      if (plan.shares_score) scores[0] = -scores[1];
      *chosen = detail::top_class(scores);
      detail::store_scores(scores, post_transform, context.output(1), row.first);
    };
    return detail::classify(context, state.labels, {state.labels.size(), coefficients.size()}, score);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
