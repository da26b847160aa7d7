#pragma once

#include <cstring>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/resolve/type_rules.hpp"

namespace tyke::detail {

/// The tensor that a resolved Constant node gives.
inline Result<Tensor> value_of_constant(const Node& node) {
  const Attribute* value = node.attributes.data();
  while (value->is_internal()) ++value;
  if (!value->tensors.empty()) return value->tensors.front().tensor;
  const auto list = [](const auto& values) { return Shape{static_cast<std::int64_t>(values.size())}; };
  TensorView view{element_type_in(*value)};
  const void* data = nullptr;
  switch (value->kind) {
    case AttributeKind::floating:
      data = &value->floating;
      break;
    case AttributeKind::integer:
      data = &value->integer;
      break;
    case AttributeKind::string:
      data = &value->string;
      break;
    case AttributeKind::floats:
      view.shape = list(value->floats), data = value->floats.data();
      break;
    case AttributeKind::integers:
      view.shape = list(value->integers), data = value->integers.data();
      break;
    default:
      view.shape = list(value->strings), data = value->strings.data();
      break;
  }
  view.data = const_cast<void*>(data);
  return Tensor(view).clone();
}

/// Turns the Constant nodes of a resolved graph into initializers, which need no kernel.
inline Status lift_constants(Graph& graph) {
  for (Node* node : graph.nodes()) {
    if (!node->is("Constant")) continue;
    TYKE_ASSIGN(const Tensor value, value_of_constant(*node));
    graph.set_initializer(*node->output(), value);
    graph.remove_node(*node);
  }
  return {};
}

}  // namespace tyke::detail
