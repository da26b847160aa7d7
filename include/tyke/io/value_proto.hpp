#pragma once

// Values to and from ONNX's TensorProto, SequenceProto, OptionalProto and MapProto. The bytes of a `.pb` file
// do not say which of them it is, so the caller gives the declared type's container.

#include <climits>
#include <string>
#include <string_view>

#include "tyke/core/out_of_memory.hpp"
#include "tyke/io/file_kind.hpp"
#include "tyke/io/value_reader.hpp"
#include "tyke/io/value_writer.hpp"
#include "tyke/io/wire/form.hpp"

namespace tyke {
namespace detail {

constexpr bool is_optional(Container container) {
  return container == Container::optional_tensor || container == Container::optional_sequence;
}

/// The kind of message that holds a value.
struct ValueFormat {
  const char* name;
  wire::Content content;
  Result<Value> (*read)(const wire::Message&, ValueType declared);
};

inline ValueFormat format_for(Container container) {
  if (container == Container::tensor) return {"TensorProto", wire::Content::TensorProto, read_tensor_value};
  if (is_optional(container)) return {"OptionalProto", wire::Content::OptionalProto, read_optional};
  if (container == Container::int64_map || container == Container::string_map)
    return {"MapProto", wire::Content::MapProto, read_map};
  return {"SequenceProto", wire::Content::SequenceProto, read_sequence};
}

inline std::string value_message(const Value& value, ValueType declared, std::string_view name) {
  if (is_optional(declared.container) || !value.has_value()) return optional_message(value, declared, name);
  if (value.kind() == Value::Kind::tensor) return tensor_message(value.tensor(), name);
  return value.kind() == Value::Kind::map ? map_message(value, name)
                                          : sequence_message(value, declared, name);
}

}  // namespace detail

/// The value in a serialised message. It has the element type of the data; the declared one serves only
/// an empty sequence or map. Damaged data is `bad_argument`.
inline Result<Value> parse_value(std::string_view bytes, ValueType declared = {}) {
  return detail::catching_out_of_memory([&]() -> Result<Value> {
    const detail::ValueFormat format = detail::format_for(declared.container);
    if (form_of(bytes, format.content) != detail::wire::Form::good ||
        (bytes.empty() && declared.container == Container::tensor)) {
      return fail(Code::bad_argument, "not a {}: {}", format.name, detail::what_it_looks_like(bytes));
    }
    Result<Value> value = format.read(detail::wire::Message(bytes), declared);
    if (value.ok() || value.status().code() == Code::run_failed) return value;
    return fail(Code::bad_argument, "not a valid {}: {}", format.name, value.status().message());
  });
}

/// The serialised message for a value of the declared type. If that is unknown, the value's kind decides.
inline Result<std::string> serialize_value(const Value& value, ValueType declared = {},
                                           const std::string& name = {}) {
  return detail::catching_out_of_memory([&]() -> Result<std::string> {
    std::string bytes = detail::value_message(value, declared, name);
    if (bytes.size() > INT_MAX) return fail(Code::run_failed, "the data passes protobuf's limit of 2 GB");
    return bytes;
  });
}

}  // namespace tyke
