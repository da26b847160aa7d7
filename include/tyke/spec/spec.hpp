#pragma once

// What the ONNX standard says of each operator and version, at compile time and at run time.

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "tyke/spec/table.hpp"

namespace tyke::detail::spec {

constexpr std::string_view text_of(Rows rows) { return {text + rows.first, rows.count}; }

template <class Row, std::size_t N>
constexpr std::span<const Row> rows_of(const Row (&table)[N], Rows rows) {
  return {table + rows.first, rows.count};
}

/// "ai.onnx" and "" are one domain, here always "".
constexpr std::string_view canonical_domain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

/// The newest opset of a domain in the table, or 0 for a foreign domain.
constexpr int newest_opset(std::string_view domain) {
  for (const DomainRow& row : domains) {
    if (text_of(row.name) == canonical_domain(domain)) return row.newest_opset;
  }
  return 0;
}

/// One type variable of a schema.
struct Variable {
  const VariableRow* row;

  constexpr std::string_view name() const { return text_of(row->name); }
  constexpr Role role() const { return row->role; }

  /// The element types that the spec allows in this container.
  constexpr ElementSet in_spec(Container container = Container::tensor) const {
    return ElementSet::from_bits(type_sets[row->type_set][static_cast<std::size_t>(container)]);
  }

  /// Those, the narrow floats wherever float is allowed outside a map, and the 6-bit floats wherever the
  /// 4-bit one is.
  constexpr ElementSet supported(Container container = Container::tensor) const {
    ElementSet types = in_spec(container);
    if (role() == Role::fixed || container >= Container::int64_map) return types;
    if (types.contains(ElementType::float32)) types = types | narrow_floats;
    return types.contains(ElementType::float4e2m1) ? types | fp6_types : types;
  }

  constexpr ElementSet in_spec_anywhere() const { return over_containers(&Variable::in_spec); }
  constexpr ElementSet supported_anywhere() const { return over_containers(&Variable::supported); }

 private:
  constexpr ElementSet over_containers(ElementSet (Variable::*types)(Container) const) const {
    ElementSet all;
    for (std::size_t i = 0; i < container_count; ++i) all = all | (this->*types)(static_cast<Container>(i));
    return all;
  }
};

/// One version of an operator.
struct Schema {
  const SchemaRow* row;

  constexpr std::string_view name() const { return text_of(operators[row->op].name); }
  constexpr std::string_view domain() const { return text_of(domains[operators[row->op].domain].name); }
  constexpr int since() const { return row->since; }
  constexpr bool deprecated() const { return row->deprecated; }
  /// False for tyke's own operators and those of other runtimes.
  constexpr bool standard() const { return row->standard; }
  constexpr std::size_t min_inputs() const { return row->min_inputs; }
  constexpr std::size_t min_outputs() const { return row->min_outputs; }

  constexpr std::size_t variable_count() const { return row->variables.count; }
  constexpr Variable variable(std::size_t index) const { return {&variables[row->variables.first + index]}; }
  constexpr std::span<const ArgumentRow> inputs() const { return rows_of(arguments, row->inputs); }
  constexpr std::span<const ArgumentRow> outputs() const { return rows_of(arguments, row->outputs); }
  constexpr std::span<const AttributeRow> attributes() const {
    return rows_of(attribute_rows, row->attributes);
  }

  /// The formal argument that a node's input or output fills, or null if there are not so many.
  constexpr const ArgumentRow* input(std::size_t position) const { return argument(inputs(), position); }
  constexpr const ArgumentRow* output(std::size_t position) const { return argument(outputs(), position); }

  /// The variable of the first input, else of the first output. Its type stands for that of a whole node.
  constexpr std::size_t leading_variable() const {
    return (inputs().empty() ? outputs() : inputs()).front().variable;
  }

  /// Whether a position fills one of `formal`. Under its sanitizers g++ cannot test for null at compile time.
  static constexpr bool reaches(std::span<const ArgumentRow> formal, std::size_t position) {
    return position < formal.size() || (!formal.empty() && formal.back().arity >= Arity::variadic);
  }

 private:
  static constexpr const ArgumentRow* argument(std::span<const ArgumentRow> formal, std::size_t position) {
    if (position < formal.size()) return &formal[position];
    return reaches(formal, position) ? &formal.back() : nullptr;
  }
};

/// An operator's versions, oldest first; none if the table does not know it.
constexpr std::span<const SchemaRow> versions_of(std::string_view domain, std::string_view name) {
  std::size_t low = 0;
  std::size_t high = std::size(operators);
  domain = canonical_domain(domain);
  while (low < high) {
    const std::size_t middle = (low + high) / 2;
    const OperatorRow& op = operators[middle];
    int order = text_of(domains[op.domain].name).compare(domain);
    if (order == 0) order = text_of(op.name).compare(name);
    if (order == 0) return rows_of(schemas, op.schemas);
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return {};
}

/// The version of an operator that a model of this opset means.
constexpr std::optional<Schema> find_schema(std::string_view domain, std::string_view name, int opset) {
  std::optional<Schema> found;
  for (const SchemaRow& row : versions_of(domain, name)) {
    if (row.since <= opset) found = Schema{&row};
  }
  return found;
}

}  // namespace tyke::detail::spec
