#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/scores.hpp"
#include "tyke/ops/ml/tree_lists.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The combined votes of decision trees for each target, plus its base value.
struct ai_onnx_ml_TreeEnsembleRegressor {
  static constexpr OpId id{"TreeEnsembleRegressor", "ai.onnx.ml"};

  TreeLists trees{};
  std::int64_t n_targets = 1;
  TreeAggregate aggregate_function = TreeAggregate::sum;
  PostTransform post_transform = PostTransform::none;

  void attributes(AttributeReader& read) {
    trees.attributes(read);
    read("target_treeids", trees.vote_treeids);
    read("target_nodeids", trees.vote_nodeids);
    read("target_ids", trees.vote_ids);
    read("target_weights", trees.vote_weights);
    read("target_weights_as_tensor", trees.vote_weights_as_tensor);
    read("n_targets", n_targets);
    read("aggregate_function", aggregate_function, "AVERAGE|SUM|MIN|MAX");
    detail::read_post_transform(read, post_transform);
  }

  struct State {
    detail::Forest forest;
    detail::Column base;
  };

  Status prepare(State& state) const {
    if (n_targets <= 0) return invalid("n_targets is {}, but must be positive", n_targets);
    state.forest.targets = static_cast<std::size_t>(n_targets);
    state.forest.aggregate = aggregate_function;
    TYKE_ASSIGN(state.base, detail::ForestBuilder(trees, state.forest).build());
    if (state.base.size() == 0 || state.base.size() == state.forest.targets) return {};
    return invalid("there are {} base values for {} targets", state.base.size(), n_targets);
  }

  static Status plan(Planner& planner, const State& state) {
    TYKE_ASSIGN(const auto rows, state.forest.rows_of(planner.shape(0)));
    return planner.output(0, rows.with_width(state.forest.targets));
  }

  Status run(Context& context, const State& state, In<> x, Out<float> y) const {
    return detail::for_each_row(context, x, state.forest.needs(), [&](const detail::RowBlock& rows) {
      state.forest.score(rows);
      for (std::size_t row = 0; row < rows.count; ++row) {
        const std::span<double> scores = state.forest.scores_of(rows, row);
        for (std::size_t i = 0; i < state.base.size(); ++i) scores[i] += state.base.number(i);
        detail::store_scores(scores, post_transform, y, rows.first + row);
      }
    });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
