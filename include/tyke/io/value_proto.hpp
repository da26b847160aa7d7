#pragma once

// Values to and from ONNX's TensorProto, SequenceProto, OptionalProto and MapProto. The bytes of a `.pb` file
// do not say which of them it is, so the caller gives the declared type's container.

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/core/value.hpp"
#include "tyke/io/file_kind.hpp"
#include "tyke/io/tensor_proto.hpp"

namespace tyke {
namespace detail {

/// Element `index` of a tensor whose elements are whole bytes or strings, as a scalar that borrows it.
inline Tensor scalar_at(const Tensor& tensor, std::size_t index) {
  auto* const data = static_cast<char*>(const_cast<void*>(tensor.data()));
  return Tensor({tensor.type(), {}, data + byte_size(tensor.type(), index)});
}

inline Result<Value> read_value(const proto::MapProto& message, ValueType declared) {
  const bool strings = message.key_type() == proto::TensorProto::STRING ||
                       (message.key_type() == 0 && (declared.container == Container::string_map ||
                                                    declared.container == Container::string_map_sequence));
  const auto& items = message.values().tensor_values();
  const int count = strings ? message.string_keys_size() : message.keys_size();
  if (count != items.size()) return invalid("a map has {} keys but {} values", count, items.size());
  TYKE_ASSIGN(Tensor keys, Tensor::allocate(strings ? ElementType::string : ElementType::int64, {count}));
  if (strings) std::ranges::copy(message.string_keys(), keys.elements<std::string>().begin());
  if (!strings) std::ranges::copy(message.keys(), keys.elements<std::int64_t>().begin());

  const ElementType type = count == 0 ? declared.element : element_type_from_code(items[0].data_type());
  if (packed_types.contains(type)) return invalid("a map cannot hold {}", type);
  TYKE_ASSIGN(Tensor values, Tensor::allocate(type, {count}));
  for (std::size_t i = 0; i < values.size(); ++i) {
    TYKE_ASSIGN(const Tensor item, read_tensor(items[static_cast<int>(i)]));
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

inline Result<Value> read_value(const proto::SequenceProto& message, ValueType declared) {
  if (message.sequence_values_size() + message.optional_values_size() + message.sparse_tensor_values_size() !=
      0) {
    return invalid("a sequence can hold only tensors or maps");
  }
  std::vector<Value> items;
  for (const auto& tensor : message.tensor_values()) {
    TYKE_ASSIGN(items.emplace_back(), read_tensor(tensor));
  }
  for (const auto& map : message.map_values()) {
    TYKE_ASSIGN(items.emplace_back(), read_value(map, declared));
  }
  for (const Value& item : items) {
    if (item.element_type() != items[0].element_type() || item.kind() != items[0].kind()) {
      return invalid("the items of a sequence must have one type");
    }
  }
  const ElementType element = items.empty() ? declared.element : items[0].element_type();
  return Value::sequence(element, std::move(items));
}

inline Result<Value> read_value(const proto::TensorProto& message, ValueType /*declared*/) {
  TYKE_ASSIGN(Tensor tensor, read_tensor(message));
  return Value(std::move(tensor));
}

inline Result<Value> read_value(const proto::OptionalProto& message, ValueType declared) {
  if (message.has_tensor_value()) return read_value(message.tensor_value(), declared);
  if (message.has_sequence_value()) return read_value(message.sequence_value(), declared);
  if (message.has_map_value() || message.has_optional_value() || message.has_sparse_tensor_value()) {
    return invalid("an optional can hold only a tensor or a sequence");
  }
  return Value();
}

inline void write_value(const Value& value, ValueType /*declared*/, proto::TensorProto& to) {
  write_tensor(value.tensor(), to);
}

inline void write_value(const Value& value, ValueType /*declared*/, proto::MapProto& to) {
  to.set_key_type(static_cast<std::int32_t>(value.keys().type()));
  for (const std::int64_t key : value.keys().elements<std::int64_t>()) to.add_keys(key);
  for (const std::string& key : value.keys().elements<std::string>()) to.add_string_keys(key);
  proto::SequenceProto& items = *to.mutable_values();
  items.set_elem_type(proto::SequenceProto::TENSOR);
  for (std::size_t i = 0; i < value.values().size(); ++i)
    write_tensor(scalar_at(value.values(), i), *items.add_tensor_values());
}

inline void write_value(const Value& value, ValueType declared, proto::SequenceProto& to) {
  const bool maps = value.items().empty() ? declared.container >= Container::int64_map_sequence
                                          : value.items()[0].kind() == Value::Kind::map;
  to.set_elem_type(maps ? proto::SequenceProto::MAP : proto::SequenceProto::TENSOR);
  for (const Value& item : value.items()) {
    if (maps) write_value(item, declared, *to.add_map_values());
    if (!maps) write_value(item, declared, *to.add_tensor_values());
  }
}

inline void write_value(const Value& value, ValueType declared, proto::OptionalProto& to) {
  if (value.kind() == Value::Kind::tensor) {
    to.set_elem_type(proto::OptionalProto::TENSOR);
    write_value(value, declared, *to.mutable_tensor_value());
  } else if (value.kind() == Value::Kind::sequence) {
    to.set_elem_type(proto::OptionalProto::SEQUENCE);
    write_value(value, declared, *to.mutable_sequence_value());
  }
}

/// Calls `use` with an empty message of the kind that holds such a value, and that kind's name.
template <class Use>
auto with_message_for(Container container, const Use& use) {
  using enum Container;
  if (container == tensor) return use(proto::TensorProto(), "TensorProto");
  if (container == optional_tensor || container == optional_sequence)
    return use(proto::OptionalProto(), "OptionalProto");
  if (container == int64_map || container == string_map) return use(proto::MapProto(), "MapProto");
  return use(proto::SequenceProto(), "SequenceProto");
}

}  // namespace detail

/// The value in a serialised message. It has the element type of the data; the declared one serves only
/// an empty sequence or map. Damaged data is `bad_argument`.
inline Result<Value> parse_value(std::string_view bytes, ValueType declared = {}) {
  return detail::catching_out_of_memory([&] {
    return detail::with_message_for(declared.container, [&](auto message, const char* kind) -> Result<Value> {
      if (!detail::parse(message, bytes) || (bytes.empty() && declared.container == Container::tensor)) {
        return fail(Code::bad_argument, "not a {}: {}", kind, detail::what_it_looks_like(bytes));
      }
      Result<Value> value = detail::read_value(message, declared);
      if (value.ok() || value.status().code() == Code::run_failed) return value;
      return fail(Code::bad_argument, "not a valid {}: {}", kind, value.status().message());
    });
  });
}

/// The serialised message for a value of the declared type. If that is unknown, the value's kind decides.
inline Result<std::string> serialize_value(const Value& value, ValueType declared = {},
                                           const std::string& name = {}) {
  Container container = declared.container;
  if (container != Container::optional_tensor && container != Container::optional_sequence) {
    constexpr Container of_kind[] = {Container::optional_tensor, Container::tensor, Container::sequence,
                                     Container::int64_map};
    container = of_kind[static_cast<std::size_t>(value.kind())];
  }
  return detail::catching_out_of_memory([&] {
    return detail::with_message_for(container, [&](auto message, const char* /*kind*/) {
      if (!name.empty()) message.set_name(name);
      detail::write_value(value, declared, message);
      return detail::serialize(message);
    });
  });
}

}  // namespace tyke
