#pragma once

// What the spec allows and what a build has, cell by cell.

#include <cstddef>
#include <string_view>

#include "tyke/core/function_ref.hpp"
#include "tyke/registry/kernel_registry.hpp"
#include "tyke/registry/selection.hpp"

namespace tyke {

/// One version of an operator with one element type on one of its type variables.
struct Cell {
  std::string_view domain;  ///< Empty for `ai.onnx`.
  std::string_view op;
  int since = 0;
  std::string_view variable;
  ElementType type = ElementType::undefined;
};

struct Support {
  bool in_spec = false;    ///< The operator's definition allows it.
  bool supported = false;  ///< tyke can build it: it is in the spec, or a narrow float where float is.
  bool built = false;
};

namespace detail {

/// Whether tyke has code for an operator of the table.
constexpr bool is_implemented(std::string_view op) { return op != "Gradient"; }

/// `built(schema, variable)` gives the types that are built.
template <class Built>
constexpr Support support_by(const Cell& cell, const Built& built) {
  const auto schema = spec::find_schema(cell.domain, cell.op, cell.since);
  for (std::size_t i = 0; schema && i < schema->variable_count(); ++i) {
    const spec::Variable variable = schema->variable(i);
    if (variable.name() != cell.variable) continue;
    const bool supported = is_implemented(cell.op) && variable.supported_anywhere().contains(cell.type);
    return {variable.in_spec_anywhere().contains(cell.type), supported,
            supported && built(*schema, i).contains(cell.type)};
  }
  return {};
}

}  // namespace detail

/// A cell's state in a selection, also at compile time. Its `since` may be any opset. Optional features count
/// as on.
constexpr Support support(const Selection& selection, const Cell& cell) {
  return detail::support_by(cell, [&](detail::spec::Schema schema, std::size_t variable) {
    const auto op = static_cast<OpName>(schema.row->op);
    const KernelDef def = KernelDefBuilder(cell.op)
                              .domain(cell.domain)
                              .data_types(selection.types_of(op))
                              .since(schema.since())
                              .build();
    return selection.has(op) ? detail::built_types(def, schema, variable) : ElementSet();
  });
}

/// A cell's state among a registry's CPU kernels. Its `since` may be any opset.
inline Support support(const KernelRegistry& kernels, const Cell& cell) {
  return detail::support_by(cell, [&](detail::spec::Schema schema, std::size_t variable) {
    ElementSet types;
    for (const detail::Registration& kernel : kernels.candidates(cell.domain, cell.op)) {
      if (!KernelRegistry::serves(kernel, cpu_provider, cell.since, schema.since())) continue;
      types = types | detail::built_types(kernel.def, schema, variable);
    }
    return types;
  });
}

/// Visits each element type on each type variable of each version of each operator, whether allowed or not.
/// Arguments of one fixed type count only where the operator has no others, as NonMaxSuppression.
inline void each_cell(FunctionRef<void(const Cell&)> visit) {
  for (const detail::spec::SchemaRow& row : detail::spec::schemas) {
    const detail::spec::Schema schema{&row};
    const auto is_fixed = [&](std::size_t i) {
      return schema.variable(i).role() == detail::spec::Role::fixed;
    };
    bool all_fixed = true;
    for (std::size_t i = 0; i < schema.variable_count(); ++i) all_fixed = all_fixed && is_fixed(i);
    for (std::size_t i = 0; i < schema.variable_count(); ++i) {
      if (is_fixed(i) && !all_fixed) continue;
      for (const ElementType type : ElementSet::all()) {
        visit({schema.domain(), schema.name(), schema.since(), schema.variable(i).name(), type});
      }
    }
  }
}

}  // namespace tyke
