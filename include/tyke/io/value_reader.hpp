#pragma once

// Reads values from ONNX's SequenceProto, OptionalProto and MapProto, whose form is good.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/core/value.hpp"
#include "tyke/io/tensor_reader.hpp"

namespace tyke::detail {

inline Result<Value> read_map(const wire::Message& message, ValueType declared) {
  namespace field = wire::MapProto;
  const std::int32_t key_type = message.integer32(field::key_type);
  const bool strings = key_type == static_cast<std::int32_t>(ElementType::string) ||
                       (key_type == 0 && (declared.container == Container::string_map ||
                                          declared.container == Container::string_map_sequence));
  const std::vector<std::string_view> items =
      message.child(field::values).all(wire::SequenceProto::tensor_values);
  const std::vector<std::string_view> text_keys = message.all(field::string_keys);
  const std::vector<std::int64_t> integer_keys = message.numbers<std::int64_t>(field::keys);
  const std::int64_t count = strings ? std::ssize(text_keys) : std::ssize(integer_keys);
  if (count != std::ssize(items)) return invalid("a map has {} keys but {} values", count, items.size());
  TYKE_ASSIGN(Tensor keys, Tensor::allocate(strings ? ElementType::string : ElementType::int64, {count}));
  if (strings) std::copy(text_keys.begin(), text_keys.end(), keys.elements<std::string>().begin());
  if (!strings) std::ranges::copy(integer_keys, keys.elements<std::int64_t>().begin());

  const ElementType type =
      count == 0 ? declared.element
                 : element_type_from_code(wire::Message(items[0]).integer32(wire::TensorProto::data_type));
  if (packed_types.contains(type)) return invalid("a map cannot hold {}", type);
  TYKE_ASSIGN(Tensor values, Tensor::allocate(type, {count}));
  for (std::size_t i = 0; i < values.size(); ++i) {
    TYKE_ASSIGN(const Tensor item, read_tensor(wire::Message(items[i])));
    if (item.type() != type || item.size() != 1)
      return invalid("the values of a map must be scalars of one type");
    if (type == ElementType::string) {
      values.elements<std::string>()[i] = item.elements<std::string>()[0];
    } else {
      std::memcpy(scalar_at(values, i).data(), item.data(), item.byte_size());
    }
  }
  return Value::map(std::move(keys), std::move(values));
}

inline Result<Value> read_sequence(const wire::Message& message, ValueType declared) {
  namespace field = wire::SequenceProto;
  if (message.has(field::sequence_values) || message.has(field::optional_values) ||
      message.has(field::sparse_tensor_values))
    return invalid("a sequence can hold only tensors or maps");
  std::vector<Value> items;
  for (const std::string_view tensor : message.all(field::tensor_values)) {
    TYKE_ASSIGN(items.emplace_back(), read_tensor(wire::Message(tensor)));
  }
  for (const std::string_view map : message.all(field::map_values)) {
    TYKE_ASSIGN(items.emplace_back(), read_map(wire::Message(map), declared));
  }
  for (const Value& item : items) {
    if (item.element_type() != items[0].element_type() || item.kind() != items[0].kind()) {
      return invalid("the items of a sequence must have one type");
    }
  }
  const ElementType element = items.empty() ? declared.element : items[0].element_type();
  return Value::sequence(element, std::move(items));
}

inline Result<Value> read_tensor_value(const wire::Message& message, ValueType /*declared*/) {
  TYKE_ASSIGN(Tensor tensor, read_tensor(message));
  return Value(std::move(tensor));
}

inline Result<Value> read_optional(const wire::Message& message, ValueType declared) {
  namespace field = wire::OptionalProto;
  if (message.has(field::tensor_value))
    return read_tensor_value(message.child(field::tensor_value), declared);
  if (message.has(field::sequence_value))
    return read_sequence(message.child(field::sequence_value), declared);
  if (message.has(field::map_value) || message.has(field::optional_value) ||
      message.has(field::sparse_tensor_value))
    return invalid("an optional can hold only a tensor or a sequence");
  return Value();
}

}  // namespace tyke::detail
