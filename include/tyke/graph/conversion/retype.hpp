#pragma once

// Makes a graph compute in another float type. Each argument of each node takes the new type where its
// schema allows that, and a Cast goes wherever a value's maker and reader differ.

#include <algorithm>
#include <cstddef>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tyke/graph/conversion/constants.hpp"
#include "tyke/graph/conversion/fresh_names.hpp"
#include "tyke/graph/conversion/kept_nodes.hpp"
#include "tyke/graph/resolve/type_rules.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline bool is_float(const NodeArg* value) { return value->type().element == ElementType::float32; }

class Retyper {
 public:
  struct Settings {
    ElementType type;
    bool beyond_the_standard;  ///< Use the type wherever tyke runs it.
    const KeptNodes& kept;
    FreshNames& names;
    ConversionReport& report;
  };

  /// The graph must be resolved. Its float inputs and outputs take the type `boundary`.
  Retyper(const Settings& settings, Graph& graph, ElementType boundary)
      : settings_(settings), graph_(graph), boundary_(boundary) {}

  Status run() {
    const std::vector<Node*> nodes = graph_.nodes();
    for (const Node* node : nodes) decide(*node);
    for (NodeArg* value : graph_.initializers()) TYKE_TRY(retype_initializer(*value));
    for (NodeArg* value : graph_.inputs()) {
      if (is_float(value)) set_element(*value, boundary_of(*value));
    }
    for (NodeArg* value : graph_.captures()) {
      if (is_float(value)) set_element(*value, value->outer()->type().element);
    }
    for (Node* node : nodes) TYKE_TRY(retype_node(*node));
    std::vector<NodeArg*> outputs(graph_.outputs().begin(), graph_.outputs().end());
    for (NodeArg*& value : outputs) {
      TYKE_ASSIGN(value, view_as(*value, boundary_of(*value)));
    }
    graph_.set_outputs(outputs);
    return {};
  }

 private:
  static constexpr ElementType single = ElementType::float32;

  /// No Cast takes a sequence, map or optional, so those stay float.
  static bool is_tensor(const NodeArg& value) { return value.type().layers.empty(); }
  ElementType boundary_of(const NodeArg& value) const { return is_tensor(value) ? boundary_ : single; }

  /// Whether a node only works out sizes or positions, which 16 bits would round.
  bool is_shape_arithmetic(const Node& node) const {
    if (traits_of(node).reads_shape_only) return true;
    const auto from_shape = [this](const NodeArg* value) { return from_shapes_.contains(value); };
    const auto harmless = [&](const NodeArg* value) {
      const Tensor* constant = value->constant();
      if (constant == nullptr) return !value->exists() || from_shape(value);
      return !is_float(value) || (constant->shape().rank() <= 1 && fits_in(*constant, settings_.type));
    };
    const Attribute* fill = is_op(node, OpName::ConstantOfShape) ? node.attribute("value") : nullptr;
    if (fill != nullptr && !fits_in(fill->tensors.front().tensor, settings_.type)) return false;
    return std::ranges::any_of(node.reads(), from_shape) && std::ranges::all_of(node.reads(), harmless);
  }

  /// Whether a float output's type comes from an attribute or a default, rather than from an input.
  static bool has_free_output(const Node& node) {
    for (std::size_t output = 0; output < node.outputs().size(); ++output) {
      const std::size_t variable = node.schema->output(output)->variable;
      bool bound = !is_float(node.outputs()[output]);
      for (std::size_t input = 0; input < node.inputs().size(); ++input) {
        bound = bound || (node.input(input) != nullptr && node.schema->input(input)->variable == variable);
      }
      if (!bound) return true;
    }
    return false;
  }

  static bool must_stay_float(const Node& node) {
    const auto float_container = [](const NodeArg* value) { return is_float(value) && !is_tensor(*value); };
    if (std::ranges::any_of(node.inputs(), float_container)) return true;
    if (std::ranges::any_of(node.outputs(), float_container)) return true;
    // The results of these depend on a float's exact value or bits.
    if (is_op(node, {OpName::BitCast, OpName::DequantizeLinear, OpName::QLinearMatMul, OpName::QuantizeLinear,
                     OpName::Range}))
      return true;
    return !is_op(node, {OpName::Cast, OpName::ConstantOfShape, OpName::If, OpName::Loop, OpName::Scan}) &&
           has_free_output(node);
  }

  void decide(const Node& node) {
    const bool shapes = is_shape_arithmetic(node);
    if (shapes) from_shapes_.insert(node.outputs().begin(), node.outputs().end());
    const bool reads_only_shape = traits_of(node).reads_shape_only;
    if ((shapes && !reads_only_shape && settings_.type != ElementType::float64) || must_stay_float(node) ||
        is_kept(node, settings_.kept)) {
      staying_.insert(&node);
    }
  }

  /// The type for a float argument. A null `formal` is a value that the node's subgraphs read.
  ElementType wanted(const Node& node, const spec::ArgumentRow* formal) const {
    if (formal == nullptr) return settings_.type;
    const spec::Variable variable = node.schema->variable(formal->variable);
    const ElementSet allowed = settings_.beyond_the_standard ? variable.supported() : variable.in_spec();
    return allowed.contains(settings_.type) && !staying_.contains(&node) ? settings_.type : single;
  }

  void set_element(NodeArg& value, ElementType element) {
    TypeInfo type = value.type();
    type.element = element;
    value.set_type(type);
    was_float_.insert(&value);
  }

  Status retype_initializer(NodeArg& value) {
    if (!is_float(&value)) return {};
    const Tensor original = value.initializer()->tensor;
    if (!value.is_graph_input()) originals_.emplace(&value, original);
    const auto wants_new_type = [this](const NodeArg::Use& use) {
      const Node& node = *use.node;
      return wanted(node, use.slot < node.inputs().size() ? node.schema->input(use.slot) : nullptr) != single;
    };
    const bool on_boundary = value.is_graph_input() || value.is_graph_output();
    if (on_boundary ? boundary_ == single : std::ranges::none_of(value.consumers(), wants_new_type))
      return {};
    TYKE_ASSIGN(const Tensor converted,
                convert_constant(value.name(), original, settings_.type, settings_.report));
    graph_.set_initializer(value, converted);
    set_element(value, settings_.type);
    return {};
  }

  /// The value itself if it was never a float or has this type; otherwise its twin, made on first use.
  Result<NodeArg*> view_as(NodeArg& value, ElementType type) {
    if (value.type().element == type || !(is_float(&value) || was_float_.contains(&value))) return &value;
    NodeArg*& twin = twins_[&value];
    if (twin != nullptr) return twin;
    twin = &add_twin(value, type);
    if (const auto original = originals_.find(&value); original == originals_.end()) {
      add_step(graph_, "Cast", {&value}, *twin).set_attribute({"to", type});
    } else if (type == single) {
      graph_.set_initializer(*twin, original->second);
    } else {
      TYKE_ASSIGN(const Tensor converted,
                  convert_constant(value.name(), original->second, type, settings_.report));
      graph_.set_initializer(*twin, converted);
    }
    return twin;
  }

  NodeArg& add_twin(const NodeArg& value, ElementType type) {
    NodeArg& twin = settings_.names.add(graph_, formatted("{}_{}", value.name(), type));
    twin.set_type(value.type());
    set_element(twin, type);
    return twin;
  }

  /// Gives a node's float output its type, and returns what the node must write. A graph output keeps its
  /// name.
  NodeArg& make_as(NodeArg& value, ElementType type) {
    const ElementType shown = value.is_graph_output() ? boundary_of(value) : type;
    set_element(value, shown);
    if (shown == type) return value;
    NodeArg& twin = *(twins_[&value] = &add_twin(value, type));
    add_step(graph_, "Cast", {&twin}, value).set_attribute({"to", shown});
    return twin;
  }

  Status retype_node(Node& node) {
    for (std::size_t position = 0; position < node.inputs().size(); ++position) {
      TYKE_ASSIGN(NodeArg* const input,
                  view_as(*node.inputs()[position], wanted(node, node.schema->input(position))));
      graph_.set_node_input(node, position, *input);
    }
    std::vector<NodeArg*> outputs(node.outputs().begin(), node.outputs().end());
    for (std::size_t position = 0; position < outputs.size(); ++position) {
      NodeArg*& output = outputs[position];
      if (is_float(output)) output = &make_as(*output, wanted(node, node.schema->output(position)));
    }
    graph_.set_node_outputs(node, outputs);
    if (node.input(0) != nullptr && is_float(node.input(0))) ++settings_.report.left_in_float[node.op_type];

    for (Graph* subgraph : node.subgraphs()) {
      TYKE_TRY(Retyper(settings_, *subgraph, wanted(node, node.schema->output(0))).run());
    }
    const bool retyped = was_float_.contains(node.output()) && !is_float(node.output());
    return retyped ? retype_attributes(node) : Status();
  }

  Status retype_attributes(Node& node) const {
    if (is_op(node, OpName::Cast)) node.set_attribute({"to", settings_.type});
    if (!is_op(node, OpName::ConstantOfShape)) return {};
    const Attribute* given = node.attribute("value");
    TYKE_ASSIGN(const Tensor fill,
                given != nullptr ? given->tensors.front().tensor : Tensor::from<float>({1}, {0}));
    TYKE_ASSIGN(const Tensor converted,
                convert_constant(node.output()->name(), fill, settings_.type, settings_.report));
    node.set_attribute({"value", converted});
    return {};
  }

  const Settings& settings_;
  Graph& graph_;
  ElementType boundary_;
  std::unordered_set<const Node*> staying_;
  std::unordered_set<const NodeArg*> from_shapes_;
  std::unordered_set<const NodeArg*> was_float_;
  std::unordered_map<const NodeArg*, Tensor> originals_;
  std::unordered_map<const NodeArg*, NodeArg*> twins_;
};

}  // namespace tyke::detail::inline TYKE_ISA
