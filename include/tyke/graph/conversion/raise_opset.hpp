#pragma once

// Moves a model to a newer opset of the default domain, without changing what it computes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tyke/graph/conversion/fresh_names.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/graph/resolve/type_rules.hpp"
#include "tyke/graph/rewrite/rewriter.hpp"
#include "tyke/graph/shapes/shape_rules.hpp"

namespace tyke::detail {

/// The newest opset whose changes the tables below cover.
inline constexpr int highest_raised_opset = 22;

/// At opset `since`, an attribute of these operators became an input.
struct AttributeToInput {
  OpSet operators;
  int since;
  std::string_view attribute;
  std::size_t position;
};

inline constexpr AttributeToInput attributes_to_inputs[] = {
    {OpName::Slice, 10, "starts", 1},
    {OpName::Slice, 10, "ends", 2},
    {OpName::Slice, 10, "axes", 3},
    {OpName::TopK, 10, "k", 1},
    {OpName::Clip, 11, "min", 1},
    {OpName::Clip, 11, "max", 2},
    {OpName::Pad, 11, "pads", 1},
    {OpName::Pad, 11, "value", 2},
    {OpName::Dropout, 12, "ratio", 1},
    {OpName::Split, 13, "split", 1},
    {{OpName::ReduceSum, OpName::Squeeze, OpName::Unsqueeze}, 13, "axes", 1},
    {{OpName::ReduceL1, OpName::ReduceL2, OpName::ReduceLogSum, OpName::ReduceLogSumExp, OpName::ReduceMax,
      OpName::ReduceMean, OpName::ReduceMin, OpName::ReduceProd, OpName::ReduceSumSquare},
     18,
     "axes",
     1},
};

/// The operators that have no plain equivalent from opset `since` on.
struct OpsetBarrier {
  OpSet operators;
  int since;
};

inline constexpr OpsetBarrier opset_barriers[] = {{OpName::Scan, 9},
                                                  {OpName::Upsample, 9},
                                                  {OpName::Upsample, 10},
                                                  {OpName::Resize, 11},
                                                  {{OpName::DFT, OpName::GridSample}, 20},
                                                  {OpName::GroupNormalization, 21}};

class OpsetRaiser {
 public:
  /// The model must be resolved.
  OpsetRaiser(Model& model, int target)
      : model_(model), names_(model.graph), facts_(model.graph), target_(target) {}

  /// The first node that keeps the model at its opset, or null.
  const Node* obstacle() const {
    for (const Graph* graph : graphs_in(model_.graph)) {
      for (const Node* node : graph->nodes()) {
        if (node->domain.empty() && !can_move(*node)) return node;
      }
    }
    return nullptr;
  }

  /// There must be no obstacle. Resolve the model afterwards.
  Status raise() {
    for (const Graph* graph : graphs_in(model_.graph)) {
      for (const Node* node : graph->nodes()) ShapeRules(facts_, *node).apply();
    }
    for (Graph* graph : graphs_in(model_.graph)) {
      for (Node* node : graph->nodes()) {
        if (node->domain.empty()) TYKE_TRY(move(*graph, *node));
      }
    }
    for (Opset& opset : model_.opsets) {
      if (spec::canonical_domain(opset.domain).empty()) opset.version = target_;
    }
    model_.ir_version = std::max<std::int64_t>(model_.ir_version, target_ >= 21 ? 10 : target_ >= 19 ? 9 : 8);
    return {};
  }

 private:
  bool crosses(const Node& node, const OpSet& operators, int since) const {
    return node.opset < since && since <= target_ && is_op(node, operators);
  }

  bool can_move(const Node& node) const {
    const auto blocks = [&](const OpsetBarrier& barrier) {
      return crosses(node, barrier.operators, barrier.since);
    };
    if (node.opset < 7 || node.opset > target_ || std::ranges::any_of(opset_barriers, blocks)) return false;
    if (crosses(node, OpName::Dropout, 10))
      return !Rewriter::is_needed(node.output(1));  // The mask was a float.
    return !crosses(node, OpName::BatchNormalization, 14) ||
           (node.outputs().size() == 1 && node.integer("spatial", 1) == 1);
  }

  Status move(Graph& graph, Node& node) {
    for (const AttributeToInput& change : attributes_to_inputs) {
      if (crosses(node, change.operators, change.since)) TYKE_TRY(attribute_to_input(graph, node, change));
    }
    if (crosses(node, OpName::BatchNormalization, 9)) node.remove_attribute("spatial");
    if (crosses(node, OpName::Dropout, 10)) graph.set_node_outputs(node, std::vector{node.outputs().front()});
    if (crosses(node, OpName::Scatter, 11)) node.op_type = "ScatterElements";
    if (crosses(node, {OpName::Hardmax, OpName::LogSoftmax, OpName::Softmax}, 13))
      flatten_around(graph, node);
    if (crosses(node, OpName::RoiAlign, 16)) {
      node.set_attribute({"coordinate_transformation_mode", std::string_view("output_half_pixel")});
    }
    if (crosses(node, OpName::Split, 18) && node.input(1) == nullptr) {
      node.set_attribute({"num_outputs", node.outputs().size()});
    }
    node.opset_is_pinned = false;
    return {};
  }

  Status attribute_to_input(Graph& graph, Node& node, const AttributeToInput& change) {
    const Attribute* attribute = node.attribute(change.attribute);
    if (attribute == nullptr) return {};
    std::span<const std::int64_t> integers = attribute->integers;
    if (attribute->kind == AttributeKind::integer) integers = {&attribute->integer, 1};
    const bool is_float = attribute->kind == AttributeKind::floating;
    TYKE_ASSIGN(const Tensor tensor,
                is_float ? Tensor::from<float>({}, {attribute->floating})
                         : Tensor::from({static_cast<std::int64_t>(integers.size())}, integers));
    NodeArg* value = &names_.add_constant(graph, change.attribute, tensor);
    if (const ElementType type = input_type(node, 0).element; is_float && type != ElementType::float32) {
      NodeArg& cast = names_.add(graph, change.attribute);
      add_step(graph, "Cast", {value}, cast).set_attribute({"to", type});
      value = &cast;
    }
    std::vector<NodeArg*> inputs(node.inputs().begin(), node.inputs().end());
    inputs.resize(std::max(inputs.size(), change.position + 1));
    inputs[change.position] = value;
    graph.set_node_inputs(node, inputs);
    node.remove_attribute(change.attribute);
    return {};
  }

  /// Before opset 13 these operators took all the axes from `axis` on as one.
  void flatten_around(Graph& graph, Node& node) {
    const std::int64_t axis = node.integer("axis", 1);
    NodeArg& x = *node.input(0);
    node.set_attribute({"axis", -1});
    if (axis == -1 || (axis >= 0 && facts_.shape(&x).has_size(static_cast<std::size_t>(axis) + 1))) return;

    NodeArg& y = *node.outputs().front();
    NodeArg& shape = names_.add(graph, "shape");
    NodeArg& rows = names_.add(graph, "rows");
    NodeArg& result = names_.add(graph, "rows");
    add_step(graph, "Shape", {&x}, shape);
    add_step(graph, "Flatten", {&x}, rows).set_attribute({"axis", axis});
    graph.set_node_input(node, 0, rows);
    graph.set_node_outputs(node, std::vector{&result});
    Node& reshape = add_step(graph, "Reshape", {&result, &shape}, y);
    if (target_ >= 14) reshape.set_attribute({"allowzero", 1});
  }

  Model& model_;
  FreshNames names_;
  ShapeFacts facts_;
  int target_;
};

}  // namespace tyke::detail
