#pragma once

// `NodeArg` and `TypeInfo` to and from ONNX's messages, without loss.

#include <cstdint>
#include <utility>

#include "tyke/graph/node_arg.hpp"
#include "tyke/io/protobuf.hpp"
#include "tyke/io/type_reader.hpp"
#include "tyke/io/type_writer.hpp"
#include "tyke/io/wire/form.hpp"

namespace tyke {
namespace detail {

inline Result<TypeInfo> read_type(const proto::TypeProto& message) {
  return read_type(wire::Message(message.SerializeAsString()));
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
  detail::wire::Writer writer;
  detail::write_value_info(value, writer);
  static_cast<void>(detail::parse(message, writer.bytes, detail::wire::max_depth));
  return message;
}

}  // namespace tyke
