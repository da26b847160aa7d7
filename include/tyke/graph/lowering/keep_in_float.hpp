#pragma once

// The spec rounds each result of a narrow float type, and a sum of squares on the way to a modest result can
// overflow float16. This lowering keeps a value in float if a node computes it only for nodes that can work
// in float too. A value that anything else sees is rounded for all its readers, so that they agree on it.

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tyke/graph/lowering/added_nodes.hpp"
#include "tyke/graph/passes/fold_constants.hpp"

namespace tyke::detail {

/// Does that for one sorted graph.
class FloatKeeper {
 public:
  explicit FloatKeeper(Rewriter& r) : r_(r) {}

  /// Says whether it changed the graph.
  bool run() {
    const std::vector<Node*> nodes = r_.graph.nodes();
    for (std::size_t i = nodes.size(); i-- > 0;) note_values_that_may_stay_wide(*nodes[i]);
    bool changed = false;
    for (Node* node : nodes) {
      const bool reads_wide =
          std::ranges::any_of(node->inputs(), [&](const NodeArg* x) { return unrounded_.contains(x); });
      const bool would_round = !traits_of(*node).exact && may_stay_wide_.contains(node->output());
      if (!reads_wide && !would_round) continue;
      widen(*node);
      changed = true;
    }
    for (Node* cast : constant_casts_) fold_constants(r_, *cast);
    return changed;
  }

 private:
  static bool is_narrow(const NodeArg* value) { return narrow_floats.contains(element_type_of_value(value)); }

  /// Products and convolutions are left out, since they gain from narrow operands.
  bool can_widen(const Node& node) const {
    const Traits traits = traits_of(node);
    const bool computes = (traits.elementwise || traits.reduction || traits.accumulates) &&
                          std::ranges::count_if(node.outputs(), &NodeArg::exists) == 1;
    if (!(computes || traits.exact) || traits.stepwise || is_op(node, OpName::Cast) ||
        !is_narrow(node.output()))
      return false;
    const auto converts = [&](const NodeArg* x) {
      return !is_narrow(x) || r_.has_kernel(OpName::Cast, element_type_of_value(x));
    };
    return r_.may_rewrite(node) && r_.has_kernel(op_of(*node.schema), ElementType::float32) &&
           r_.has_kernel(OpName::Cast, ElementType::float32) && std::ranges::all_of(node.inputs(), converts);
  }

  /// A node that only moves elements is worth widening only on the way to one that computes.
  bool takes_float(const Node& reader) const {
    const Traits traits = traits_of(reader);
    if (traits.reads_shape_only)
      return r_.is_ours(reader) && r_.has_kernel(op_of(*reader.schema), ElementType::float32);
    if (!traits.exact) return can_widen(reader);
    return std::ranges::any_of(reader.outputs(),
                               [&](const NodeArg* y) { return may_stay_wide_.contains(y); });
  }

  /// The node's readers must have been visited.
  void note_values_that_may_stay_wide(const Node& node) {
    for (const NodeArg* value : node.outputs()) {
      if (!is_narrow(value) || Rewriter::is_pinned(*value)) continue;
      const auto uses = value->consumers();
      const bool is_computed_with = std::ranges::any_of(
          uses, [](const NodeArg::Use& use) { return !traits_of(*use.node).reads_shape_only; });
      if (is_computed_with &&
          std::ranges::all_of(uses, [&](const NodeArg::Use& use) { return takes_float(*use.node); }) &&
          can_widen(node))
        may_stay_wide_.insert(value);
    }
  }

  void widen(Node& node) {
    for (std::size_t i = 0; i < node.inputs().size(); ++i) {
      if (is_narrow(node.input(i))) r_.graph.set_node_input(node, i, as_float(*node.input(i), node));
    }
    std::vector<NodeArg*> outputs(node.outputs().begin(), node.outputs().end());
    for (NodeArg*& output : outputs) {
      if (!is_narrow(output)) continue;
      NodeArg& narrow = *std::exchange(output, &r_.graph.new_arg(output->name()));
      if (may_stay_wide_.contains(&narrow)) {
        unrounded_[&narrow] = output;
      } else {
        r_.add_node(cast_to(output, element_type_of_value(&narrow)), narrow).name = node.name;
      }
    }
    r_.graph.set_node_outputs(node, outputs);
  }

  /// A short constant is converted now. Weights stay narrow, and are converted in each run.
  NodeArg& as_float(NodeArg& value, const Node& reader) {
    constexpr std::size_t short_constant = 8192;
    if (const auto wide = unrounded_.find(&value); wide != unrounded_.end()) return *wide->second;
    NodeArg*& copy = converted_[&value];
    if (copy != nullptr) return *copy;
    Node& cast = r_.add_node(cast_to(&value, ElementType::float32), reader);
    copy = cast.output();
    copy->set_type(TypeInfo(ValueType{ElementType::float32}));
    if (value.constant() != nullptr && value.constant()->size() <= short_constant)
      constant_casts_.push_back(&cast);
    return *copy;
  }

  Rewriter& r_;
  std::unordered_set<const NodeArg*> may_stay_wide_;
  std::unordered_map<const NodeArg*, NodeArg*> unrounded_;  // the float that stands for such a value
  std::unordered_map<const NodeArg*, NodeArg*> converted_;  // the float copy of a rounded value
  std::vector<Node*> constant_casts_;
};

/// Takes a resolved model and leaves it resolved.
inline Status keep_in_float(Model& model, const PassContext& context) {
  if (!context.passes.contains(Pass::keep_in_float)) return {};
  ShapeFacts facts(model.graph);
  std::size_t growth_left = growth_allowance;
  bool changed = false;
  for (Graph* graph : graphs_in(model.graph)) {
    Rewriter r{model, *graph, context, facts, growth_left};
    changed = FloatKeeper(r).run() || changed;
  }
  return changed ? resolve_again(model, context) : Status();
}

}  // namespace tyke::detail
