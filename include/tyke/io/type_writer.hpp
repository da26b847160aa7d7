#pragma once

// Writes the fields of ONNX's TypeProto and ValueInfoProto, and annotations.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/graph/node_arg.hpp"
#include "tyke/io/wire/generated_fields.hpp"
#include "tyke/io/wire/writer.hpp"

namespace tyke::detail {

inline void write_entry(unsigned number, std::string_view key, std::string_view value, wire::Writer& to) {
  const auto entry = to.nest(number);
  to.text(wire::StringStringEntryProto::key, key);
  to.text(wire::StringStringEntryProto::value, value);
}

inline void write_annotations(const Annotations& annotations, unsigned doc_string, unsigned metadata_props,
                              wire::Writer& to) {
  to.text_unless_empty(doc_string, annotations.doc_string);
  for (const auto& [key, value] : annotations.metadata) write_entry(metadata_props, key, value, to);
  to.bytes += annotations.other_fields;
}

/// Sparse tensor types have the same fields.
inline void write_tensor_type(const TypeInfo& type, wire::Writer& to) {
  namespace field = wire::TensorShapeProtoDimension;
  if (type.element != ElementType::undefined)
    to.integer(wire::TypeProtoTensor::elem_type, static_cast<std::int64_t>(type.element));
  if (!type.shape) return;
  const auto shape = to.nest(wire::TypeProtoTensor::shape);
  for (const Dimension& dimension : *type.shape) {
    const auto dim = to.nest(wire::TensorShapeProto::dim);
    if (dimension.is_symbol()) {
      to.text(field::dim_param, dimension.symbol);
    } else if (dimension.number) {
      to.integer(field::dim_value, *dimension.number);
    }
    to.text_unless_empty(field::denotation, dimension.denotation);
  }
}

/// From the layer `depth` inwards. ONNX has a shape only inside a tensor type, so a shape without a type is
/// written as a tensor's.
inline void write_type(const TypeInfo& type, wire::Writer& to, std::size_t depth = 0) {
  namespace field = wire::TypeProto;
  using Kind = TypeInfo::Kind;
  const TypeInfo::Layer* const layer = depth < type.layers.size() ? &type.layers[depth] : nullptr;
  if (layer != nullptr && layer->kind == Kind::map) {
    const auto map = to.nest(field::map_type);
    to.integer(wire::TypeProtoMap::key_type, static_cast<std::int64_t>(layer->key));
    const auto value = to.nest(wire::TypeProtoMap::value_type);
    write_type(type, to, depth + 1);
  } else if (layer != nullptr) {
    const auto container =
        to.nest(layer->kind == Kind::sequence ? field::sequence_type : field::optional_type);
    const auto item = to.nest(wire::TypeProtoSequence::elem_type);
    write_type(type, to, depth + 1);
  } else if (type.leaf == Kind::opaque) {
    to.text(field::opaque_type, type.opaque);
  } else if (type.leaf != Kind::unknown || type.shape) {
    const auto tensor =
        to.nest(type.leaf == Kind::sparse_tensor ? field::sparse_tensor_type : field::tensor_type);
    write_tensor_type(type, to);
  }
  to.text_unless_empty(field::denotation, layer != nullptr ? layer->denotation : type.denotation);
}

inline void write_value_info(const NodeArg& value, wire::Writer& to) {
  namespace field = wire::ValueInfoProto;
  to.text(field::name, value.name());
  if (value.has_type() || value.shape() != nullptr || !value.type().denotation.empty()) {
    const auto type = to.nest(field::type);
    write_type(value.type(), to);
  }
  write_annotations(value.annotations, field::doc_string, field::metadata_props, to);
}

}  // namespace tyke::detail
