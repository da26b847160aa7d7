#pragma once

// Who, besides the attention itself, may read the values that fusing it does away with.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "tyke/graph/passes/attention/stacks.hpp"

namespace tyke::detail {

/// The graph output that holds the weights, or null if there is none. It may be any value from the Softmax
/// to `weights`, or a restacked copy of one, whose Reshape then joins `replaced`. Nothing is returned if
/// there are two, or if NaN is still to be taken out of it.
inline std::optional<NodeArg*> reported_weights(const Rewriter& r, const NodeArg& softmax, NodeArg& weights,
                                                std::vector<Node*>& replaced) {
  NodeArg* reported = nullptr;
  bool is_final = true;
  const auto report = [&](NodeArg* value) { return is_final && std::exchange(reported, value) == nullptr; };
  for (NodeArg* value = &weights;;) {
    if (value->is_graph_output() && !report(value)) return std::nullopt;
    for (const NodeArg::Use& use : value->consumers()) {
      NodeArg* const copy = use.node->output();
      if (copy == nullptr || !copy->is_graph_output() || !copy->consumers().empty() ||
          !is_restacked(r, *copy))
        continue;
      if (!report(copy)) return std::nullopt;
      replaced.push_back(use.node);
    }
    if (value == &softmax) return reported;
    const bool takes_nan_out = is_op(*value->producer(), OpName::Where);
    is_final = is_final && !takes_nan_out;
    value = value->producer()->input(takes_nan_out ? 2 : 0);
  }
}

/// Whether all that the `replaced` nodes make becomes dead with them, but for `result` and `reported`. Such a
/// value's shape may be read, if that only serves those nodes. `kept` are the fused node's inputs.
inline bool readers_allow_fusing(const std::vector<Node*>& replaced, const std::vector<const NodeArg*>& kept,
                                 const NodeArg* result, const NodeArg* reported) {
  constexpr std::size_t most_values = 128;
  std::vector<const NodeArg*> dying;
  for (const Node* node : replaced) {
    if (node->output() != result) dying.push_back(node->output());
  }
  const std::size_t made_by_replaced = dying.size();
  for (std::size_t i = 0; i < dying.size(); ++i) {
    const NodeArg& value = *dying[i];
    if (dying.size() > most_values || value.is_captured() ||
        (value.is_graph_output() && &value != reported) || std::ranges::find(kept, &value) != kept.end())
      return false;
    for (const NodeArg::Use& use : value.consumers()) {
      if (std::ranges::find(replaced, use.node) != replaced.end()) continue;
      if (!use.node->schema || !use.node->subgraphs().empty() || use.node->outputs().size() != 1)
        return false;
      if (i < made_by_replaced && !traits_of(*use.node).reads_shape_only) return false;
      if (std::ranges::find(dying, use.node->outputs()[0]) == dying.end())
        dying.push_back(use.node->outputs()[0]);
    }
  }
  return true;
}

}  // namespace tyke::detail
