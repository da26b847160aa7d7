#pragma once

#include <algorithm>
#include <vector>

#include "tyke/graph/lowering/channels_last/layout_rules.hpp"
#include "tyke/graph/lowering/channels_last/quantized_rules.hpp"

namespace tyke::detail {

/// Moves the convolutions of a resolved model, and what lies between them, to kernels that keep channels
/// last, and leaves it resolved. The result is only for running. It counts as part of `Pass::fuse_conv`.
inline Status lower_channels_last(Model& model, const PassContext& context) {
  if (!context.passes.contains(Pass::fuse_conv)) return {};
  const std::vector<Graph*> graphs = graphs_in(model.graph);
  const auto convolves = [](const Graph* graph) {
    return std::ranges::any_of(graph->nodes(), [](const Node* node) {
      return is_op(*node, {OpName::Conv, OpName::tyke_FusedConv, OpName::QLinearConv, OpName::ConvInteger,
                           OpName::ConvTranspose});
    });
  };
  if (std::ranges::none_of(graphs, convolves)) return {};

  const LowerQuantizedConv quantized_conv;
  const LowerQuantizedSum quantized_sum;
  const LowerQuantizedMean quantized_mean;
  const LowerScaledConv scaled_conv;
  const LowerShuffle shuffle;
  const LowerSpelledGroupNorm group_norm;
  ShapeFacts facts(model.graph);
  std::size_t growth_left = growth_allowance;
  for (Graph* graph : graphs) {
    Rewriter r{model, *graph, context, facts, growth_left};
    Twins twins(r);
    const auto lower_match = [&](const auto& rule, Node& node) {
      return Match::find(r, rule.pattern, node, [&](const Match& match) { return rule.lower(twins, match); });
    };
    const auto lower = [&](Node& node) {
      return lower_conv(twins, node) || lower_conv_transpose(twins, node) ||
             lower_qlinear_conv(twins, node) || lower_match(quantized_conv, node) ||
             lower_match(quantized_sum, node) || lower_match(quantized_mean, node) ||
             lower_match(scaled_conv, node) || lower_pool(twins, node) || lower_concat(twins, node) ||
             lower_batch_norm(twins, node) || lower_listed_axes(twins, node) ||
             lower_transpose(twins, node) || lower_group_norm(twins, node) || lower_match(shuffle, node) ||
             lower_match(group_norm, node) || lower_elementwise(twins, node);
    };
    for (Node* node : graph->nodes()) {
      if (growth_left == 0) break;
      ShapeRules(facts, *node).apply();
      if (node->output() == nullptr || node->input(0) == nullptr || !r.may_rewrite(*node)) continue;
      if (lower_split(twins, *node) || lower_dynamic_quantization(twins, *node)) continue;
      if (std::ranges::count_if(node->outputs(), &NodeArg::exists) == 1) lower(*node);
    }
    TYKE_TRY(twins.finish());
  }
  TYKE_TRY(resolve_again(model, context));
  for (Graph* graph : graphs_in(model.graph)) {
    Rewriter r{model, *graph, context, facts, growth_left};
    merge_transposes(r);
  }
  return {};
}

}  // namespace tyke::detail
