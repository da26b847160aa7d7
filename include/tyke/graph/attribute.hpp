#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/stored_tensor.hpp"
#include "tyke/graph/type_info.hpp"
#include "tyke/types/attribute_kind.hpp"

namespace tyke {

class Graph;

/// An attribute that owns its value. `kind` says which member holds it; one tensor, graph or type is a list
/// of one. Copies share their tensors and graphs.
struct Attribute {
  std::string name;
  AttributeKind kind = AttributeKind::undefined;
  float floating = 0;
  std::int64_t integer = 0;
  std::string string;
  std::vector<float> floats;
  std::vector<std::int64_t> integers;
  std::vector<std::string> strings;
  std::vector<StoredTensor> tensors;
  std::vector<std::shared_ptr<Graph>> graphs;
  std::vector<TypeInfo> types;
  std::string reference;  ///< In a function's body, the caller's attribute that gives the value.
  std::string doc_string;

  [[gnu::noinline]] Attribute(std::string_view key, AttributeKind value_kind) : name(key), kind(value_kind) {}
  template <std::integral Integer>
  Attribute(std::string_view key, Integer value) : Attribute(key, AttributeKind::integer) {
    integer = static_cast<std::int64_t>(value);
  }
  Attribute(std::string_view key, ElementType value) : Attribute(key, static_cast<std::int64_t>(value)) {}
  Attribute(std::string_view key, float value) : Attribute(key, AttributeKind::floating) { floating = value; }
  Attribute(std::string_view key, std::string_view value) : Attribute(key, AttributeKind::string) {
    string = value;
  }
  Attribute(std::string_view key, std::vector<float> value) : Attribute(key, AttributeKind::floats) {
    floats = std::move(value);
  }
  Attribute(std::string_view key, std::vector<std::int64_t> value) : Attribute(key, AttributeKind::integers) {
    integers = std::move(value);
  }
  Attribute(std::string_view key, std::vector<std::string> value) : Attribute(key, AttributeKind::strings) {
    strings = std::move(value);
  }
  Attribute(std::string_view key, Tensor value) : Attribute(key, AttributeKind::tensor) {
    tensors.push_back({std::move(value)});
  }
  Attribute(std::string_view key, std::shared_ptr<Graph> value) : Attribute(key, AttributeKind::graph) {
    graphs.push_back(std::move(value));
  }

  // Out of line, because each would otherwise be expanded wherever an attribute is made.
  [[gnu::noinline]] Attribute(const Attribute&) = default;
  [[gnu::noinline]] Attribute(Attribute&&) noexcept = default;
  [[gnu::noinline]] Attribute& operator=(const Attribute&) = default;
  [[gnu::noinline]] Attribute& operator=(Attribute&&) noexcept = default;
  [[gnu::cold, gnu::noinline]] ~Attribute() = default;

  /// ONNX leaves names that start with two underscores to tools, and operators ignore them.
  bool is_internal() const { return name.starts_with("__"); }
};

}  // namespace tyke
