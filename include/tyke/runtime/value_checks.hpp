#pragma once

// Whether a value is what a graph declares. Kernels trust types, so each value from outside is checked.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tyke/core/value.hpp"
#include "tyke/graph/node_arg.hpp"

namespace tyke::detail {

inline bool has_type(const Value& value, ValueType type) {
  using enum Container;
  const auto is = [&](Value::Kind kind) {
    return value.kind() == kind && value.element_type() == type.element;
  };
  const auto all_items = [&](Container item) {
    return is(Value::Kind::sequence) && std::ranges::all_of(value.items(), [&](const Value& part) {
             return has_type(part, {type.element, item});
           });
  };
  switch (type.container) {
    case tensor:
      return is(Value::Kind::tensor);
    case optional_tensor:
      return !value.has_value() || is(Value::Kind::tensor);
    case optional_sequence:
      return !value.has_value() || all_items(tensor);
    case sequence:
      return all_items(tensor);
    case int64_map_sequence:
      return all_items(int64_map);
    case string_map_sequence:
      return all_items(string_map);
    default:
      return is(Value::Kind::map) && value.keys().size() == value.values().size() &&
             value.keys().type() == (type.container == int64_map ? ElementType::int64 : ElementType::string);
  }
}

/// As `has_type`, without looking inside a sequence: for values that kernels made.
inline bool has_kind(const Value& value, ValueType type) {
  if (type.container == Container::tensor || value.kind() != Value::Kind::sequence)
    return has_type(value, type);
  return type.container != Container::optional_tensor && type.container != Container::int64_map &&
         type.container != Container::string_map && value.element_type() == type.element;
}

/// Such as "float[2, 3]" or "a sequence of int64".
inline std::string describe(const Value& value) {
  if (!value.has_value()) return "empty";
  if (value.kind() == Value::Kind::cache) return describe(value.cached());
  if (value.kind() == Value::Kind::tensor)
    return formatted("{}{}", value.element_type(), value.tensor().shape());
  return formatted("a {} of {}", value.kind() == Value::Kind::map ? "map" : "sequence", value.element_type());
}

inline Status check_rank(const Shape& shape, std::size_t limit) {
  if (shape.rank() <= limit) return {};
  return fail(Code::run_failed, "shape {} passes the rank limit of {}", shape, limit);
}

inline Status check_tensors(const Value& value, std::size_t rank_limit) {
  for (const Value& item : value.items()) TYKE_TRY(check_tensors(item, rank_limit));
  if (value.kind() != Value::Kind::tensor) return {};
  const Tensor& tensor = value.tensor();
  TYKE_ASSIGN(const std::size_t count, checked_count(tensor.shape(), Code::bad_argument));
  if (count != 0 && tensor.data() == nullptr) return fail(Code::bad_argument, "it has no data");
  return check_rank(tensor.shape(), rank_limit);
}

inline bool has_declared_shape(const Value& value, const NodeArg& input) {
  if (value.kind() != Value::Kind::tensor || input.shape() == nullptr) return true;
  return std::ranges::equal(*input.shape(), value.tensor().shape(),
                            [](const Dimension& declared, std::int64_t extent) {
                              return !declared.is_number() || declared.extent() == extent;
                            });
}

inline Status check_input(const Value& value, const NodeArg& input, std::size_t rank_limit) {
  if (!has_type(value, input.value_type()) || !has_declared_shape(value, input)) {
    return fail_long(Code::bad_argument, "input '{}' is {}, but the model takes {}", input.name(),
                     describe(value), to_string(input.type()));
  }
  const Status status = check_tensors(value, rank_limit);
  return status.ok() ? status : within(formatted("input '{}'", input.name()), status);
}

/// Says which symbol two inputs give different extents, if any does. Exporters reuse symbols loosely, so that
/// is an error only once the model has failed.
inline Status check_symbols(std::span<NodeArg* const> inputs, std::span<const Value> values) {
  struct Binding {
    const std::string* symbol;
    const NodeArg* input;
    std::int64_t extent;
  };
  constexpr std::size_t most_symbols = 256;
  std::vector<Binding> bindings;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (values[i].kind() != Value::Kind::tensor || inputs[i]->shape() == nullptr) continue;
    const Shape& shape = values[i].tensor().shape();
    for (std::size_t axis = 0; axis < std::min(shape.rank(), inputs[i]->shape()->size()); ++axis) {
      const Dimension& declared = (*inputs[i]->shape())[axis];
      if (!declared.is_symbol()) continue;
      const auto first =
          std::ranges::find_if(bindings, [&](const Binding& b) { return *b.symbol == declared.symbol; });
      if (first == bindings.end()) {
        if (bindings.size() < most_symbols) bindings.push_back({&declared.symbol, inputs[i], shape[axis]});
      } else if (first->extent != shape[axis]) {
        return fail_long(Code::bad_argument, "dimension '{}' is {} in input '{}' but {} in input '{}'",
                         declared.symbol, first->extent, first->input->name(), shape[axis],
                         inputs[i]->name());
      }
    }
  }
  return {};
}

}  // namespace tyke::detail
