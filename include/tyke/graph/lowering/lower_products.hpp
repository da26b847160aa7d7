#pragma once

// Moves products on quantised or narrow operands to kernels that read them as they are stored.

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/passes/fuse_epilogues.hpp"
#include "tyke/graph/passes/narrow_weights.hpp"
#include "tyke/graph/resolve.hpp"

namespace tyke::detail {

inline bool has_integer_product(const Rewriter& r, const NodeArg* a) {
  const ElementType type = element_type_of_value(a);
  return (type == ElementType::int8 || type == ElementType::uint8) &&
         (!r.context.has_kernel || r.context.has_kernel("tyke", "ScaledMatMulInteger", type));
}

/// Mul(Cast(MatMulInteger), scale), as dynamic quantisation writes it, and the epilogue after it.
[[gnu::cold]] inline bool lower_scaled_integers(Rewriter& r, Node& node) {
  if (!r.matches(&node, "MatMulInteger") || !has_integer_product(r, node.input(0))) return false;
  const Node* const cast = r.sole_consumer(node.output(), "Cast");
  if (cast == nullptr || element_type_of_value(cast->output()) != ElementType::float32) return false;
  Node* const scaling = r.sole_consumer(cast->output(), "Mul");
  if (scaling == nullptr) return false;
  NodeArg* const scale = other_input(*scaling, cast->output());
  EpilogueMatcher epilogue(r, *scaling);
  NodeArg* const bias = epilogue.take_addend();
  NodeArg* const residual = epilogue.take_addend();
  epilogue.take_activation();
  epilogue.become("ScaledMatMulInteger",
                  {node.input(0), node.input(1), node.input(2), node.input(3), scale, bias, residual}, {});
  return true;
}

/// A product's activation and transposition of B, as a fused operator's attributes.
[[gnu::cold]] inline std::vector<Attribute> epilogue_attributes(const Node& product) {
  std::vector<Attribute> attributes;
  for (const Attribute& attribute : product.attributes) {
    if (attribute.name.starts_with("activation")) attributes.push_back(attribute);
  }
  if (reads_transposed(product, 1)) attributes.emplace_back("trans_b", 1);
  return attributes;
}

/// A float product of dequantised bytes and dequantised constant bytes.
[[gnu::cold]] inline bool lower_dequantized_operands(Rewriter& r, Node& node, const NarrowWeights& weights) {
  const Node* const a = r.producer(node.input(0), "DequantizeLinear");
  const bool bytes = weights.type() == ElementType::int8 || weights.type() == ElementType::uint8;
  if (a == nullptr || !bytes || weights.block_size != 0 || reads_transposed(node, 0) ||
      !has_integer_product(r, a->input(0)))
    return false;
  const Tensor* const a_scale = a->input(1)->constant();
  const Tensor& b_scale = *weights.scale->constant();
  if (a_scale == nullptr || a_scale->elements<float>().size() != 1 || b_scale.type() != ElementType::float32)
    return false;
  if (b_scale.byte_size() > r.growth_left) return false;
  r.growth_left -= b_scale.byte_size();
  Result<Tensor> scale = b_scale.clone();
  if (!scale.ok()) return false;
  for (float& each : scale->elements<float>())
    each *= a_scale->elements<float>()[0] * node.floating("alpha", 1);
  r.become(node, "tyke", "ScaledMatMulInteger",
           {a->input(0), weights.codes, a->input(2), weights.zero, r.add_constant(*weights.scale, *scale),
            node.input(2), node.input(3)},
           epilogue_attributes(node));
  return true;
}

/// A product whose B is widened from constants.
[[gnu::cold]] inline bool lower_narrow_product(Rewriter& r, Node& node) {
  const NarrowWeights weights = narrow_weights(r, r.producer(node.input(1), "Cast DequantizeLinear"));
  if (!takes_narrow_weights(r, &node, weights)) return false;
  if (lower_dequantized_operands(r, node, weights)) return true;
  std::vector<Attribute> attributes = epilogue_attributes(node);
  attributes.emplace_back("alpha", node.floating("alpha", 1));
  attributes.emplace_back("trans_a", reads_transposed(node, 0) ? 1 : 0);
  attributes.emplace_back("block_size", weights.block_size);
  r.become(node, "tyke", "DequantizedMatMul",
           {node.input(0), weights.codes, node.input(2), node.input(3), weights.scale, weights.zero},
           std::move(attributes));
  return true;
}

/// A Gather of rows from widened constants picks them first, and widens only those.
[[gnu::cold]] inline bool lower_narrow_gather(Rewriter& r, Node& node) {
  const Node* const widening = r.producer(node.input(0), "Cast DequantizeLinear");
  const NarrowWeights weights = narrow_weights(r, widening);
  if (!gathers_narrow_weights(r, &node, weights)) return false;
  const auto add = [&](std::string_view op, std::initializer_list<NodeArg*> inputs) -> Node& {
    const std::array result{&r.graph.new_arg(weights.codes->name())};
    return r.graph.add_node(op, std::span(inputs.begin(), inputs.size()), result);
  };
  NodeArg* const rows = add("Gather", {weights.codes, node.input(1)}).output();
  if (weights.axis != std::size_t{0}) {
    const std::string op = widening->op_type;
    r.become(node, "", op, {rows, weights.scale, weights.zero}, widening->attributes);
    if (weights.axis) node.set_attribute({"axis", -1});
    return true;
  }
  const Tensor& scales = *weights.scale->constant();
  const Tensor column({scales.type(), {scales.shape()[0], 1}, scales.view().data}, scales.owner());
  Node& cast = add("Cast", {rows});
  cast.set_attribute({"to", scales.type()});
  r.become(node, "", "Mul",
           {cast.output(), add("Gather", {r.add_constant(*weights.scale, column), node.input(1)}).output()});
  return true;
}

/// Takes a resolved model and leaves it resolved. The result is only for running. It counts as part of
/// `Pass::fuse_matmul`.
[[gnu::cold]] inline Status lower_products(Model& model, const PassContext& context) {
  if (!context.passes.contains(Pass::fuse_matmul) || model.opset("tyke") > spec::newest_opset("tyke"))
    return {};
  ShapeFacts facts(model.graph);
  std::size_t growth_left = growth_allowance;
  bool changed = false;
  for (Graph* graph : graphs_in(model.graph)) {
    Rewriter r{model, *graph, context, facts, growth_left};
    std::vector<NodeIndex> order;
    for (const Node* node : graph->nodes()) order.push_back(node->index());
    for (const NodeIndex index : order) {
      Node* const node = graph->node(index);
      if (node == nullptr || node->output() == nullptr) continue;
      if (lower_scaled_integers(r, *node) || lower_narrow_product(r, *node) || lower_narrow_gather(r, *node))
        changed = true;
    }
  }
  ResolveOptions again = context.resolve;
  again.strict = false;  // the model as it was given has been judged
  again.log = {};
  return changed ? resolve(model, again) : Status();
}

}  // namespace tyke::detail
