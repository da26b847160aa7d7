#pragma once

// Stores weights in an 8-bit float, each behind a DequantizeLinear.

#include <algorithm>
#include <optional>
#include <vector>

#include "tyke/graph/conversion/constants.hpp"
#include "tyke/graph/conversion/fresh_names.hpp"
#include "tyke/graph/type_rules.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Whether a value is a float constant that only products and convolutions read, as their weights.
inline bool is_weight(const NodeArg& value) {
  const Tensor* tensor = value.constant();
  const auto as_weight = [](const NodeArg::Use& use) {
    return use.slot == 1 && use.node->domain.empty() &&
           is_among(use.node->op_type, "Conv ConvTranspose Gemm MatMul");
  };
  return tensor != nullptr && tensor->type() == ElementType::float32 && !value.is_graph_output() &&
         !value.consumers().empty() && std::ranges::all_of(value.consumers(), as_weight);
}

[[gnu::cold]] inline Status scale_weights(Graph& root, ElementType type, ConversionReport& report) {
  FreshNames names(root);
  for (Graph* graph : graphs_in(root)) {
    for (NodeArg* value : graph->initializers()) {
      if (!is_weight(*value)) continue;
      const Tensor weights = *value->constant();
      const std::optional<float> scale = scale_to_fill(weights.elements<float>(), type);
      if (!scale) continue;
      TYKE_ASSIGN(const Tensor codes, scaled_constant(weights, *scale, type));
      TYKE_ASSIGN(const Tensor factor, Tensor::from<float>({}, {*scale}));
      const std::vector inputs{&names.add_constant(*graph, value->name() + "_codes", codes),
                               &names.add_constant(*graph, value->name() + "_scale", factor)};
      graph->remove_initializer(*value);
      add_step(*graph, "DequantizeLinear", inputs, *value);
      ++report.constants;
    }
  }
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
