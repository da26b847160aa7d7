#pragma once

// Which cells of the spec table a kernel definition covers, and when two definitions claim the same.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "tyke/registry/kernel_def.hpp"

namespace tyke::detail {

/// What a definition admits for a variable, whatever the spec allows.
constexpr ElementSet admitted_types(const KernelDef& def, std::string_view variable, spec::Role role) {
  for (const KernelDef::Constraint& constraint : def.constraints()) {
    if (constraint.variable == variable) return constraint.types;
  }
  return role == spec::Role::data ? def.data_types() : ElementSet::all();
}

constexpr ElementSet covered_types(const KernelDef& def, spec::Variable variable) {
  return admitted_types(def, variable.name(), variable.role()) & variable.supported_anywhere();
}

/// Whether some node of this version can run: each argument that it must have is left a type.
constexpr bool covers(const KernelDef& def, spec::Schema schema) {
  const auto has_types = [&](const spec::ArgumentRow& argument) {
    return argument.arity == spec::Arity::optional || argument.arity == spec::Arity::mixed_variadic ||
           !covered_types(def, schema.variable(argument.variable)).empty();
  };
  const spec::Schema meant_at_first =
      spec::find_schema(def.domain(), def.name(), def.since()).value_or(schema);
  return schema.since() >= meant_at_first.since() && schema.since() <= def.until() &&
         std::ranges::all_of(schema.inputs(), has_types) && std::ranges::all_of(schema.outputs(), has_types);
}

/// The types of one variable that a definition runs.
constexpr ElementSet built_types(const KernelDef& def, spec::Schema schema, std::size_t variable) {
  return covers(def, schema) ? covered_types(def, schema.variable(variable)) : ElementSet();
}

/// For an operator that the spec table lacks: the types of the argument that it dispatches on.
constexpr ElementSet custom_types(const KernelDef& def) {
  return def.constraints().empty() ? def.data_types() : def.constraints().front().types;
}

constexpr spec::Role role_in_spec(const KernelDef& def, std::string_view variable) {
  for (const spec::SchemaRow& row : spec::versions_of(def.domain(), def.name())) {
    const spec::Schema schema{&row};
    for (std::size_t i = 0; i < schema.variable_count(); ++i) {
      if (schema.variable(i).name() == variable) return schema.variable(i).role();
    }
  }
  return spec::Role::data;
}

/// Whether both serve one node. An open-ended definition claims only its first version, as the newest wins.
constexpr bool conflict(const KernelDef& a, const KernelDef& b) {
  if (a.name() != b.name() || a.domain() != b.domain() || a.provider() != b.provider()) return false;
  const auto last = [](const KernelDef& def) {
    return def.until() == KernelDef::open_ended ? def.since() : def.until();
  };
  if (a.since() > last(b) || b.since() > last(a)) return false;
  for (const KernelDef* const def : {&a, &b}) {
    for (const KernelDef::Constraint& constraint : def->constraints()) {
      const spec::Role role = role_in_spec(a, constraint.variable);
      if ((admitted_types(a, constraint.variable, role) & admitted_types(b, constraint.variable, role))
              .empty()) {
        return false;
      }
    }
  }
  return !(a.data_types() & b.data_types()).empty() || a.data_types() == b.data_types();
}

}  // namespace tyke::detail
