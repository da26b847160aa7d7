#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/model.hpp"
#include "tyke/graph/node_traits.hpp"
#include "tyke/graph/pass.hpp"
#include "tyke/graph/resolve.hpp"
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

/// What a node is to become.
struct Replacement {
  OpName op;
  std::vector<NodeArg*> inputs;  ///< Null for an omitted one.
  std::vector<Attribute> attributes{};
  int opset = 0;  ///< 0 for the one that the model imports.

  /// Further results, after the first. Their present makers are removed, so no node may read them.
  std::vector<NodeArg*> more_outputs{};

  /// Adds the attribute, in place of any of its name.
  void set(Attribute attribute) {
    std::erase_if(attributes, [&](const Attribute& old) { return old.name == attribute.name; });
    attributes.push_back(std::move(attribute));
  }

  /// The same operation as a resolved node's, on other inputs.
  static Replacement like(const Node& node, std::vector<NodeArg*> inputs) {
    return {op_of(*node.schema), std::move(inputs), node.attributes, node.opset};
  }
};

/// What every pass and lowering works with: questions about one resolved graph, and edits to it. A query that
/// is given null gives null.
class Rewriter {
 public:
  Model& model;
  Graph& graph;
  const PassContext& context;
  ShapeFacts& facts;
  std::size_t& growth_left;  ///< How many more bytes the model's constants may take.

  /// The graph's nodes by index, for a sweep during which some may be removed.
  std::vector<NodeIndex> node_order() const {
    std::vector<NodeIndex> order;
    for (const Node* node : graph.nodes()) order.push_back(node->index());
    return order;
  }

  /// Whether the node is a known operator that the host or a provider has not claimed.
  bool is_ours(const Node& node) const { return node.schema && !(context.keep && context.keep(node)); }

  /// Whether passes may touch the node. They leave arithmetic from before opset 7 alone.
  bool may_rewrite(const Node& node) const { return !broadcasts_the_old_way(node) && is_ours(node); }

  bool matches(const Node* node, const OpSet& ops) const {
    return node != nullptr && is_op(*node, ops) && may_rewrite(*node);
  }

  /// The node that makes the value as its first output, if it matches.
  Node* producer(const NodeArg* value, const OpSet& ops) const {
    Node* const node = value != nullptr ? value->producer() : nullptr;
    return matches(node, ops) && node->output() == value ? node : nullptr;
  }

  /// Whether exactly this many inputs of nodes are all that needs the value.
  static bool has_uses(const NodeArg* value, std::size_t count) {
    return value != nullptr && value->consumers().size() == count && !value->is_graph_output() &&
           !value->is_captured();
  }

  /// The node that alone needs the value, if it matches.
  Node* sole_consumer(const NodeArg* value, const OpSet& ops) const {
    Node* const node = has_uses(value, 1) ? value->consumers().front().node : nullptr;
    return matches(node, ops) ? node : nullptr;
  }

  /// The number in a constant of one element, if it adds no axes when it is broadcast against `other`.
  std::optional<double> scalar(const NodeArg* value, const NodeArg* other) const {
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
  Scaled as_scaling(const Node* node) const {
    if (!matches(node, {OpName::Mul, OpName::Div})) return {};
    const bool divides = is_op(*node, OpName::Div);
    for (std::size_t i = 0; i < (divides ? 1U : 2U); ++i) {
      const auto number = scalar(node->input(1 - i), node->input(i));
      if (number && std::isnormal(*number)) return {node->input(i), divides ? 1 / *number : *number};
    }
    return {};
  }

  /// Whether the operator can be used on data of this type: it is built and, if it is tyke's, the model does
  /// not import a newer opset of that domain.
  bool has_kernel(OpName op, ElementType type) const {
    const spec::Schema schema = newest_schema(op);
    if (schema.domain() == "tyke" && model.opset("tyke") > spec::newest_opset("tyke")) return false;
    return !context.has_kernel || context.has_kernel(schema.domain(), schema.name(), type);
  }

  /// Whether a node with a schema could run as it stands. A selection omits the kernels of fused nodes.
  bool has_kernel(const Node& node) const {
    return has_kernel(op_of(*node.schema), element_type_of_value(node.input(0)));
  }

  /// Whether one of tyke's float operators can compute this value.
  bool can_fuse(OpName op, const NodeArg* value) const {
    const ElementType type = element_type_of_value(value);
    return fusable_floats.contains(type) && has_kernel(op, type);
  }

  /// Takes bytes for new constants from the allowance, if it has them.
  bool may_grow(std::size_t bytes) const {
    if (bytes > growth_left) return false;
    growth_left -= bytes;
    return true;
  }

  NodeArg* add_constant(const NodeArg& related, const Tensor& tensor) {
    return &graph.set_initializer(graph.new_arg(related.name()), tensor);
  }

  /// Records a value's rank and last extent in its declared shape, where saving a fused node looks for them.
  void declare_shape(NodeArg& value, std::size_t rank) const {
    if (value.shape() != nullptr && value.shape()->size() == rank) return;
    SymbolicShape shape(rank);
    if (const Extents known = facts.shape(&value); known && known.from_end(0).is_number())
      shape.back().number = known.from_end(0).factor;
    value.set_shape(std::move(shape));
  }

  /// Gives a node other inputs, of which null ones are omitted, and drops what only the old ones needed.
  void set_inputs(Node& node, std::vector<NodeArg*> inputs) {
    while (!inputs.empty() && (inputs.back() == nullptr || !inputs.back()->exists())) inputs.pop_back();
    const std::vector<NodeArg*> old(node.reads().begin(), node.reads().end());
    graph.set_node_inputs(node, inputs);
    discard(old);
  }

  /// Makes a node compute its first output in another way. It keeps its place in the graph's order.
  void become(Node& node, Replacement replacement) {
    if (!node.op_type.empty()) stand_for(node, node, node);
    const spec::Schema schema = newest_schema(replacement.op);
    if (schema.domain() == "tyke") model.import_opset("tyke", 1);
    node.domain = schema.domain();
    node.op_type = schema.name();
    node.attributes.swap(replacement.attributes);
    node.opset = replacement.opset != 0 ? replacement.opset : model.opset(node.domain);
    node.opset_is_pinned = node.opset != model.opset(node.domain);
    node.schema = spec::find_schema(node.domain, node.op_type, node.opset);
    set_inputs(node, std::move(replacement.inputs));

    std::vector<NodeArg*> outputs{node.output()};
    for (NodeArg* output : replacement.more_outputs) {
      if (output->producer() != nullptr) remove(*output->producer());
      outputs.push_back(output);
    }
    graph.set_node_outputs(node, outputs);
  }

  /// Adds a node at the end of the graph's order, which is sorted when the model is next resolved. Only then
  /// does a new `output` get its type.
  Node& add_node(Replacement what, NodeArg& output) {
    NodeArg* const outputs[] = {&output};
    Node& node = graph.add_node({}, {}, outputs);
    become(node, std::move(what));
    return node;
  }

  /// Adds a node for a part of the work of `origin`, whose name it takes, with a new output.
  Node& add_node(Replacement what, const Node& origin) {
    Node& node = add_node(std::move(what), graph.new_arg(origin.outputs()[0]->name()));
    node.name = origin.name;
    stand_for(node, origin, origin);
    return node;
  }

  /// Removes a node, and what only it needed.
  void remove(Node& node) {
    const std::vector<NodeArg*> old(node.reads().begin(), node.reads().end());
    graph.remove_node(node);
    discard(old);
  }

  /// Removes a node whose first output equals `source`, unless both names have to stay.
  bool bypass(Node& node, NodeArg& source) {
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
  bool is_dead(const Node& node) const {
    return std::none_of(node.outputs().begin(), node.outputs().end(), is_needed) && is_ours(node);
  }

  /// Drops those of the values that nothing needs, with the nodes that then have no purpose.
  void discard(std::vector<NodeArg*> values) {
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

/// Resolves a model after rewrites. What it has beyond the spec was judged, and logged, when it was given.
inline Status resolve_again(Model& model, const PassContext& context) {
  ResolveOptions options = context.resolve;
  options.strict = false;
  options.log = {};
  return resolve(model, options);
}

}  // namespace tyke::detail
