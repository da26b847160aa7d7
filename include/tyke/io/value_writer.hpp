#pragma once

// Writes values as ONNX's TensorProto, SequenceProto, OptionalProto and MapProto.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tyke/core/value.hpp"
#include "tyke/io/tensor_reader.hpp"
#include "tyke/io/wire/writer.hpp"

namespace tyke::detail {

/// The `elem_type` of a sequence or an optional.
enum class ItemKind : std::uint8_t { tensor = 1, sequence = 3, map = 4 };

inline std::string tensor_message(const Tensor& tensor, std::string_view name = {}) {
  namespace field = wire::TensorProto;
  wire::Writer writer;
  for (const std::int64_t extent : tensor.shape()) writer.integer(field::dims, extent);
  writer.integer(field::data_type, static_cast<std::int64_t>(tensor.type()));
  for (const std::string& text : tensor.elements<std::string>()) writer.text(field::string_data, text);
  if (!name.empty()) writer.text(field::name, name);
  if (tensor.type() != ElementType::string) writer.text(field::raw_data, raw_bytes(tensor));
  return std::move(writer.bytes);
}

inline std::string map_message(const Value& value, std::string_view name = {}) {
  namespace field = wire::MapProto;
  wire::Writer items;
  items.integer(wire::SequenceProto::elem_type, static_cast<int>(ItemKind::tensor));
  for (std::size_t i = 0; i < value.values().size(); ++i)
    items.text(wire::SequenceProto::tensor_values, tensor_message(scalar_at(value.values(), i)));

  wire::Writer writer;
  if (!name.empty()) writer.text(field::name, name);
  writer.integer(field::key_type, static_cast<std::int64_t>(value.keys().type()));
  for (const std::int64_t key : value.keys().elements<std::int64_t>()) writer.integer(field::keys, key);
  for (const std::string& key : value.keys().elements<std::string>()) writer.text(field::string_keys, key);
  writer.text(field::values, items.bytes);
  return std::move(writer.bytes);
}

inline std::string sequence_message(const Value& value, ValueType declared, std::string_view name = {}) {
  namespace field = wire::SequenceProto;
  const bool maps = value.items().empty() ? declared.container >= Container::int64_map_sequence
                                          : value.items()[0].kind() == Value::Kind::map;
  wire::Writer writer;
  if (!name.empty()) writer.text(field::name, name);
  writer.integer(field::elem_type, static_cast<int>(maps ? ItemKind::map : ItemKind::tensor));
  for (const Value& item : value.items())
    writer.text(maps ? field::map_values : field::tensor_values,
                maps ? map_message(item) : tensor_message(item.tensor()));
  return std::move(writer.bytes);
}

inline std::string optional_message(const Value& value, ValueType declared, std::string_view name) {
  namespace field = wire::OptionalProto;
  wire::Writer writer;
  if (!name.empty()) writer.text(field::name, name);
  if (value.kind() == Value::Kind::tensor) {
    writer.integer(field::elem_type, static_cast<int>(ItemKind::tensor));
    writer.text(field::tensor_value, tensor_message(value.tensor()));
  } else if (value.kind() == Value::Kind::sequence) {
    writer.integer(field::elem_type, static_cast<int>(ItemKind::sequence));
    writer.text(field::sequence_value, sequence_message(value, declared));
  }
  return std::move(writer.bytes);
}

}  // namespace tyke::detail
