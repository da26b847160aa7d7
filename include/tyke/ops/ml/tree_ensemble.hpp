#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/forest.hpp"
#include "tyke/ops/ml/scores.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Decision trees, given as a list of branches and a list of leaves that each vote for one target.
struct ai_onnx_ml_TreeEnsemble {
  static constexpr OpId id{"TreeEnsemble", "ai.onnx.ml"};

  std::span<const std::int64_t> tree_roots{};
  std::span<const std::int64_t> nodes_featureids{};
  std::span<const std::int64_t> nodes_truenodeids{};
  std::span<const std::int64_t> nodes_trueleafs{};
  std::span<const std::int64_t> nodes_falsenodeids{};
  std::span<const std::int64_t> nodes_falseleafs{};
  std::span<const std::int64_t> nodes_missing_value_tracks_true{};
  const TensorView* nodes_modes = nullptr;
  const TensorView* nodes_splits = nullptr;
  const TensorView* membership_values = nullptr;
  std::span<const std::int64_t> leaf_targetids{};
  const TensorView* leaf_weights = nullptr;
  std::optional<std::int64_t> n_targets{};
  std::int64_t aggregate_function = 1;
  std::int64_t post_transform = 0;

  void attributes(AttributeReader& read) {
    read("tree_roots", tree_roots);
    read("nodes_featureids", nodes_featureids);
    read("nodes_truenodeids", nodes_truenodeids);
    read("nodes_trueleafs", nodes_trueleafs);
    read("nodes_falsenodeids", nodes_falsenodeids);
    read("nodes_falseleafs", nodes_falseleafs);
    read("nodes_missing_value_tracks_true", nodes_missing_value_tracks_true);
    read("nodes_modes", nodes_modes);
    read("nodes_splits", nodes_splits);
    read("membership_values", membership_values);
    read("leaf_targetids", leaf_targetids);
    read("leaf_weights", leaf_weights);
    read("n_targets", n_targets);
    read("aggregate_function", aggregate_function);
    read("post_transform", post_transform);
    read.ignore("nodes_hitrates");
  }

  using State = detail::Forest;

  Status prepare(State& forest) const {
    if (aggregate_function < 0 || aggregate_function > static_cast<std::int64_t>(TreeAggregate::max)) {
      return invalid("aggregate_function {} is unknown", aggregate_function);
    }
    if (post_transform < 0 || post_transform > static_cast<std::int64_t>(PostTransform::probit)) {
      return invalid("post_transform {} is unknown", post_transform);
    }
    forest.aggregate = static_cast<TreeAggregate>(aggregate_function);
    TYKE_TRY(add_leaves(forest));
    TYKE_TRY(add_branches(forest));
    forest.roots = std::vector<std::uint32_t>(tree_roots.size());
    for (std::size_t i = 0; i < tree_roots.size(); ++i) {
      TYKE_ASSIGN(forest.roots[i], link_to(tree_roots[i], 0));
    }
    TYKE_TRY(forest.check());
    forest.lay_out();
    return {};
  }

  static Status plan(Planner& planner, const State& forest) {
    TYKE_ASSIGN(const auto rows, forest.rows_of(planner.shape(0)));
    return planner.output(0, rows.with_width(forest.targets));
  }

  Status run(Context& context, const State& forest, In<> x, Out<> y) const {
    return detail::for_each_row(context, x, forest.needs(), [&](const detail::RowBlock& rows) {
      forest.score(rows);
      for (std::size_t row = 0; row < rows.count; ++row) {
        detail::store_scores(forest.scores_of(rows, row), static_cast<PostTransform>(post_transform), y,
                             rows.first + row);
      }
    });
  }

 private:
  [[gnu::noinline]] Result<std::uint32_t> link_to(std::int64_t index, std::int64_t is_leaf) const {
    const std::size_t count = is_leaf != 0 ? leaf_targetids.size() : nodes_featureids.size();
    if (static_cast<std::uint64_t>(index) >= count) {
      return invalid("a tree leads to {} {}, but there are {}", is_leaf != 0 ? "leaf" : "node", index, count);
    }
    return static_cast<std::uint32_t>(index) + (is_leaf != 0 ? State::leaf_link : 0);
  }

  Status add_leaves(State& forest) const {
    TYKE_ASSIGN(const auto weights, detail::Column::numbers("leaf_weights", {leaf_weights}));
    TYKE_TRY(State::check_lengths("leaf_*", leaf_targetids.size(), {weights.size()}));
    forest.votes = std::vector<State::Vote>(weights.size());
    forest.first_votes = std::vector<std::uint32_t>(weights.size() + 1);
    for (std::uint32_t i = 0; i < weights.size(); ++i) {
      forest.votes[i] = {static_cast<std::size_t>(leaf_targetids[i]), weights.number(i)};
      forest.first_votes[i + 1] = i + 1;
      forest.targets = std::max(forest.targets, forest.votes[i].target + 1);
    }
    if (n_targets) forest.targets = static_cast<std::size_t>(*n_targets);
    return {};
  }

  Status add_branches(State& forest) const {
    using detail::Column;
    TYKE_ASSIGN(const Column modes, Column::numbers("nodes_modes", {nodes_modes}));
    TYKE_ASSIGN(const Column splits, Column::numbers("nodes_splits", {nodes_splits}));
    TYKE_ASSIGN(const Column members, Column::numbers("membership_values", {membership_values}));
    const auto& missing = nodes_missing_value_tracks_true;
    const std::size_t count = nodes_featureids.size();
    TYKE_TRY(State::check_lengths(
        "nodes_*", count,
        {modes.size(), splits.size(), nodes_truenodeids.size(), nodes_trueleafs.size(),
         nodes_falsenodeids.size(), nodes_falseleafs.size(), missing.empty() ? count : missing.size()}));
    forest.members = std::vector<double>(members.size() + 1, std::numeric_limits<double>::quiet_NaN());
    for (std::size_t i = 0; i < members.size(); ++i) forest.members[i] = members.number(i);

    forest.branches = std::vector<State::Branch>(count);
    std::size_t next_set = 0;
    for (std::size_t i = 0; i < count; ++i) {
      TYKE_ASSIGN(const std::int64_t number, detail::integer_at(*nodes_modes, i));
      if (number < 0 || number > static_cast<std::int64_t>(State::Mode::member))
        return invalid("node mode {} is unknown", number);
      const auto mode = static_cast<State::Mode>(number);
      double split = splits.number(i);
      if (mode == State::Mode::member) {
        if (next_set >= members.size()) return invalid("membership_values has no set for node {}", i);
        split = static_cast<double>(next_set);
        while (!std::isnan(forest.members[next_set])) ++next_set;
        ++next_set;
      }
      State::Branch& branch = forest.branches[i];
      TYKE_TRY(
          forest.set_test(branch, mode, nodes_featureids[i], split, !missing.empty() && missing[i] != 0));
      TYKE_ASSIGN(branch.links[0], link_to(nodes_falsenodeids[i], nodes_falseleafs[i]));
      TYKE_ASSIGN(branch.links[1], link_to(nodes_truenodeids[i], nodes_trueleafs[i]));
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
