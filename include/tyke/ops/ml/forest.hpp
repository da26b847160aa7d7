#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/rows.hpp"
#include "tyke/ops/ml/threshold_trees.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// How the trees' votes for one target are combined.
enum class TreeAggregate : std::uint8_t { average, sum, min, max };

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

/// Decision trees, whichever operator described them. Fill the members, then call `check` and `lay_out`.
struct Forest {
  /// The comparisons, in the order in which the operators number and name them.
  enum class Mode : std::uint8_t { less_equal, less, greater_equal, greater, equal, not_equal, member };

  /// Added to a link that leads to a leaf instead of a branch.
  static constexpr std::uint32_t leaf_link = std::uint32_t{1} << 31U;

  struct Branch {
    double split = 0;  ///< For `Mode::member`, where its set starts in `members`.
    std::uint32_t feature = 0;
    std::uint32_t links[2] = {leaf_link, leaf_link};  ///< For false and for true.
    std::uint8_t true_for = 0;                        ///< A bit for each of: less, equal, greater, missing.
    bool tests_membership = false;
  };

  struct Vote {
    std::size_t target = 0;
    double weight = 0;
  };

  std::vector<std::uint32_t> roots;  ///< Links.
  std::vector<Branch> branches;
  std::vector<std::uint32_t> first_votes;  ///< For each leaf, and then the number of votes.
  std::vector<Vote> votes;
  std::vector<double> members;  ///< Sets, each ended by NaN.
  ThresholdTrees quick;         ///< The same trees, or none.
  std::size_t targets = 0;
  std::size_t features_needed = 0;
  ops::TreeAggregate aggregate = ops::TreeAggregate::sum;

  /// Fails unless each of these attributes has `length` values, and links can hold that.
  [[gnu::noinline]] static Status check_lengths(const char* prefix, std::size_t length,
                                                std::initializer_list<std::size_t> others) {
    if (length >= leaf_link)
      return fail(Code::unsupported, "the {} attributes have {} values, too many", prefix, length);
    for (const std::size_t other : others) {
      if (other != length)
        return invalid("the {} attributes have different lengths, {} and {}", prefix, length, other);
    }
    return {};
  }

  [[gnu::noinline]] Status set_test(Branch& branch, Mode mode, std::int64_t feature, double split,
                                    bool true_if_missing) {
    constexpr std::uint8_t true_for[] = {0b011, 0b001, 0b110, 0b100, 0b010, 0b101, 0b010};
    if (feature < 0 || feature >= leaf_link) return invalid("feature id {} is out of range", feature);
    branch.split = split;
    branch.feature = static_cast<std::uint32_t>(feature);
    branch.true_for = true_for[static_cast<std::size_t>(mode)] | (true_if_missing ? 0b1000 : 0);
    branch.tests_membership = mode == Mode::member;
    features_needed = std::max<std::size_t>(features_needed, branch.feature + 1);
    return {};
  }

  /// Fails for a vote that has no target, and for a cycle: removing the branches that nothing leads to must
  /// remove all of them in the end.
  [[gnu::noinline]] Status check() const {
    for (const Vote& vote : votes) {
      if (vote.target >= targets) {
        return invalid("a leaf votes for target {}, but there are {}", static_cast<std::int64_t>(vote.target),
                       targets);
      }
    }
    std::vector<std::uint32_t> parents(branches.size());
    for (const Branch& branch : branches) {
      for (const std::uint32_t link : branch.links) {
        if (link < leaf_link) ++parents[link];
      }
    }
    std::vector<std::uint32_t> removed(branches.size());
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < branches.size(); ++i) {
      if (parents[i] == 0) removed[count++] = i;
    }
    for (std::size_t i = 0; i < count; ++i) {
      for (const std::uint32_t link : branches[removed[i]].links) {
        if (link < leaf_link && --parents[link] == 0) removed[count++] = link;
      }
    }
    return count == branches.size() ? Status() : invalid("a tree has a cycle");
  }

  [[gnu::noinline]] Result<FeatureRows> rows_of(const Shape& shape) const {
    TYKE_ASSIGN(const FeatureRows rows, FeatureRows::of(shape));
    if (rows.width < features_needed)
      return invalid("the trees need {} features, but got {}", features_needed, rows.width);
    return rows;
  }

  /// Several rows go through one tree before the next, which keeps the tree in cache.
  RowNeeds needs() const { return {.work = 2 * targets, .cost = 32 * roots.size() + targets, .block = 128}; }

  /// Where `score` leaves the scores of a row of the block.
  std::span<double> scores_of(const RowBlock& rows, std::size_t row) const {
    return {rows.work + row * targets, targets};
  }

  /// Combines the trees' votes. A target that gets none scores 0.
  [[gnu::noinline]] void score(const RowBlock& rows) const {
    using enum ops::TreeAggregate;
    const std::size_t cells = rows.count * targets;
    double* const scores = rows.work;
    double* const voted = rows.work + cells;
    std::fill_n(rows.work, 2 * cells, 0.0);
    const auto vote = [&](std::size_t row, std::uint32_t leaf) {
      for (std::size_t i = first_votes[leaf]; i < first_votes[leaf + 1]; ++i) {
        const std::size_t cell = row * targets + votes[i].target;
        const double weight = votes[i].weight;
        if (aggregate == sum || aggregate == average) {
          scores[cell] += weight;
        } else if (voted[cell] == 0 || (aggregate == min ? weight < scores[cell] : weight > scores[cell])) {
          scores[cell] = weight;
          voted[cell] = 1;
        }
      }
    };
    const auto is_missing = [](double x) { return std::isnan(x); };
    if (!quick.nodes.empty() &&
        std::none_of(rows.features, rows.features + rows.count * rows.width, is_missing)) {
      walk_together(rows, vote);
    } else {
      for (const std::uint32_t root : roots) {
        if (rows.meter.stops(64 * rows.count)) return;
        for (std::size_t row = 0; row < rows.count; ++row)
          vote(row, leaf_for(root, rows.features + row * rows.width));
      }
    }
    if (aggregate != average || roots.empty()) return;
    for (std::size_t i = 0; i < cells; ++i) scores[i] /= static_cast<double>(roots.size());
  }

  /// Fills in `quick`, unless a test is no threshold or trees share branches. The roots must be set.
  [[gnu::noinline]] void lay_out() {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (features_needed == 0) return;
    ThresholdTrees laid{{}, roots};
    for (std::uint32_t i = 0; i < laid.leaves.size(); ++i) {
      if (laid.leaves[i] >= leaf_link) {
        laid.leaves[i] -= leaf_link;
        laid.nodes.push_back({infinity, 0, i});
        continue;
      }
      const Branch& branch = branches[laid.leaves[i]];
      const auto link_if = [&](unsigned outcome) {
        return branch.links[(branch.true_for & outcome) != 0 ? 1 : 0];
      };
      const bool is_threshold =
          (branch.true_for & 1) != (branch.true_for >> 2 & 1) && std::isfinite(branch.split);
      if (!is_threshold ||
          laid.leaves.size() > std::min<std::size_t>(roots.size() + 2 * branches.size(), leaf_link))
        return;
      const double threshold =
          link_if(2) == link_if(1) ? branch.split : std::nextafter(branch.split, -infinity);
      laid.nodes.push_back({threshold, branch.feature, static_cast<std::uint32_t>(laid.leaves.size())});
      laid.leaves.insert(laid.leaves.end(), {link_if(1), link_if(4)});
    }
    quick = std::move(laid);
  }

 private:
  /// Calls `vote(row, leaf)` for each tree in turn, and in it for each row.
  template <class Vote>
  void walk_together(const RowBlock& rows, Vote vote) const {
    constexpr std::size_t walks = ThresholdTrees::walks;
    std::size_t row = 0;
    std::uint32_t tree = 0;
    for (std::size_t left = roots.size() * rows.count; left != 0 && !rows.meter.stops(64 * walks);) {
      const std::size_t count = std::min(walks, left);
      std::uint32_t at[walks];
      std::size_t which[walks];
      const double* features[walks];
      for (std::size_t i = 0; i < walks; ++i) {
        at[i] = i < count ? tree : at[0];
        which[i] = row;
        features[i] = rows.features + row * rows.width;
        if (++row == rows.count) row = 0, ++tree;
      }
      quick.descend(at, features);
      for (std::size_t i = 0; i < count; ++i) vote(which[i], quick.leaves[at[i]]);
      left -= count;
    }
  }

  std::uint32_t leaf_for(std::uint32_t link, const double* features) const {
    while (link < leaf_link) {
      const Branch& branch = branches[link];
      const double x = features[branch.feature];
      double split = branch.split;
      if (branch.tests_membership) [[unlikely]] {
        const double* member = &members[static_cast<std::size_t>(split)];
        while (*member != x && !std::isnan(*member)) ++member;
        split = *member;
      }
      const int outcome =
          int{x < split} | int{x == split} << 1 | int{x > split} << 2 | int{std::isnan(x)} << 3;
      link = branch.links[(outcome & branch.true_for) != 0 ? 1 : 0];
    }
    return link - leaf_link;
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
