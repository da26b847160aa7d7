#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tyke/graph/model.hpp"
#include "tyke/graph/pass.hpp"
#include "tyke/graph/resolve/type_rules.hpp"
#include "tyke/graph/rewrite/numbers.hpp"
#include "tyke/graph/shapes/shape_rules.hpp"

namespace tyke::detail {

inline ElementType element_type_of_value(const NodeArg* value) {
  return value != nullptr && value->type().layers.empty() ? value->type().element : ElementType::undefined;
}

/// The input of a binary node that is not `known`.
inline NodeArg* other_input(const Node& node, const NodeArg* known) {
  return node.input(node.input(0) == known ? 1 : 0);
}

/// How many bytes one stage of passes may add to a model's constants.
inline constexpr std::size_t growth_allowance = std::size_t{128} << 20;

/// What a pass works with: questions about one resolved graph, and edits that keep its nodes in order. A
/// query takes null and then gives null, so that a pattern is a chain of them.
class Rewriter {
 public:
  Model& model;
  Graph& graph;
  const PassContext& context;
  ShapeFacts& facts;
  std::size_t& growth_left;  ///< How many more bytes the model's constants may take.

  /// Whether passes may touch the node. Before opset 7 arithmetic broadcast differently, and is left alone.
  [[gnu::noinline]] bool may_rewrite(const Node& node) const {
    return node.schema && node.attribute("broadcast") == nullptr && !(context.keep && context.keep(node));
  }

  /// Whether the node is one of these standard operators, or tyke's, separated by spaces.
  [[gnu::noinline]] bool matches(const Node* node, std::string_view operators) const {
    if (node == nullptr || !is_among(node->op_type, operators) ||
        !(node->domain.empty() || node->domain == "tyke"))
      return false;
    const bool old_arithmetic =
        node->domain.empty() && node->opset < 7 && is_among(node->op_type, "Add Sub Mul Div Pow Sum Gemm");
    return !old_arithmetic && may_rewrite(*node);
  }

  /// The node that makes the value as its first output, if it matches.
  [[gnu::noinline]] Node* producer(const NodeArg* value, std::string_view operators) const {
    Node* const node = value != nullptr ? value->producer() : nullptr;
    return matches(node, operators) && node->output() == value ? node : nullptr;
  }

  /// Whether exactly this many inputs of nodes are all that needs the value.
  static bool has_uses(const NodeArg* value, std::size_t count) {
    return value != nullptr && value->consumers().size() == count && !value->is_graph_output() &&
           !value->is_captured();
  }

  /// The node that alone needs the value, if it matches.
  [[gnu::noinline]] Node* sole_consumer(const NodeArg* value, std::string_view operators) const {
    Node* const node = has_uses(value, 1) ? value->consumers().front().node : nullptr;
    return matches(node, operators) ? node : nullptr;
  }

  /// The number in a constant of one element, if it adds no axes when it is broadcast against `other`.
  [[gnu::cold]] std::optional<double> scalar(const NodeArg* value, const NodeArg* other) const {
    const Tensor* const tensor = value != nullptr ? value->constant() : nullptr;
    if (tensor == nullptr || tensor->size() != 1 || tensor->shape().rank() > facts.shape(other).size())
      return std::nullopt;
    if (tensor->type() == ElementType::int64) return static_cast<double>(tensor->elements<std::int64_t>()[0]);
    return fusable_floats.contains(tensor->type()) ? std::optional(load_number(*tensor, 0)) : std::nullopt;
  }

  /// A value times a number.
  struct Scaled {
    NodeArg* value = nullptr;
    double factor = 1;
  };

  /// What a Mul or Div by a constant number does to which input; no value for any other node.
  [[gnu::cold]] Scaled as_scaling(const Node* node) const {
    if (!matches(node, "Mul Div")) return {};
    const bool divides = node->op_type == "Div";
    for (std::size_t i = 0; i < (divides ? 1U : 2U); ++i) {
      const auto number = scalar(node->input(1 - i), node->input(i));
      if (number && std::isnormal(*number)) return {node->input(i), divides ? 1 / *number : *number};
    }
    return {};
  }

  /// Whether one of tyke's operators can compute this value.
  [[gnu::cold]] bool can_fuse(std::string_view op, const NodeArg* value) const {
    const ElementType type = element_type_of_value(value);
    const bool foreign_opset = model.opset("tyke") > spec::newest_opset("tyke");
    return fusable_floats.contains(type) && !foreign_opset &&
           (!context.has_kernel || context.has_kernel("tyke", op, type));
  }

  [[gnu::cold]] NodeArg* add_constant(const NodeArg& related, const Tensor& tensor) {
    return &graph.set_initializer(graph.new_arg(related.name()), tensor);
  }

  /// Records a value's rank and last extent in its declared shape, where saving a fused node looks for them.
  [[gnu::cold]] void declare_shape(NodeArg& value, std::size_t rank) const {
    if (value.shape() != nullptr && value.shape()->size() == rank) return;
    SymbolicShape shape(rank);
    if (const Extents known = facts.shape(&value); known && known.from_end(0).is_number())
      shape.back().number = known.from_end(0).factor;
    value.set_shape(std::move(shape));
  }

  /// Gives a node other inputs, of which null ones are omitted, and drops what only the old ones needed.
  [[gnu::cold]] void set_inputs(Node& node, std::initializer_list<NodeArg*> inputs) {
    std::span<NodeArg* const> given(inputs.begin(), inputs.size());
    while (!given.empty() && given.back() == nullptr) given = given.first(given.size() - 1);
    const std::vector<NodeArg*> old(node.reads().begin(), node.reads().end());
    graph.set_node_inputs(node, given);
    discard(old);
  }

  /// Turns the last node of a pattern into the operator that computes all of it.
  [[gnu::cold]] void become(Node& node, std::string_view domain, std::string_view op,
                            std::initializer_list<NodeArg*> inputs, std::vector<Attribute> attributes = {}) {
    if (domain == "tyke") model.import_opset(domain, 1);
    node.domain = domain;
    node.op_type = op;
    node.attributes.swap(attributes);
    node.opset = model.opset(domain);
    node.opset_is_pinned = false;
    node.schema = spec::find_schema(domain, op, node.opset);
    set_inputs(node, inputs);
  }

  /// Removes a node, and what only it needed.
  [[gnu::cold]] void remove(Node& node) {
    const std::vector<NodeArg*> old(node.reads().begin(), node.reads().end());
    graph.remove_node(node);
    discard(old);
  }

  /// Removes a node whose first output equals `source`, unless both names have to stay.
  [[gnu::cold]] bool bypass(Node& node, NodeArg& source) {
    NodeArg& result = *node.output();
    if (!is_pinned(result)) {
      graph.replace_uses(result, source);
    } else if (Node* const maker = source.producer(); maker != nullptr && !is_pinned(source) &&
                                                      may_rewrite(*maker) && maker->outputs().size() == 1) {
      NodeArg* const renamed = &result;
      graph.set_node_outputs(node, {});
      graph.set_node_outputs(*maker, {&renamed, 1});
      graph.replace_uses(source, result);
    } else {
      return false;
    }
    remove(node);
    return true;
  }

  /// Whether something other than an input of a node refers to the value, by its name.
  static bool is_pinned(const NodeArg& value) { return value.is_graph_output() || value.is_captured(); }

  static bool is_needed(const NodeArg* value) {
    return value != nullptr && (value->is_graph_output() || !value->consumers().empty());
  }

  /// An operator that tyke does not know may have effects, so it is never dead.
  [[gnu::cold]] bool is_dead(const Node& node) const {
    return std::none_of(node.outputs().begin(), node.outputs().end(), is_needed) && node.schema &&
           !(context.keep && context.keep(node));
  }

  /// Drops those of the values that nothing needs, with the nodes that then have no purpose.
  [[gnu::cold]] void discard(std::vector<NodeArg*> values) {
    while (!values.empty()) {
      NodeArg& value = *values.back();
      values.pop_back();
      if (is_needed(&value) || value.is_graph_input()) continue;
      graph.remove_initializer(value);
      Node* const maker = value.producer();
      // A node with subgraphs is left to the last pass, so that no `NodeArg` is destroyed while there are
      // facts.
      if (maker == nullptr || !is_dead(*maker) || !maker->subgraphs().empty()) continue;
      for (NodeArg* input : maker->reads()) values.push_back(input);
      graph.remove_node(*maker);
    }
  }
};

}  // namespace tyke::detail
