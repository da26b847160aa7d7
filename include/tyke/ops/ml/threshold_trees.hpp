#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Trees that only ask whether a feature is above a threshold, laid out for walks without a branch. Several
/// walks go on at once, so that one's wait for memory hides the others'.
struct ThresholdTrees {
  static constexpr std::size_t walks = 8;

  struct Node {
    double threshold;
    std::uint32_t feature;
    std::uint32_t next;  ///< And the one after it for a feature above the threshold. A leaf leads to itself.
  };

  std::vector<Node> nodes;            ///< The roots come first.
  std::vector<std::uint32_t> leaves;  ///< The forest's number of each node that is a leaf.

  /// Moves each of `at` to the leaf for its row of features, none of which may be NaN.
  void descend(std::uint32_t (&at)[walks], const double* const (&rows)[walks]) const {
    const Node* const all = nodes.data();
    std::uint32_t now[walks];
    std::copy_n(at, walks, now);
    for (std::uint32_t moved = 1; moved != 0;) {
      moved = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < walks; ++i) {
        const Node& node = all[now[i]];
        const std::uint32_t next = node.next + (rows[i][node.feature] > node.threshold ? 1 : 0);
        moved |= next ^ now[i];
        now[i] = next;
      }
    }
    std::copy_n(now, walks, at);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
