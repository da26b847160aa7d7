#pragma once

// `NodeArg` and `TypeInfo` to and from ONNX's messages, without loss.

#include <cstdint>
#include <utility>

#include "tyke/graph/node_arg.hpp"
#include "tyke/io/protobuf.hpp"
#include "tyke/io/type_reader.hpp"

namespace tyke {
namespace detail {

inline Result<TypeInfo> read_type(const proto::TypeProto& message) {
  return read_type(wire::Message(message.SerializeAsString()));
}

inline void write_shape(const SymbolicShape& shape, proto::TensorShapeProto& to) {
  for (const Dimension& dimension : shape) {
    auto& written = *to.add_dim();
    if (dimension.number) written.set_dim_value(*dimension.number);
    if (dimension.is_symbol()) written.set_dim_param(dimension.symbol);
    if (!dimension.denotation.empty()) written.set_denotation(dimension.denotation);
  }
}

/// ONNX has a shape only inside a tensor type, so a shape without a type is written as a tensor's.
inline void write_type(const TypeInfo& type, proto::TypeProto& to) {
  using Kind = TypeInfo::Kind;
  proto::TypeProto* at = &to;
  for (const TypeInfo::Layer& layer : type.layers) {
    if (!layer.denotation.empty()) at->set_denotation(layer.denotation);
    if (layer.kind == Kind::map) {
      at->mutable_map_type()->set_key_type(static_cast<std::int32_t>(layer.key));
      at = at->mutable_map_type()->mutable_value_type();
    } else {
      at = layer.kind == Kind::sequence ? at->mutable_sequence_type()->mutable_elem_type()
                                        : at->mutable_optional_type()->mutable_elem_type();
    }
  }
  if (!type.denotation.empty()) at->set_denotation(type.denotation);
  const auto write_leaf = [&](auto& tensor) {
    if (type.element != ElementType::undefined) tensor.set_elem_type(static_cast<std::int32_t>(type.element));
    if (type.shape) write_shape(*type.shape, *tensor.mutable_shape());
  };
  if (type.leaf == Kind::opaque) {
    static_cast<void>(parse(*at->mutable_opaque_type(), type.opaque));
  } else if (type.leaf == Kind::sparse_tensor) {
    write_leaf(*at->mutable_sparse_tensor_type());
  } else if (type.leaf == Kind::tensor || type.shape) {
    write_leaf(*at->mutable_tensor_type());
  }
}

}  // namespace detail

inline Result<NodeArg> from_proto(const ONNX_NAMESPACE::ValueInfoProto& message) {
  TYKE_ASSIGN(TypeInfo type, detail::read_type(message.type()));
  NodeArg value(message.name(), std::move(type));
  namespace field = detail::wire::ValueInfoProto;
  detail::read_annotations(detail::wire::Message(message.SerializeAsString()), field::doc_string,
                           field::metadata_props, value.annotations);
  return value;
}

inline ONNX_NAMESPACE::ValueInfoProto to_proto(const NodeArg& value) {
  ONNX_NAMESPACE::ValueInfoProto message;
  message.set_name(value.name());
  if (value.has_type() || value.shape() != nullptr || !value.type().denotation.empty()) {
    detail::write_type(value.type(), *message.mutable_type());
  }
  detail::write_annotations(value.annotations, message);
  return message;
}

}  // namespace tyke
