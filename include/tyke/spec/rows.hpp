#pragma once

// The layout of the generated spec table. Rows refer to each other by index, so that the table is small
// and needs no relocation when a program starts. spec/spec.hpp is the way to read it.

#include <array>
#include <cstdint>

#include "tyke/types/attribute_kind.hpp"
#include "tyke/types/value_type.hpp"

namespace tyke::detail::spec {

/// Consecutive rows of a table, or characters of `text`.
struct Rows {
  std::uint16_t first;
  std::uint16_t count;
};

/// How a selection of types applies to a type variable.
enum class Role : std::uint8_t {
  data,   ///< Only the selected types are built.
  whole,  ///< An index, shape or condition: all its types are built.
  fixed,  ///< No variable in the spec, but an argument's literal type, such as "tensor(int64)".
};

enum class Arity : std::uint8_t { single, optional, variadic, mixed_variadic };

using TypeSetRow = std::array<std::uint32_t, container_count>;

struct VariableRow {
  Rows name;
  std::uint16_t type_set;
  Role role;
};

struct ArgumentRow {
  Rows name;
  std::uint8_t variable;
  Arity arity;
};

struct AttributeRow {
  Rows name;
  AttributeKind kind;
  bool required;
};

struct SchemaRow {
  std::uint16_t op;
  std::uint8_t since;
  std::uint8_t min_inputs;
  std::uint8_t min_outputs;
  bool deprecated;
  bool standard;
  Rows variables;
  Rows inputs;
  Rows outputs;
  Rows attributes;
};

struct OperatorRow {
  Rows name;
  std::uint8_t domain;
  Rows schemas;
};

struct DomainRow {
  Rows name;
  std::uint8_t newest_opset;
};

}  // namespace tyke::detail::spec
