#pragma once

// Finds a node's kernel in a registry, or says why there is none.

#include <cstddef>
#include <string>
#include <string_view>

#include "tyke/graph/graph.hpp"
#include "tyke/registry/kernel_registry.hpp"
#include "tyke/registry/select/missing_kernels.hpp"
#include "tyke/registry/support.hpp"

namespace tyke::detail {

/// Calls `visit(variable, element_type)` for each argument of known type. The node must have a schema.
inline void each_argument_type(const Node& node, FunctionRef<void(spec::Variable, ElementType)> visit) {
  if (!node.schema) return;
  const spec::Schema schema = *node.schema;
  const auto one = [&](const NodeArg* value, const spec::ArgumentRow* formal) {
    const ElementType type = value->value_type().element;
    if (value->exists() && formal != nullptr && type != ElementType::undefined)
      visit(schema.variable(formal->variable), type);
  };
  for (std::size_t i = 0; i < node.inputs().size(); ++i) one(node.inputs()[i], schema.input(i));
  for (std::size_t i = 0; i < node.outputs().size(); ++i) one(node.outputs()[i], schema.output(i));
}

/// The types on a node's data variables, which a selection has to hold.
inline ElementSet data_types_of(const Node& node) {
  ElementSet types;
  each_argument_type(node, [&](spec::Variable variable, ElementType type) {
    if (variable.role() == spec::Role::data) types = types | ElementSet{type};
  });
  return types;
}

/// The type by which a custom operator's kernel is chosen.
inline ElementType dispatched_type(const Registration& kernel, const Node& node) {
  const DispatchOn on =
      kernel.kernel != nullptr ? kernel.kernel->dispatch_on : DispatchOn{node.inputs().empty(), 0};
  const NodeArg* const value = on.is_output ? node.output(on.index) : node.input(on.index);
  return value != nullptr ? value->value_type().element : ElementType::undefined;
}

inline bool takes_types(const Registration& kernel, const Node& node) {
  if (!node.schema) return custom_types(kernel.def).contains(dispatched_type(kernel, node));
  bool all = true;
  each_argument_type(node, [&](spec::Variable variable, ElementType type) {
    all = all && admitted_types(kernel.def, variable.name(), variable.role()).contains(type);
  });
  return all;
}

/// The newest kernel of one provider that runs a resolved node, or null.
[[gnu::noinline]] inline const Registration* find_kernel(const KernelRegistry& kernels, const Node& node,
                                                         std::string_view provider = cpu_provider) {
  const int opset = node.meta_def ? node.meta_def->since_version : node.opset;
  const int version = node.schema ? node.schema->since() : opset;
  for (const Registration& kernel : kernels.candidates(node.domain, node.op_type)) {
    if (KernelRegistry::serves(kernel, provider, opset, version) && takes_types(kernel, node)) return &kernel;
  }
  return nullptr;
}

/// Records why `find_kernel` finds none.
inline void explain_missing(const KernelRegistry& kernels, const Node& node, MissingKernels& missing) {
  const std::string op = spelling_of(node.domain, node.op_type);
  const auto candidates = kernels.candidates(node.domain, node.op_type);
  if (node.schema && !is_implemented(node.op_type)) {
    return missing.add_unsupported(op, describe(node), "tyke does not differentiate graphs");
  }
  if (!node.schema) {
    if (candidates.empty())
      return missing.add_unsupported(op, describe(node), "tyke does not know this operator");
    const ElementType type = dispatched_type(candidates.front(), node);
    return missing.add_unsupported(op, describe(node),
                                   formatted("no kernel is registered for {} at this opset", type));
  }
  std::string cells;
  each_argument_type(node, [&](spec::Variable variable, ElementType type) {
    const std::string cell = formatted("{} = {}, ", variable.name(), type);
    if (variable.role() != spec::Role::fixed && cells.find(cell) == std::string::npos) cells += cell;
  });
  cells.resize(cells.empty() ? 0 : cells.size() - 2);
  missing.add_not_built(op, describe(node), cells.empty() ? "any type" : cells, data_types_of(node),
                        candidates.empty() ? "" : candidates.back().missing_feature);
}

}  // namespace tyke::detail
