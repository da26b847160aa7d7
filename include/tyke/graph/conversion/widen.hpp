#pragma once

// Makes a model of another float type compute in float, from where it can be converted to any type.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/graph/conversion/fresh_names.hpp"
#include "tyke/graph/conversion/report.hpp"
#include "tyke/graph/model.hpp"
#include "tyke/graph/node_traits.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The float types to replace on the way to `target`. A float model may use a 16-bit type or double for a few
/// steps on purpose, so a 16-bit type counts only if weights or inputs have it, and double only if most do.
inline ElementSet types_to_widen(Graph& root, ElementType target) {
  std::map<ElementType, std::size_t> elements;
  for (const NodeArg* input : root.inputs()) ++elements[input->type().element];
  for (const Graph* graph : graphs_in(root)) {
    for (const NodeArg* value : graph->initializers())
      elements[value->type().element] += value->initializer()->tensor.size();
  }
  ElementSet types;
  for (const ElementType type : {ElementType::float16, ElementType::bfloat16}) {
    if (type != target && (elements[type] != 0 || target == ElementType::float32))
      types = types | ElementSet{type};
  }
  const bool is_double = elements[ElementType::float64] > elements[ElementType::float32];
  return is_double && target != ElementType::float64 ? types | ElementSet{ElementType::float64} : types;
}

inline Result<Tensor> widened(const Tensor& tensor) {
  TYKE_ASSIGN(Tensor result, Tensor::allocate(ElementType::float32, tensor.shape()));
  convert(tensor.type(), tensor.data(), 0, result.type(), result.data(), 0, tensor.size());
  return result;
}

inline void set_element_type(NodeArg& value, ElementType element) {
  TypeInfo type = value.type();
  type.element = element;
  value.set_type(type);
}

/// Undoes `scale_weights`, unless they are of the type `kept` already.
inline Status unscale_weights(Graph& graph, ElementType kept, ConversionReport& report) {
  for (Node* node : graph.nodes()) {
    if (!is_op(*node, OpName::DequantizeLinear) || node->input(2) != nullptr) continue;
    NodeArg& codes = *node->input(0);
    NodeArg& scale = *node->input(1);
    NodeArg& result = *node->output();
    if (codes.constant() == nullptr || !fp8_types.contains(codes.constant()->type()) ||
        codes.constant()->type() == kept || scale.constant() == nullptr || scale.constant()->size() != 1 ||
        result.type().element != ElementType::float32)
      continue;
    TYKE_ASSIGN(Tensor weights, widened(*codes.constant()));
    TYKE_ASSIGN(const Tensor factor, widened(*scale.constant()));
    for (float& weight : weights.elements<float>()) weight *= factor.elements<float>().front();
    graph.remove_node(*node);
    graph.set_initializer(result, weights);
    for (NodeArg* part : {&codes, &scale}) {
      if (part->consumers().empty() && !part->is_graph_output()) graph.remove_initializer(*part);
    }
    ++report.constants;
  }
  return {};
}

inline Status widen_node(Node& node, ElementSet types) {
  const auto is_widened = [&](const NodeArg* value) { return types.contains(value->type().element); };
  if (is_op(node, OpName::BitCast) && (is_widened(node.input(0)) || is_widened(node.output())))
    return fail_long(Code::unsupported, "{}: its result depends on the bits of the type", describe(node));
  for (Attribute& attribute : node.attributes) {
    const bool names_type = attribute.name == "to" || attribute.name.ends_with("dtype") ||
                            attribute.name == "output_datatype" || attribute.name.ends_with("precision");
    const auto is_named = [&](ElementType type) {
      return attribute.integer == static_cast<std::int64_t>(type);
    };
    for (const ElementType type : types) {
      if (names_type && is_named(type)) attribute.integer = static_cast<std::int64_t>(ElementType::float32);
    }
    for (TypeInfo& type : attribute.types) {
      if (types.contains(type.element)) type.element = ElementType::float32;
    }
    if (is_op(node, OpName::ConstantOfShape) && types.contains(attribute.tensors.front().tensor.type())) {
      TYKE_ASSIGN(attribute.tensors.front().tensor, widened(attribute.tensors.front().tensor));
    }
  }
  return {};
}

/// Gives every value of these types the type float. The model must be resolved before, and again afterwards.
inline Status widen_model(Graph& root, ElementSet types, ElementType target, ConversionReport& report) {
  for (Graph* graph : graphs_in(root)) {
    std::vector<NodeArg*> values(graph->inputs().begin(), graph->inputs().end());
    values.insert(values.end(), graph->captures().begin(), graph->captures().end());
    for (Node* node : graph->nodes()) {
      TYKE_TRY(widen_node(*node, types));
      values.insert(values.end(), node->outputs().begin(), node->outputs().end());
    }
    for (NodeArg* value : graph->initializers()) {
      if (!types.contains(value->initializer()->tensor.type())) continue;
      TYKE_ASSIGN(const Tensor wide, widened(value->initializer()->tensor));
      graph->set_initializer(*value, wide);
      ++report.constants;
    }
    for (NodeArg* value : values) {
      if (types.contains(value->type().element)) set_element_type(*value, ElementType::float32);
    }
    TYKE_TRY(unscale_weights(*graph, target, report));
  }
  return {};
}

/// The element types of a model's inputs and outputs, by which they can be put back after a conversion.
class BoundaryTypes {
 public:
  explicit BoundaryTypes(const Graph& graph) {
    for (const auto values : {graph.inputs(), graph.outputs()}) {
      for (const NodeArg* value : values) types_.emplace(value->name(), value->type().element);
    }
  }

  /// With a Cast for each that has changed. The model must be resolved before, and again afterwards.
  Status restore(Graph& graph) const {
    FreshNames names(graph);
    for (const auto& [name, type] : types_) {
      NodeArg* const outer = graph.find_arg(name);
      if (outer == nullptr || outer->type().element == type) continue;
      const bool is_made = outer->producer() != nullptr;
      if (!outer->type().layers.empty() || outer->is_captured() || outer->initializer() != nullptr)
        return fail_long(Code::unsupported, "'{}' cannot keep the type {}", name, type);
      NodeArg& inner = names.add(graph, name);
      inner.set_type(outer->type());
      graph.replace_uses(*outer, inner);
      if (is_made) {
        Node& maker = *outer->producer();
        std::vector<NodeArg*> outputs(maker.outputs().begin(), maker.outputs().end());
        std::ranges::replace(outputs, outer, &inner);
        graph.set_node_outputs(maker, outputs);
      }
      set_element_type(*outer, type);
      NodeArg& result = is_made ? *outer : inner;
      add_step(graph, "Cast", {is_made ? &inner : outer}, result)
          .set_attribute({"to", result.type().element});
    }
    return {};
  }

 private:
  std::map<std::string, ElementType> types_;
};

}  // namespace tyke::detail::inline TYKE_ISA
