#pragma once

// Checks a node against its row of the spec table, so that no operator has to.

#include <array>
#include <cstddef>
#include <span>
#include <string>

#include "tyke/graph/node_traits.hpp"
#include "tyke/graph/resolve_options.hpp"

namespace tyke::detail {

/// Operators of other runtimes gain arguments without a new version, so one more may well be valid.
inline Code code_for_excess(spec::Schema schema) {
  return schema.standard() || schema.domain() == "tyke" ? Code::invalid_model : Code::unsupported;
}

inline Status check_arguments(spec::Schema schema, std::span<NodeArg* const> actual, bool outputs) {
  const char* const side = outputs ? "output" : "input";
  const std::size_t least = outputs ? schema.min_outputs() : schema.min_inputs();
  if (actual.size() < least)
    return invalid("it has {} {}s, but needs at least {}", actual.size(), side, least);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const spec::ArgumentRow* formal = outputs ? schema.output(i) : schema.input(i);
    if (formal == nullptr) {
      return fail(code_for_excess(schema), "it has {} {}s, but takes at most {}", actual.size(), side, i);
    }
    const bool needed =
        formal->arity == spec::Arity::single || (!outputs && formal->arity != spec::Arity::optional);
    if (needed && !actual[i]->exists()) {
      return invalid("{} {} ({}) is omitted, but is not optional", side, i, spec::text_of(formal->name));
    }
  }
  return {};
}

inline Status check_attributes(spec::Schema schema, const Node& node) {
  const std::span<const spec::AttributeRow> rows = schema.attributes();
  for (const Attribute& attribute : node.attributes) {
    if (attribute.is_internal()) continue;
    const spec::AttributeRow* formal = nullptr;
    for (const spec::AttributeRow& row : rows) {
      if (spec::text_of(row.name) == attribute.name) formal = &row;
    }
    if (formal == nullptr) {
      std::string known;
      for (const spec::AttributeRow& row : rows)
        known.append(known.empty() ? "" : ", ") += spec::text_of(row.name);
      return fail_long(code_for_excess(schema), "it has no attribute '{}'; the spec allows {}",
                       attribute.name, known.empty() ? "none" : known.c_str());
    }
    if (node.attribute(attribute.name) != &attribute)
      return invalid("attribute '{}' is given twice", attribute.name);
    if (!attribute.reference.empty()) {
      return invalid("attribute '{}' refers to '{}' outside a function", attribute.name, attribute.reference);
    }
    if (attribute.kind != formal->kind) {
      return invalid("attribute '{}' must be {}, not {}", attribute.name, name_of(formal->kind),
                     name_of(attribute.kind));
    }
    using enum AttributeKind;
    const bool tensor_kind = attribute.kind == tensor || attribute.kind == sparse_tensor;
    if (attribute.tensors.size() != (tensor_kind ? 1U : 0U) ||
        attribute.graphs.size() != (attribute.kind == graph ? 1U : 0U) ||
        attribute.types.size() != (attribute.kind == type ? 1U : 0U)) {
      return invalid("attribute '{}' does not hold one {}", attribute.name, name_of(attribute.kind));
    }
  }
  for (const spec::AttributeRow& row : rows) {
    if (row.required && node.attribute(spec::text_of(row.name)) == nullptr) {
      return invalid("the required attribute '{}' is missing", spec::text_of(row.name));
    }
  }
  return {};
}

/// Refuses something that tyke runs although the standard lacks it if the options are strict, and else warns.
inline Status beyond_the_spec(const Status& refusal, const ResolveOptions& options) {
  if (options.strict) return refusal;
  if (options.log) options.log(Severity::warning, refusal.message());
  return {};
}

/// The same for a node. Only the warning names it, because the resolver adds the name to every failure.
inline Status beyond_the_spec(const Node& node, const Status& refusal, const ResolveOptions& options) {
  if (options.strict) return refusal;
  return options.log ? beyond_the_spec(within(describe(node), refusal), options) : Status();
}

/// The types that a node's arguments give to its operator's type variables.
class TypeBindings {
 public:
  TypeBindings(const Node& node, spec::Schema schema, const ResolveOptions& options)
      : node_(node), schema_(schema), options_(options) {}

  /// Checks an argument's type, if it is known, and binds its variable.
  Status bind(const spec::ArgumentRow& formal, const NodeArg& value) {
    if (!value.exists()) return {};
    const bool shared = formal.arity != spec::Arity::mixed_variadic;
    Binding& binding = bindings_[formal.variable];
    binding.mentioned = binding.mentioned || shared;
    if (value.type().element == ElementType::undefined && value.type().leaf != TypeInfo::Kind::opaque)
      return {};

    const ValueType type = value.value_type();
    const spec::Variable variable = schema_.variable(formal.variable);
    if (binding.type.known() && binding.type == type) return {};
    if (!variable.in_spec(type.container).contains(type.element)) {
      const Status refusal =
          fail_long(Code::invalid_model, "'{}' ({}) is {}, but the spec allows {}", value.name(),
                    spec::text_of(formal.name),
                    type.known() ? formatted("{}", type) : to_string(value.type()), allowed(variable));
      // Exporters wrote integer constants long before opset 9 allowed them.
      const bool runs =
          variable.supported(type.container).contains(type.element) || is_op(node_, OpName::Constant);
      TYKE_TRY(runs ? beyond_the_spec(node_, refusal, options_) : refusal);
    }
    if (shared && binding.type.known()) {
      return fail_long(Code::invalid_model, "'{}' ({}) is {}, but another argument of type {} is {}",
                       value.name(), spec::text_of(formal.name), type, variable.name(), binding.type);
    }
    if (shared) binding.type = type;
    return {};
  }

  /// Whether an argument so far has this variable, even one of unknown type.
  bool mentioned(const spec::ArgumentRow& formal) const { return bindings_[formal.variable].mentioned; }
  ValueType type(const spec::ArgumentRow& formal) const { return bindings_[formal.variable].type; }

  /// The type of a variable for which the spec allows just one; else unknown.
  ValueType only_type(const spec::ArgumentRow& formal) const {
    const spec::Variable variable = schema_.variable(formal.variable);
    const bool single = variable.in_spec().size() == 1 && variable.in_spec_anywhere().size() == 1;
    return single ? ValueType{*variable.in_spec().begin()} : ValueType{};
  }

 private:
  struct Binding {
    ValueType type;
    bool mentioned = false;
  };

  static constexpr std::size_t max_variables = [] {
    std::size_t most = 0;
    for (const spec::SchemaRow& row : spec::schemas) most = std::max<std::size_t>(most, row.variables.count);
    return most;
  }();

  static std::string allowed(spec::Variable variable) {
    constexpr const char* holders[container_count] = {"",
                                                      "sequences of ",
                                                      "optionals of ",
                                                      "optional sequences of ",
                                                      "maps from int64 to ",
                                                      "maps from string to ",
                                                      "sequences of maps from int64 to ",
                                                      "sequences of maps from string to "};
    std::string text;
    for (std::size_t i = 0; i < container_count; ++i) {
      const ElementSet types = variable.in_spec(static_cast<Container>(i));
      if (!types.empty()) text += formatted("{}{}{}", text.empty() ? "" : "; ", holders[i], types);
    }
    return text;
  }

  const Node& node_;
  spec::Schema schema_;
  const ResolveOptions& options_;
  std::array<Binding, max_variables> bindings_{};
};

}  // namespace tyke::detail
