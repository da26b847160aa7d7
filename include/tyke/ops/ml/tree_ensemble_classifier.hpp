#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/scores.hpp"
#include "tyke/ops/ml/tree_lists.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The sum of decision trees' votes for each class, and the label of the class with the most.
///
/// Exporters give two classes one score s, with every vote on class id 0. It stands for (1 - s, s) if it is a
/// probability, which is where no weight is negative and no transform but PROBIT follows, and else for (-s,
/// s).
struct ai_onnx_ml_TreeEnsembleClassifier {
  static constexpr OpId id{"TreeEnsembleClassifier", "ai.onnx.ml"};

  TreeLists trees{};
  std::span<const std::int64_t> classlabels_int64s{};
  std::span<const std::string_view> classlabels_strings{};
  PostTransform post_transform = PostTransform::none;

  void attributes(AttributeReader& read) {
    trees.attributes(read);
    read("class_treeids", trees.vote_treeids);
    read("class_nodeids", trees.vote_nodeids);
    read("class_ids", trees.vote_ids);
    read("class_weights", trees.vote_weights);
    read("class_weights_as_tensor", trees.vote_weights_as_tensor);
    read("classlabels_int64s", classlabels_int64s);
    read("classlabels_strings", classlabels_strings);
    detail::read_post_transform(read, post_transform);
  }

  struct State {
    detail::Forest forest;
    detail::Column labels;
    detail::Column base;
    bool shares_score = false;
    bool is_probability = false;
  };

  Status prepare(Preparer& preparer, State& state) const {
    TYKE_ASSIGN(state.labels, detail::class_labels(preparer, classlabels_int64s, classlabels_strings));
    const std::size_t classes = state.forest.targets = state.labels.size();
    TYKE_ASSIGN(state.base, detail::ForestBuilder(trees, state.forest).build());
    state.shares_score = classes == 2;
    state.is_probability = post_transform == PostTransform::none || post_transform == PostTransform::probit;
    for (const detail::Forest::Vote& vote : state.forest.votes) {
      state.shares_score = state.shares_score && vote.target == 0;
      state.is_probability = state.is_probability && vote.weight >= 0;
    }
    const std::size_t bases = state.base.size();
    if (bases == 0 || bases == classes || (bases == 1 && classes == 2)) return {};
    return invalid("there are {} base values for {} classes", bases, classes);
  }

  static Status plan(Planner& planner, const State& state) {
    TYKE_ASSIGN(const auto rows, state.forest.rows_of(planner.shape(0)));
    return detail::plan_classes(planner, rows, state.labels.size());
  }

  Status run(Context& context, const State& state) const {
    const auto score = [&](const detail::RowBlock& rows, std::size_t* chosen) {
      state.forest.score(rows);
      for (std::size_t row = 0; row < rows.count; ++row) {
        const std::span<double> scores = state.forest.scores_of(rows, row);
        for (std::size_t i = 0; i < state.base.size(); ++i) scores[i] += state.base.number(i);
        if (state.shares_score) {
          scores[1] = scores[0];
          scores[0] = state.is_probability ? 1 - scores[1] : -scores[1];
        }
        chosen[row] = detail::top_class(scores);
        detail::store_scores(scores, post_transform, context.output(1), rows.first + row);
      }
    };
    return detail::classify(context, state.labels, state.forest.needs(), score);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
