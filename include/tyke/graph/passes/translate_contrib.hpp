#pragma once

// Spells out what ONNX Runtime's tools have fused, so that tyke's own fusions and lowering apply to it. A
// node that cannot be translated keeps its own kernel.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

class ContribTranslator {
 public:
  ContribTranslator(Rewriter& r, Node& node)
      : r_(r), node_(node), type_(element_type_of_value(node.output())), opset_(r.model.opset("")) {}

  /// Whether the node was replaced.
  bool translate() {
    using enum OpName;
    constexpr int numpy_broadcasting = 7;
    if (node_.domain != "com.microsoft" || !r_.may_rewrite(node_) || opset_ < numpy_broadcasting)
      return false;
    switch (op_of(*node_.schema)) {
      case com_microsoft_FusedConv:
        return r_.can_fuse(tyke_FusedConv, node_.output()) && rename(tyke_FusedConv);
      case com_microsoft_QLinearConv:
        return node_.integer("channels_last", 0) == 0 && opset_ >= 10 && is_built(QLinearConv) &&
               rename(QLinearConv, "channels_last");
      case com_microsoft_QuantizeLinear:
        return suits_standard_quantization(node_.output(), node_.input(0)) && is_built(QuantizeLinear) &&
               rename(QuantizeLinear);
      case com_microsoft_DequantizeLinear:
        return suits_standard_quantization(node_.input(0), node_.output()) && is_built(DequantizeLinear) &&
               rename(DequantizeLinear);
      case com_microsoft_FusedGemm:
        return spell_gemm();
      case com_microsoft_FusedMatMul:
      case com_microsoft_TransposeMatMul:
        return spell_mat_mul();
      case com_microsoft_DynamicQuantizeMatMul:
        return spell_dynamic_product();
      case com_microsoft_MatMulIntegerToFloat:
        return spell_integer_product();
      default:
        return false;
    }
  }

 private:
  bool is_built(OpName op) const { return r_.has_kernel(op, element_type_of_value(node_.input(0))); }

  bool are_built_for_float(std::initializer_list<OpName> ops) const {
    return type_ == ElementType::float32 &&
           std::ranges::all_of(ops, [&](OpName op) { return r_.has_kernel(op, type_); });
  }

  /// The node's inputs and attributes, but for those whose names start with `dropped`, under another
  /// operator.
  Replacement as(OpName op, std::string_view dropped = {}) const {
    Replacement same{op, {node_.inputs().begin(), node_.inputs().end()}, node_.attributes};
    if (!dropped.empty())
      std::erase_if(same.attributes, [&](const Attribute& each) { return each.name.starts_with(dropped); });
    return same;
  }

  bool rename(OpName op, std::string_view dropped = {}) { return finish(as(op, dropped)); }

  NodeArg* step(Replacement what) {
    const Node& added = r_.add_node(std::move(what), node_);
    ShapeRules(r_.facts, added).apply();
    return added.output();
  }

  bool finish(Replacement last) {
    r_.become(node_, std::move(last));
    return true;
  }

  /// Whether the standard operator has these types and an axis at the model's opset.
  bool suits_standard_quantization(const NodeArg* codes, const NodeArg* reals) const {
    constexpr ElementSet bytes{ElementType::int8, ElementType::uint8};
    return element_type_of_value(reals) == ElementType::float32 &&
           opset_ >= (bytes.contains(element_type_of_value(codes)) ? 13 : 21);
  }

  bool spell_gemm() {
    using enum OpName;
    constexpr int optional_addend = 11;
    for (const OpName function : {Relu, LeakyRelu, Sigmoid, Tanh, HardSigmoid}) {
      if (node_.string("activation") != newest_schema(function).name()) continue;
      if (!are_built_for_float({Gemm, function}) || (node_.input(2) == nullptr && opset_ < optional_addend))
        return false;
      Replacement activation{function, {step(as(Gemm, "activation"))}};
      if (function == LeakyRelu) activation.set({"alpha", node_.floating("activation_alpha", 0.01F)});
      if (function == HardSigmoid) {
        activation.set({"alpha", node_.floating("activation_alpha", 0.2F)});
        activation.set({"beta", node_.floating("activation_beta", 0.5F)});
      }
      return finish(std::move(activation));
    }
    return false;
  }

  /// The order of an operand's axes, or none if its rank is not known but matters.
  std::optional<std::vector<std::int64_t>> order_of(std::size_t side) const {
    const bool swaps = node_.integer(side == 0 ? "transA" : "transB", 0) != 0;
    const bool rotates = node_.integer(side == 0 ? "transBatchA" : "transBatchB", 0) != 0;
    std::vector<std::int64_t> order(swaps || rotates ? r_.facts.shape(node_.input(side)).size() : 0);
    if (order.size() < (rotates ? 3U : swaps ? 2U : 0U)) return std::nullopt;
    std::iota(order.begin(), order.end(), 0);
    if (rotates) std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    if (swaps) std::swap(order[order.size() - 2], order.back());
    return order;
  }

  bool spell_mat_mul() {
    using enum OpName;
    const std::optional<std::vector<std::int64_t>> orders[] = {order_of(0), order_of(1)};
    const Result<Tensor> alpha = Tensor::from<float>({}, {node_.floating("alpha", 1)});
    if (!orders[0] || !orders[1] || !alpha.ok() || !are_built_for_float({MatMul, Mul, Transpose}))
      return false;
    Replacement product{MatMul, {node_.input(0), node_.input(1)}};
    for (std::size_t side = 0; side < 2; ++side) {
      if (!orders[side]->empty())
        product.inputs[side] = step({Transpose, {node_.input(side)}, {{"perm", *orders[side]}}});
    }
    if (node_.floating("alpha", 1) == 1) return finish(std::move(product));
    return finish({Mul, {step(std::move(product)), r_.add_constant(*node_.output(), *alpha)}});
  }

  /// Such sums never wrap in these kernels, but MatMulInteger's do.
  bool can_spell_sums(ElementType codes) const {
    constexpr std::int64_t deepest_exact = 33'025;
    const Extents weights = r_.facts.shape(node_.input(1));
    return weights.size() >= 2 && weights.from_end(1).is_number() &&
           weights.from_end(1).factor <= deepest_exact && are_built_for_float({OpName::Mul, OpName::Add}) &&
           r_.has_kernel(OpName::MatMulInteger, codes) && r_.has_kernel(OpName::Cast, ElementType::int32);
  }

  bool spell_dynamic_product() {
    if (opset_ < 11 || !can_spell_sums(ElementType::uint8) || !is_built(OpName::DynamicQuantizeLinear))
      return false;
    NodeArg* const scale = &r_.graph.new_arg(node_.output()->name());
    NodeArg* const zero = &r_.graph.new_arg(node_.output()->name());
    NodeArg* const codes = step(
        {.op = OpName::DynamicQuantizeLinear, .inputs = {node_.input(0)}, .more_outputs = {scale, zero}});
    return spell_sums({codes, node_.input(1), zero, node_.input(3)}, {scale, node_.input(2)}, node_.input(4));
  }

  bool spell_integer_product() {
    return opset_ >= 10 && can_spell_sums(element_type_of_value(node_.input(0))) &&
           spell_sums({node_.input(0), node_.input(1), node_.input(4), node_.input(5)},
                      {node_.input(2), node_.input(3)}, node_.input(6));
  }

  bool spell_sums(std::vector<NodeArg*> operands, std::vector<NodeArg*> scales, NodeArg* bias) {
    NodeArg* const sums = step({OpName::MatMulInteger, std::move(operands)});
    Replacement scaled{
        OpName::Mul, {step({OpName::Cast, {sums}, {{"to", type_}}}), step({OpName::Mul, std::move(scales)})}};
    return finish(bias == nullptr ? std::move(scaled)
                                  : Replacement{OpName::Add, {step(std::move(scaled)), bias}});
  }

  Rewriter& r_;
  Node& node_;
  ElementType type_;  // of the result
  int opset_;
};

/// Takes a resolved model and leaves it resolved. Gives the number of nodes that it replaced.
inline Result<std::size_t> translate_contrib(Model& model, const PassContext& context) {
  std::size_t changes = 0;
  if (!context.passes.contains(Pass::translate_contrib) || model.opset("com.microsoft") == 0) return changes;
  ShapeFacts facts(model.graph);
  std::size_t growth_left = growth_allowance;
  for (Graph* graph : graphs_in(model.graph)) {
    Rewriter r{model, *graph, context, facts, growth_left};
    for (const NodeIndex index : r.node_order()) {
      Node* const node = graph->node(index);
      if (node == nullptr) continue;
      changes += ContribTranslator(r, *node).translate() ? 1U : 0U;
      ShapeRules(facts, *node).apply();
    }
  }
  if (changes != 0) TYKE_TRY(resolve_again(model, context));
  return changes;
}

}  // namespace tyke::detail
