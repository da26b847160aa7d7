#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "function_bodies.hpp"
#include "tyke/core/message.hpp"
#include "tyke/spec/spec.hpp"

namespace tyke::cli {

/// The operators of the default domain whose type lists have float but lack one other type.
class TypeHoles {
 public:
  TypeHoles(int opset, ElementType type) : opset_(opset), type_(type) {
    for (const detail::spec::OperatorRow& row : detail::spec::operators) {
      if (detail::spec::domains[row.domain].name.count != 0) continue;
      if (const std::optional<Schema> schema = in_force(detail::spec::text_of(row.name))) examine(*schema);
    }
  }

  std::vector<std::string> missing;
  std::vector<std::string> derivable;
  std::vector<std::string>
      partial;  ///< Those that have the type on only some float variables, with the others.

 private:
  using Schema = detail::spec::Schema;

  std::optional<Schema> in_force(std::string_view op) const {
    const std::optional<Schema> schema = detail::spec::find_schema({}, op, opset_);
    return schema && schema->standard() && !schema->deprecated() ? schema : std::nullopt;
  }

  void examine(Schema schema) {
    std::string lacking;
    bool has_type = false;
    for (std::size_t index = 0; index < schema.variable_count(); ++index) {
      const detail::spec::Variable variable = schema.variable(index);
      const ElementSet types = variable.in_spec_anywhere();
      if (variable.role() == detail::spec::Role::fixed || !types.contains(ElementType::float32)) continue;
      has_type = has_type || types.contains(type_);
      if (!types.contains(type_)) lacking.append(lacking.empty() ? "" : ",").append(variable.name());
    }
    if (lacking.empty()) return;
    if (has_type) return partial.push_back(detail::formatted("{}({})", schema.name(), lacking));
    missing.emplace_back(schema.name());
    if (body_accepts_type(schema)) derivable.emplace_back(schema.name());
  }

  /// A row of the body that this opset means, or else of the newest; null for an operator that is no
  /// function.
  const BodyUse* body_of(Schema schema) const {
    const BodyUse* current = nullptr;
    const BodyUse* newest = nullptr;
    for (const BodyUse& use : body_uses) {
      if (use.function != schema.name()) continue;
      newest = &use;
      if (use.since == schema.since() && use.opset <= opset_) current = &use;
    }
    return current != nullptr ? current : newest;
  }

  bool body_accepts_type(Schema schema) const {
    const BodyUse* const body = body_of(schema);
    return body != nullptr && std::ranges::all_of(body_uses, [&](const BodyUse& use) {
             return use.function != schema.name() || use.since != body->since || use.opset != body->opset ||
                    accepts_type(use);
           });
  }

  bool accepts_type(const BodyUse& use) const {
    const std::optional<Schema> schema = in_force(use.op);
    const detail::spec::ArgumentRow* const input = schema ? schema->input(use.position) : nullptr;
    return input != nullptr && schema->variable(input->variable).in_spec().contains(type_);
  }

  int opset_;
  ElementType type_;
};

}  // namespace tyke::cli
