#pragma once

// Explains a failed run in the terms of the model's file, and decides whether its inputs are to blame.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/graph/graph.hpp"
#include "tyke/runtime/run_state.hpp"
#include "tyke/runtime/value_checks.hpp"

namespace tyke::detail {

/// As `describe`, with a tensor's channels back on axis 1.
inline std::string describe_channels_first(const Value& value) {
  Shape shape = value.tensor().shape();
  if (shape.rank() > 2) std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  return formatted("{}{}", value.element_type(), shape);
}

/// Names the step's node, and the types and shapes of its first operands.
[[gnu::noinline]] inline Status failure_of(RunState& state, const Step& step, const Status& status) {
  constexpr std::size_t most_operands = 8;
  const Node& node = *step.node;
  state.failed_node = &node;
  std::string where = describe(node);
  std::size_t shown = 0;
  for (const Slot slot : step.inputs) {
    const Value& value = state.values[slot];
    // A rewritten node's constants are not those of the file.
    if (!value.has_value() || (!node.origin.empty() && state.program.initial[slot].has_value())) continue;
    where += shown == 0 ? " on " : ", ";
    where += node.channels_last ? describe_channels_first(value) : describe(value);
    if (++shown == most_operands) break;
  }
  // tyke's own channels-last kernels speak of shapes with the channels first. A standard one cannot know.
  const bool shows_lowered_shapes = node.channels_last && node.domain.empty();
  return within(where, shows_lowered_shapes && status.code() == Code::invalid_model
                           ? invalid("the shapes of its operands do not fit together")
                           : status);
}

/// Marks, by their index, the nodes of a resolved graph whose results reach `last`, and `last` itself.
inline std::vector<char> nodes_leading_to(const Graph& graph, const Node& last) {
  std::vector<char> marked(graph.index_limit());
  marked[last.index()] = 1;
  const auto nodes = graph.nodes();
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (marked[(*node)->index()] == 0) continue;
    for (const NodeArg* read : (*node)->reads()) {
      if (read->producer() != nullptr) marked[read->producer()->index()] = 1;
    }
  }
  return marked;
}

/// Takes a kernel's refusal of the shapes at `failed`, a node of the main graph. The model is invalid only if
/// it leaves the caller no choice of these shapes. Otherwise the failure becomes `bad_argument`, and names
/// the inputs whose sizes were open. `given` has a value for each of the graph's inputs.
[[gnu::noinline]] inline Status blame_inputs(const Graph& graph, std::span<const Value> given,
                                             const Node& failed, const Status& refusal) {
  constexpr std::size_t most_inputs = 8;
  TYKE_TRY(check_symbols(graph.inputs(), given));
  // No other extents would cure a wrong rank, or an axis that lies outside it.
  const std::string_view message = refusal.message();
  const bool about_rank = message.substr(message.rfind(':') + 1).find("rank") != std::string_view::npos;
  const std::vector<char> leading = nodes_leading_to(graph, failed);
  const auto leads_there = [&](const NodeArg::Use& use) { return leading[use.node->index()] != 0; };
  std::string culprits;
  std::size_t count = 0;
  for (std::size_t i = 0; i < given.size() && count < most_inputs; ++i) {
    const NodeArg& input = *graph.inputs()[i];
    if (given[i].kind() != Value::Kind::tensor || input.constant() != nullptr) continue;
    const bool open = input.shape() == nullptr ||
                      (!about_rank && !std::ranges::all_of(*input.shape(), &Dimension::is_number));
    if (!open || std::ranges::none_of(input.consumers(), leads_there)) continue;
    culprits +=
        formatted("{}input '{}' as {}", count++ == 0 ? "" : " with ", input.name(), describe(given[i]));
  }
  if (count == 0) return refusal;
  return within("the model cannot take " + culprits, Status::with_long_message(Code::bad_argument, message));
}

}  // namespace tyke::detail
