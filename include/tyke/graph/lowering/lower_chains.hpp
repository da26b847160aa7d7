#pragma once

// Runs of elementwise nodes become one kernel, which makes one trip through memory and gives the same bits.

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <vector>

#include "tyke/graph/lowering/chains/chain_writer.hpp"
#include "tyke/graph/shapes/shape_rules.hpp"

namespace tyke::detail {

/// Does that for one sorted graph.
class ChainFinder {
 public:
  explicit ChainFinder(Rewriter& r) : r_(r) {}

  /// Says whether it changed the graph.
  bool run() {
    const std::vector<Node*> nodes = r_.graph.nodes();
    for (const Node* node : nodes) ShapeRules(r_.facts, *node).apply();
    for (std::size_t i = nodes.size(); i-- > 0;) place(*nodes[i]);
    bool changed = false;
    for (std::size_t i = 0; i < groups_.size(); ++i) changed = fuse(i) || changed;
    return changed;
  }

 private:
  /// Nodes whose results only they read, but for the last.
  struct Group {
    NodeIndex last;
    const Node* first;
    std::size_t nodes = 0;
    std::vector<const NodeArg*> inputs{};
  };

  /// The node's readers have been placed.
  void place(const Node& node) {
    const bool widens = converts_bytes(&node, OpName::DequantizeLinear);
    if (!(widens || converts_bytes(&node, OpName::QuantizeLinear) ? r_.may_rewrite(node)
                                                                  : chain_step_of(r_, node).has_value()) ||
        node.output() == nullptr)
      return;
    if (const std::optional<std::size_t> group = group_of_readers(node); group && join(*group, node)) return;
    if (widens) return;
    groups_.push_back({node.index(), &node});
    join(groups_.size() - 1, node);
  }

  /// The one group that has all the node's readers. Codes must be read back as they were written.
  std::optional<std::size_t> group_of_readers(const Node& node) const {
    std::optional<std::size_t> common;
    if (Rewriter::is_pinned(*node.output())) return std::nullopt;
    for (const NodeArg::Use& use : node.output()->consumers()) {
      const auto found = group_of_.find(use.node);
      if (found == group_of_.end() || common.value_or(found->second) != found->second) return std::nullopt;
      if (is_op(node, OpName::QuantizeLinear) && ByteCoding(node) != ByteCoding(*use.node))
        return std::nullopt;
      common = found->second;
    }
    return common;
  }

  bool join(std::size_t index, const Node& node) {
    Group& group = groups_[index];
    std::vector<const NodeArg*> inputs = group.inputs;
    std::erase(inputs, node.output());
    for (const NodeArg* operand :
         traits_of(node).quantization ? std::array{node.input(0), node.input(0)} : chain_operands(node)) {
      if (!r_.scalar(operand, nullptr) && std::ranges::find(inputs, operand) == inputs.end())
        inputs.push_back(operand);
    }
    // A node has a step, and perhaps a constant's. An input may need one to dequantise it.
    if (inputs.size() > most_chain_inputs || 2 * (group.nodes + 1) + inputs.size() > ChainSteps::capacity())
      return false;
    group = {group.last, &node, group.nodes + 1, std::move(inputs)};
    group_of_[&node] = index;
    return true;
  }

  bool fuse(std::size_t index) {
    Node* const last = r_.graph.node(groups_[index].last);
    if (last == nullptr) return false;
    const auto is_member = [&](const Node* node) {
      const auto found = group_of_.find(node);
      return found != group_of_.end() && found->second == index;
    };
    std::optional<Replacement> chain = ChainWriter(r_, is_member).write(*last);
    if (!chain || !r_.has_kernel(chain->op, element_type_of_value(last->output()))) return false;
    for (const NodeArg* input : chain->inputs) {
      if (chain->op == OpName::tyke_Chain && !r_.has_kernel(chain->op, element_type_of_value(input)))
        return false;
    }
    stand_for(*last, *groups_[index].first, *last);
    r_.become(*last, *std::move(chain));
    return true;
  }

  Rewriter& r_;
  std::vector<Group> groups_;  // the graph's last first
  std::unordered_map<const Node*, std::size_t> group_of_;
};

/// Takes a resolved model and leaves it resolved. The result is only for running.
inline Status lower_chains(Model& model, const PassContext& context) {
  if (!context.passes.contains(Pass::fuse_elementwise)) return {};
  ShapeFacts facts(model.graph);
  std::size_t growth_left = growth_allowance;
  bool changed = false;
  for (Graph* graph : graphs_in(model.graph)) {
    Rewriter r{model, *graph, context, facts, growth_left};
    changed = ChainFinder(r).run() || changed;
  }
  return changed ? resolve_again(model, context) : Status();
}

}  // namespace tyke::detail
