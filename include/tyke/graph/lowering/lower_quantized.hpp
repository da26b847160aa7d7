#pragma once

// Keeps the values between quantised operators as bytes. Later lowerings take the convolutions, the products,
// the pools and the arithmetic.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tyke/graph/lowering/quantized/code_tables.hpp"
#include "tyke/graph/lowering/quantized/move_codes.hpp"
#include "tyke/graph/lowering/quantized/spell_out.hpp"
#include "tyke/graph/shapes/shape_rules.hpp"

namespace tyke::detail {

/// Quantize(Softmax(Dequantize(x))).
inline bool lower_quantized_softmax(Rewriter& r, Node& node) {
  const Node* const softmax = r.producer(node.input(0), OpName::Softmax);
  if (softmax == nullptr || !Rewriter::has_uses(softmax->output(), 1)) return false;
  const Node* const x = byte_converter_of(r, softmax->input(0), OpName::DequantizeLinear);
  const ElementType type = element_type_of_value(node.output());
  if (x == nullptr || softmax->since_version() < 11 || element_type_of_value(x->input(0)) != type ||
      !r.has_kernel(OpName::com_microsoft_QLinearSoftmax, type))
    return false;
  const int version = softmax->since_version();
  r.become(node, {OpName::com_microsoft_QLinearSoftmax,
                  {x->input(0), x->input(1), x->input(2), node.input(1), node.input(2)},
                  {{"axis", softmax->integer("axis", version < 13 ? 1 : -1)}, {"opset", version}},
                  1});
  return true;
}

/// Takes a resolved model and leaves it resolved. The result is only for running.
inline Status lower_quantized(Model& model, const PassContext& context) {
  if (!context.passes.contains(Pass::fuse_quantized) || !context.evaluate) return {};
  std::size_t growth_left = growth_allowance;
  bool quantizes = false;
  const auto sweep = [&](auto rewrite) {
    ShapeFacts facts(model.graph);
    bool changed = false;
    for (Graph* graph : graphs_in(model.graph)) {
      Rewriter r{model, *graph, context, facts, growth_left};
      CodeTables tables(r);
      for (const NodeIndex index : r.node_order()) {
        Node* const node = graph->node(index);
        if (node != nullptr && node->output() != nullptr && r.may_rewrite(*node))
          changed = rewrite(r, tables, *node) || changed;
      }
    }
    return changed ? resolve_again(model, context) : Status();
  };
  TYKE_TRY(sweep([&](Rewriter& r, CodeTables& /*tables*/, Node& node) {
    const bool changed = give_zero_point(r, node) || spell_out_qlinear(r, node);
    quantizes = quantizes || traits_of(node).quantization;
    return changed;
  }));
  if (!quantizes) return {};
  return sweep([](Rewriter& r, CodeTables& tables, Node& node) {
    ShapeRules(r.facts, node).apply();
    if (!converts_bytes(&node, OpName::QuantizeLinear)) return move_codes(r, node);
    return tables.lower(node) || lower_quantized_softmax(r, node);
  });
}

}  // namespace tyke::detail
