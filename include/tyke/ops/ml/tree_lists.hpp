#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include "tyke/compute/move/key_table.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/forest.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Trees as TreeEnsembleClassifier and TreeEnsembleRegressor list them: nodes that are named by a tree id and
/// a node id, and votes, whose attributes start with "class_" in the one and "target_" in the other.
struct TreeLists {
  std::span<const std::int64_t> nodes_treeids{};
  std::span<const std::int64_t> nodes_nodeids{};
  std::span<const std::int64_t> nodes_featureids{};
  std::span<const std::int64_t> nodes_truenodeids{};
  std::span<const std::int64_t> nodes_falsenodeids{};
  std::span<const std::int64_t> nodes_missing_value_tracks_true{};
  std::span<const std::string_view> nodes_modes{};
  std::span<const float> nodes_values{};
  const TensorView* nodes_values_as_tensor = nullptr;
  std::span<const std::int64_t> vote_treeids{};
  std::span<const std::int64_t> vote_nodeids{};
  std::span<const std::int64_t> vote_ids{};
  std::span<const float> vote_weights{};
  const TensorView* vote_weights_as_tensor = nullptr;
  std::span<const float> base_values{};
  const TensorView* base_values_as_tensor = nullptr;

  /// Reads all but the votes.
  [[gnu::noinline]] void attributes(AttributeReader& read) {
    read("nodes_treeids", nodes_treeids);
    read("nodes_nodeids", nodes_nodeids);
    read("nodes_featureids", nodes_featureids);
    read("nodes_truenodeids", nodes_truenodeids);
    read("nodes_falsenodeids", nodes_falsenodeids);
    read("nodes_missing_value_tracks_true", nodes_missing_value_tracks_true);
    read("nodes_modes", nodes_modes);
    read("nodes_values", nodes_values);
    read("nodes_values_as_tensor", nodes_values_as_tensor);
    read("base_values", base_values);
    read("base_values_as_tensor", base_values_as_tensor);
    read.ignore("nodes_hitrates");
    read.ignore("nodes_hitrates_as_tensor");
  }
};

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

/// Builds a `Forest` in which node i of the lists is both branch i and leaf i, and links lead to the one that
/// it is.
class ForestBuilder {
 public:
  ForestBuilder(const ops::TreeLists& lists, Forest& forest)
      : lists_(lists), forest_(forest), nodes_(lists.nodes_nodeids.size()) {}

  /// The forest's `targets` must be set. Returns the base values, if any.
  [[gnu::noinline]] Result<Column> build() {
    TYKE_TRY(add_nodes());
    TYKE_TRY(add_votes());
    TYKE_TRY(forest_.check());
    add_roots();
    forest_.lay_out();
    return Column::numbers("base values", {lists_.base_values, lists_.base_values_as_tensor});
  }

 private:
  static Key key_of(std::int64_t tree, std::int64_t node) {
    return {.number = static_cast<std::uint64_t>(node), .group = static_cast<std::uint64_t>(tree)};
  }

  [[gnu::noinline]] Result<std::uint32_t> find(std::int64_t tree, std::int64_t node) const {
    const std::size_t position = nodes_.find(key_of(tree, node));
    if (position == KeyTable::absent) return invalid("tree {} has no node {}", tree, node);
    return static_cast<std::uint32_t>(position);
  }

  bool is_leaf(std::size_t position) const { return lists_.nodes_modes[position] == "LEAF"; }
  std::uint32_t link_to(std::uint32_t position) const {
    return position + (is_leaf(position) ? Forest::leaf_link : 0);
  }

  static Result<Forest::Mode> mode_named(std::string_view name) {
    static constexpr char names[][11] = {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE",
                                         "BRANCH_GT",  "BRANCH_EQ", "BRANCH_NEQ"};
    for (std::size_t i = 0; i < std::size(names); ++i) {
      if (name == names[i]) return static_cast<Forest::Mode>(i);
    }
    return invalid("node mode '{}' is unknown", name);
  }

  Status add_nodes() {
    TYKE_ASSIGN(const Column splits,
                Column::numbers("node values", {lists_.nodes_values, lists_.nodes_values_as_tensor}));
    const auto& missing = lists_.nodes_missing_value_tracks_true;
    const std::size_t count = lists_.nodes_nodeids.size();
    TYKE_TRY(Forest::check_lengths(
        "nodes_*", count,
        {lists_.nodes_treeids.size(), lists_.nodes_featureids.size(), lists_.nodes_truenodeids.size(),
         lists_.nodes_falsenodeids.size(), lists_.nodes_modes.size(), splits.size(),
         missing.empty() ? count : missing.size()}));
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t& position = nodes_[key_of(lists_.nodes_treeids[i], lists_.nodes_nodeids[i])];
      if (position != KeyTable::absent) {
        return invalid("tree {} has node {} twice", lists_.nodes_treeids[i], lists_.nodes_nodeids[i]);
      }
      position = i;
    }
    forest_.branches = std::vector<Forest::Branch>(count);
    parents_ = std::vector<std::uint32_t>(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (is_leaf(i)) continue;
      TYKE_ASSIGN(const Forest::Mode mode, mode_named(lists_.nodes_modes[i]));
      Forest::Branch& branch = forest_.branches[i];
      TYKE_TRY(forest_.set_test(branch, mode, lists_.nodes_featureids[i], splits.number(i),
                                !missing.empty() && missing[i] != 0));
      for (std::size_t side = 0; side < 2; ++side) {
        const auto& children = side == 0 ? lists_.nodes_falsenodeids : lists_.nodes_truenodeids;
        TYKE_ASSIGN(const std::uint32_t child, find(lists_.nodes_treeids[i], children[i]));
        branch.links[side] = link_to(child);
        ++parents_[child];
      }
    }
    return {};
  }

  /// Sorts the votes by leaf, by counting.
  Status add_votes() {
    TYKE_ASSIGN(const Column weights,
                Column::numbers("weights", {lists_.vote_weights, lists_.vote_weights_as_tensor}));
    const std::size_t count = weights.size();
    TYKE_TRY(Forest::check_lengths(
        "leaves'", count, {lists_.vote_treeids.size(), lists_.vote_nodeids.size(), lists_.vote_ids.size()}));
    std::vector<std::uint32_t> leaves(count);
    std::vector<std::uint32_t>& first = forest_.first_votes = std::vector<std::uint32_t>(parents_.size() + 1);
    for (std::size_t i = 0; i < count; ++i) {
      TYKE_ASSIGN(leaves[i], find(lists_.vote_treeids[i], lists_.vote_nodeids[i]));
      ++first[leaves[i]];
    }
    for (std::size_t leaf = 1; leaf < first.size(); ++leaf) first[leaf] += first[leaf - 1];
    forest_.votes = std::vector<Forest::Vote>(count);
    for (std::size_t i = count; i-- != 0;) {
      forest_.votes[--first[leaves[i]]] = {static_cast<std::size_t>(lists_.vote_ids[i]), weights.number(i)};
    }
    return {};
  }

  /// A tree's root is its first node that has no parent.
  void add_roots() {
    KeyTable rooted(parents_.size());
    for (std::uint32_t i = 0; i < parents_.size(); ++i) {
      if (parents_[i] != 0) continue;
      std::size_t& root = rooted[key_of(lists_.nodes_treeids[i], 0)];
      if (root == KeyTable::absent) forest_.roots.push_back(link_to(i));
      root = i;
    }
  }

  const ops::TreeLists& lists_;
  Forest& forest_;
  KeyTable nodes_;
  std::vector<std::uint32_t> parents_;
};

}  // namespace tyke::detail::inline TYKE_ISA
