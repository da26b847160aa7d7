#pragma once

// Reads types and annotations from ONNX's messages.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/annotations.hpp"
#include "tyke/graph/type_info.hpp"
#include "tyke/io/tensor_reader.hpp"

namespace tyke::detail {

/// Replaces the doc string and the metadata with those in these fields.
[[gnu::noinline]] inline void read_annotations(const wire::Message& message, unsigned doc_string,
                                               unsigned metadata_props, Annotations& to) {
  to.doc_string = message.text(doc_string);
  to.metadata.clear();
  for (const std::string_view bytes : message.all(metadata_props)) {
    const wire::Message entry(bytes);
    Annotations::Property& property = to.metadata.emplace_back();
    property.key = entry.text(wire::StringStringEntryProto::key);
    property.value = entry.text(wire::StringStringEntryProto::value);
  }
}

inline SymbolicShape read_shape(const wire::Message& message) {
  namespace field = wire::TensorShapeProtoDimension;
  const std::vector<std::string_view> given = message.all(wire::TensorShapeProto::dim);
  SymbolicShape shape(given.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Dimension& dimension = shape[axis];
    // A number and a symbol exclude each other, and the later one counts.
    wire::Message(given[axis]).each_field([&](const wire::Field& each) {
      const bool is_text = each.encoding == wire::Encoding::delimited;
      if (each.number == field::dim_value && each.encoding == wire::Encoding::varint) {
        dimension.number = static_cast<std::int64_t>(each.varint);
        dimension.symbol.clear();
      } else if (each.number == field::dim_param && is_text) {
        dimension.number.reset();
        dimension.symbol = each.content;
      } else if (each.number == field::denotation && is_text) {
        dimension.denotation = each.content;
      }
    });
  }
  return shape;
}

/// Takes a TypeProto.
inline Result<TypeInfo> read_type(wire::Message message) {
  namespace field = wire::TypeProto;
  using Kind = TypeInfo::Kind;
  TypeInfo type;
  while (true) {
    const auto [which, inner] =
        message.one_of({field::tensor_type, field::sequence_type, field::map_type, field::optional_type,
                        field::sparse_tensor_type, field::opaque_type});
    const std::string_view denotation = message.text(field::denotation);
    if (which == field::map_type) {
      TYKE_ASSIGN(const ElementType key, read_element_type(inner.integer32(wire::TypeProtoMap::key_type)));
      type.layers.push_back({Kind::map, key, std::string(denotation)});
      message = inner.child(wire::TypeProtoMap::value_type);
    } else if (which == field::sequence_type || which == field::optional_type) {
      static_assert(unsigned{wire::TypeProtoSequence::elem_type} ==
                    unsigned{wire::TypeProtoOptional::elem_type});
      type.layers.push_back(
          {which == field::sequence_type ? Kind::sequence : Kind::optional, {}, std::string(denotation)});
      message = inner.child(wire::TypeProtoSequence::elem_type);
    } else {
      type.denotation = denotation;
      if (which == field::opaque_type) {
        type.leaf = Kind::opaque;
        type.opaque = inner.fields_but({});
      } else if (which != 0) {  // the dense and the sparse kind have the same fields
        type.leaf = which == field::tensor_type ? Kind::tensor : Kind::sparse_tensor;
        TYKE_ASSIGN(type.element, read_element_type(inner.integer32(wire::TypeProtoTensor::elem_type)));
        if (inner.has(wire::TypeProtoTensor::shape))
          type.shape = read_shape(inner.child(wire::TypeProtoTensor::shape));
      }
      return type;
    }
  }
}

}  // namespace tyke::detail
