#pragma once

// Finds the key-value caches of a program's main graph.

#include <cstddef>
#include <optional>
#include <vector>

#include "tyke/core/function_ref.hpp"
#include "tyke/graph/node_traits.hpp"
#include "tyke/runtime/program.hpp"

namespace tyke::detail {

/// The output that continues the cache in this input, if the node has such a pair.
inline std::optional<std::size_t> successor_of(const Node& node, std::size_t input) {
  const std::size_t keys = is_op(node, OpName::Attention)                           ? 4
                           : is_op(node, OpName::com_microsoft_GroupQueryAttention) ? 3
                           : is_op(node, OpName::com_microsoft_MultiHeadAttention)  ? 6
                                                                                    : 0;
  if (keys != 0) return input - keys < 2 ? std::optional(input - keys + 1) : std::nullopt;
  const SymbolicShape* const shape = input == 0 ? node.input(0)->shape() : nullptr;
  const bool appends = is_op(node, OpName::Concat) && node.inputs().size() == 2 && shape != nullptr &&
                       shape->size() == 4 && (node.integer("axis", 1) == 2 || node.integer("axis", 1) == -2);
  return appends || (input == 0 && is_op(node, OpName::TensorScatter)) ? std::optional<std::size_t>(0)
                                                                       : std::nullopt;
}

/// Fills in `successors`, and with `grow` also `roomy` and `appends_rows`. Only steps that are `built_in`
/// know of caches.
inline void mark_caches(Program& program, bool grow, FunctionRef<bool(const Step&)> built_in) {
  Routine& main = program.routines.front();
  struct Uses {
    bool is_input = false;
    std::size_t as_output = 0;
    std::size_t readers = 0;  ///< Of its elements.
    bool needs_dense = false;
  };
  std::vector<Uses> uses(program.initial.size());
  for (const Slot slot : main.inputs) uses[slot].is_input = true;
  for (const Slot slot : main.outputs) ++uses[slot].as_output;
  for (const Step& step : main.steps) {
    for (const Slot slot : step.captures) uses[slot].needs_dense = true, ++uses[slot].readers;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) {
      if (step.inputs[i] == omitted_slot || (built_in(step) && traits_of(*step.node).reads_shape_only))
        continue;
      ++uses[step.inputs[i]].readers;
      uses[step.inputs[i]].needs_dense |=
          !built_in(step) || !is_op(*step.node, OpName::tyke_Attention) || (i != 1 && i != 2);
    }
  }
  for (Step& step : main.steps) {
    for (std::size_t i = 0; built_in(step) && i < step.inputs.size(); ++i) {
      const Slot past = step.inputs[i];
      if (!uses[past].is_input || uses[past].readers != 1 || uses[past].as_output != 0) continue;
      const std::optional<std::size_t> output = successor_of(*step.node, i);
      if (!output || *output >= step.outputs.size() || uses[step.outputs[*output]].as_output != 1) continue;
      const Slot present = step.outputs[*output];
      const bool joins = is_op(*step.node, OpName::Concat);
      program.successors.resize(uses.size());
      if (!joins) program.successors[past] = present;
      const ElementType type = step.output_types[*output].element;
      if (!grow || uses[present].needs_dense || is_op(*step.node, OpName::TensorScatter) ||
          (joins && uses[present].readers == 0) || !float_types.contains(type) || packed_types.contains(type))
        continue;
      program.roomy.resize(uses.size());
      program.roomy[past] = program.roomy[present] = true;
      step.appends_rows = joins;
    }
  }
}

}  // namespace tyke::detail
