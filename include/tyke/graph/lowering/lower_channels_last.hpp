#pragma once

#include <algorithm>
#include <vector>

#include "tyke/graph/lowering/channels_last/float_rules.hpp"
#include "tyke/graph/lowering/channels_last/quantized_rules.hpp"
#include "tyke/graph/resolve.hpp"

namespace tyke::detail {

/// Moves the convolutions of a resolved model, and what lies between them, to kernels that keep channels
/// last, and leaves it resolved. The result is only for running. It counts as part of `Pass::fuse_conv`.
[[gnu::cold]] inline Status lower_channels_last(Model& model, const PassContext& context) {
  if (!context.passes.contains(Pass::fuse_conv)) return {};
  const std::vector<Graph*> graphs = graphs_in(model.graph);
  const auto convolves = [](const Graph* graph) {
    return std::ranges::any_of(graph->nodes(),
                               [](const Node* node) { return node->op_type.ends_with("Conv"); });
  };
  if (std::ranges::none_of(graphs, convolves)) return {};

  constexpr bool (*rules[])(Twins&, Node&) = {lower_conv,          lower_qlinear_conv, lower_quantized_conv,
                                              lower_quantized_sum, lower_pool,         lower_concat,
                                              lower_batch_norm,    lower_elementwise};
  ShapeFacts facts(model.graph);
  std::size_t added_bytes = 0;
  for (Graph* graph : graphs) {
    Twins twins(*graph, context, facts, added_bytes);
    for (Node* node : graph->nodes()) {
      if (added_bytes > growth_allowance) break;
      ShapeRules(facts, *node).apply();
      const bool one_result =
          node->output() != nullptr && std::ranges::count_if(node->outputs(), &NodeArg::exists) == 1;
      if (!one_result || node->input(0) == nullptr || twins.kept(*node)) continue;
      for (const auto rule : rules) {
        if (rule(twins, *node)) break;
      }
    }
    TYKE_TRY(twins.finish());
  }
  ResolveOptions again = context.resolve;
  again.strict = false;  // the model as it was given has been judged
  again.log = {};
  return resolve(model, again);
}

}  // namespace tyke::detail
