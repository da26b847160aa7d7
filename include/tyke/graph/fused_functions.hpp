#pragma once

// Each fused node as a function of standard operators, so that a saved model runs in any runtime.

#include <vector>

#include "tyke/graph/model.hpp"
#include "tyke/graph/node_traits.hpp"
#include "tyke/graph/saving/generated_bodies.hpp"

namespace tyke::detail {

/// Whether the node is one of the operators that the portable passes make.
inline bool is_portable_fusion(const Node& node) {
  return node.schema && saving::body_of(op_of(*node.schema)) != nullptr;
}

inline Status write_fused_body(const Node& node, int opset, Graph& body) {
  const ElementType type = node.input(0)->value_type().element;
  if (!fusable_floats.contains(type)) return fail(Code::unsupported, "it cannot be saved for {}", type);
  FunctionWriter writer{node, opset, type, body};
  std::vector<NodeArg*> outputs{saving::body_of(op_of(*node.schema))(writer)};
  outputs.insert(outputs.end(), body.outputs().begin(), body.outputs().end());  // those after the first
  body.set_outputs(outputs);
  return writer.status;
}

/// The function that a node which `fuse` or a pass made stands for.
inline Result<Function> function_of(const Node& node, const Model& model) {
  Function function;
  function.name = node.op_type;
  function.domain = node.domain;
  function.opsets = model.opsets;
  const bool experimental = node.meta_def && node.meta_def->status == OperatorStatus::experimental;
  function.annotations.metadata = {
      {"status", experimental ? "experimental" : "stable"},
      {"since_version", formatted("{}", node.meta_def ? node.meta_def->since_version : 1)}};
  if (node.body && node.meta_def) {
    function.body = *node.body;
    function.annotations.doc_string = node.meta_def->doc_string;
    for (const Attribute& attribute : node.attributes) function.attribute_names.push_back(attribute.name);
  } else if (const Status status = write_fused_body(node, model.opset(), function.body); !status.ok()) {
    return within(describe(node), status);
  }
  return function;
}

}  // namespace tyke::detail
