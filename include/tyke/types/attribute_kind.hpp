#pragma once

#include <cstdint>
#include <string_view>

namespace tyke {

/// What an attribute holds, numbered as in ONNX's `AttributeProto.AttributeType`.
enum class AttributeKind : std::uint8_t {
  undefined,
  floating,
  integer,
  string,
  tensor,
  graph,
  floats,
  integers,
  strings,
  tensors,
  graphs,
  sparse_tensor,
  sparse_tensors,
  type,
  types,
};

/// The spec's name for the kind: "float", "int", "ints"...
constexpr std::string_view name_of(AttributeKind kind) {
  constexpr std::string_view names[] = {
      "undefined", "float",   "int",    "string",        "tensor",         "graph",      "floats",     "ints",
      "strings",   "tensors", "graphs", "sparse_tensor", "sparse_tensors", "type_proto", "type_protos"};
  return names[static_cast<unsigned>(kind)];
}

}  // namespace tyke
