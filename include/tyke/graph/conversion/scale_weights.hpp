#pragma once

// Stores weights in an 8-bit float, each behind a DequantizeLinear.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "tyke/graph/conversion/constants.hpp"
#include "tyke/graph/conversion/fresh_names.hpp"
#include "tyke/graph/conversion/kept_nodes.hpp"
#include "tyke/graph/node_traits.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Whether a value is a float constant that is read only as weights or as a table of embeddings.
inline bool is_weight(const NodeArg& value, const KeptNodes& kept) {
  const Tensor* tensor = value.constant();
  if (tensor == nullptr || tensor->type() != ElementType::float32 || value.is_graph_output()) return false;
  // Narrower tables tend to hold what must stay exact, such as the sines of a rotary embedding.
  constexpr std::int64_t widest_exact_table = 256;
  const bool is_table = tensor->shape().rank() == 2 && tensor->shape()[1] > widest_exact_table;
  const auto as_weight = [&](const NodeArg::Use& use) {
    if (is_kept(*use.node, kept)) return false;
    if (use.node->is("Gather")) return use.slot == 0 && is_table;
    return use.slot == 1 && traits_of(*use.node).product;
  };
  return !value.consumers().empty() && std::ranges::all_of(value.consumers(), as_weight);
}

inline Status scale_weights(Graph& root, ElementType type, const KeptNodes& kept, ConversionReport& report) {
  FreshNames names(root);
  for (Graph* graph : graphs_in(root)) {
    for (NodeArg* value : graph->initializers()) {
      if (!is_weight(*value, kept)) continue;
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
