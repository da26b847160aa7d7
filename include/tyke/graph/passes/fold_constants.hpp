#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "tyke/core/text_bytes.hpp"
#include "tyke/graph/passes/narrow_weights.hpp"
#include "tyke/graph/rewrite/conditions.hpp"

namespace tyke::detail {

/// Whether a node transposes large weights for matrix products, which can read them as they are.
inline bool is_better_unfolded(const Rewriter& r, const Node& node) {
  constexpr std::size_t large = 4096;
  const Tensor* const weights = node.input(0) != nullptr ? node.input(0)->constant() : nullptr;
  if (weights == nullptr || weights->size() < large || node.output() == nullptr ||
      Rewriter::is_pinned(*node.output()))
    return false;
  if (!r.context.passes.contains(Pass::fold_transposes) || !swaps_last_axes(r, &node)) return false;
  return r.can_fuse(OpName::tyke_FusedMatMul, node.output()) &&
         std::ranges::all_of(node.output()->consumers(), [&](const NodeArg::Use& use) {
           return use.slot < 2 && r.matches(use.node, {OpName::MatMul, OpName::Gemm});
         });
}

/// Whether a node dequantises the weights of convolutions of dequantised data, which lowering runs on
/// integers.
inline bool feeds_quantized_conv(const Rewriter& r, const Node& node) {
  if (!is_op(node, OpName::DequantizeLinear) || !r.context.passes.contains(Pass::fuse_conv) ||
      node.output() == nullptr)
    return false;
  const auto is_quantized_conv = [&](const NodeArg::Use& use) {
    const Node* const data = use.slot == 1 && r.matches(use.node, {OpName::Conv, OpName::ConvTranspose})
                                 ? r.producer(use.node->input(0), OpName::DequantizeLinear)
                                 : nullptr;
    return data != nullptr &&
           r.has_kernel(OpName::tyke_ChannelsLastQLinearConv, element_type_of_value(data->input(0)));
  };
  return std::ranges::any_of(node.output()->consumers(), is_quantized_conv);
}

/// Computes a node whose inputs are constants, unless its result would make the model much larger.
inline bool fold_constants(Rewriter& r, Node& node) {
  constexpr std::size_t most_growth = std::size_t{16} << 20;
  constexpr std::size_t negligible = 1024;
  std::size_t read = 0;
  std::size_t freed = 0;
  for (const NodeArg* input : node.inputs()) {
    if (!input->exists()) continue;
    if (input->constant() == nullptr) return false;
    read += input->constant()->byte_size();
    if (input->initializer() != nullptr && Rewriter::has_uses(input, 1))
      freed += input->constant()->byte_size();
  }
  const auto is_tensor = [](const NodeArg* value) {
    return !value->exists() || element_type_of_value(value) != ElementType::undefined;
  };
  if (!r.context.evaluate || !r.is_ours(node) || traits_of(node).random || !node.subgraphs().empty() ||
      !std::ranges::all_of(node.outputs(), is_tensor) || is_better_unfolded(r, node) ||
      feeds_quantized_conv(r, node) || keeps_weights_narrow(r, node)) {
    return false;
  }
  // Weights that are widened or dequantised may grow eightfold, since each run would otherwise repeat that.
  const bool widens = r.matches(&node, widening_operators);
  const std::size_t at_no_cost = (widens ? 8 : 1) * freed + negligible;
  const std::size_t allowed = at_no_cost + std::min(r.growth_left, std::max(most_growth, read));
  const Result<std::vector<Tensor>> results = r.context.evaluate(node, allowed);
  if (!results.ok() || results->size() != node.outputs().size()) return false;
  std::size_t made = 0;
  for (const Tensor& result : *results)
    made += result.byte_size() + static_cast<std::size_t>(text_bytes(result.view()));
  if (made > allowed) return false;
  r.growth_left -= made - std::min(made, at_no_cost);

  const std::vector<NodeArg*> outputs(node.outputs().begin(), node.outputs().end());
  r.remove(node);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (Rewriter::is_needed(outputs[i])) r.graph.set_initializer(*outputs[i], (*results)[i]);
  }
  return true;
}

}  // namespace tyke::detail
