#pragma once

#include <string>
#include <string_view>

#include "tyke/io/npy.hpp"
#include "tyke/io/output_file.hpp"
#include "tyke/io/value_proto.hpp"
#include "tyke/platform/input_file.hpp"

namespace tyke {

/// Reads a `.npy` or `.pb` file, told apart by content. See `parse_npy` and `parse_value`.
inline Result<Value> load_value(const std::string& path, ValueType declared = {}) {
  TYKE_ASSIGN(const auto file, detail::InputFile::open(path));
  if (file->bytes().starts_with(detail::npy::magic) || path.ends_with(".npy")) {
    const Result<Tensor> tensor = parse_npy(file->bytes(), declared.element);
    return tensor.ok() ? Result<Value>(*tensor) : detail::within(path, tensor.status());
  }
  Result<Value> value = parse_value(file->bytes(), declared);
  return value.ok() ? value : detail::within(path, value.status());
}

/// Writes a `.npy` file if the path ends so, and otherwise a `.pb` file; whole or not at all.
inline Status save_value(const Value& value, const std::string& path, ValueType declared = {},
                         const std::string& name = {}) {
  if (path.ends_with(".npy")) {
    if (value.kind() != Value::Kind::tensor)
      return fail(Code::bad_argument, "a .npy file can hold only a tensor");
    return write_file(path, serialize_npy(value.tensor()));
  }
  TYKE_ASSIGN(const std::string bytes, serialize_value(value, declared, name));
  return write_file(path, bytes);
}

}  // namespace tyke
