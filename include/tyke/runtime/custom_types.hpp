#pragma once

// For an operator that the spec table lacks, the parameters of its `run` stand in for a schema.

#include <cstddef>

#include "tyke/runtime/kernel_lookup.hpp"

namespace tyke::detail {

/// Checks one argument against its parameter. An output that has no type gets one.
inline Status bind_parameter(const Kernel& kernel, Parameter parameter, ElementType dispatched,
                             NodeArg* value, std::size_t position) {
  const char* const side = parameter.is_output ? "output" : "input";
  if (!parameter.typed) return {};
  if (value == nullptr) return invalid("{} {} is missing", side, position);
  const bool widened = parameter.type == ElementType::float32 && kernel.adapted == narrow_floats;
  const bool follows =
      parameter.type == ElementType::undefined || (widened && narrow_floats.contains(dispatched));
  const ElementType expected = follows ? dispatched : parameter.type;
  if (parameter.is_output && !value->value_type().known()) return value->infer_type({expected});
  const ValueType actual = value->value_type();
  const bool shown_as_float =
      widened && (narrow_floats | ElementSet{ElementType::float32}).contains(actual.element);
  if (actual == ValueType{shown_as_float ? actual.element : expected}) return {};
  return invalid("{} {} is {}, but must be {}", side, position, actual, expected);
}

/// Checks a custom node against its kernel. An output whose type is neither declared nor fixed by a parameter
/// has that of the first input.
inline Status infer_custom_types(const Registration& kernel, const Node& node) {
  const ElementType dispatched = dispatched_type(kernel, node);
  const Variant* const variant = kernel.kernel != nullptr ? kernel.kernel->variant_for(dispatched) : nullptr;
  if (variant != nullptr && variant->parameters != nullptr) {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    for (const Parameter& parameter : *variant->parameters) {
      const std::size_t position = parameter.is_output ? outputs++ : inputs++;
      NodeArg* const value = parameter.is_output ? node.output(position) : node.input(position);
      TYKE_TRY(bind_parameter(*kernel.kernel, parameter, dispatched, value, position));
    }
  }
  for (NodeArg* output : node.outputs()) {
    if (!output->value_type().known()) TYKE_TRY(output->infer_type({dispatched}));
  }
  return {};
}

}  // namespace tyke::detail
