#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "tyke/core/tensor.hpp"
#include "tyke/io/protobuf.hpp"

namespace tyke::detail {

inline Result<ElementType> read_element_type(std::int64_t code) {
  const ElementType type = element_type_from_code(code);
  if (type != ElementType::undefined || code == 0) return type;
  // A number a little past the last may come from a later ONNX.
  return fail(code > 0 && code < 64 ? Code::unsupported : Code::invalid_model, "element type {} is unknown",
              code);
}

/// A tensor's type and shape, checked.
inline Result<TensorView> read_layout(std::int64_t code,
                                      const google::protobuf::RepeatedField<std::int64_t>& dims) {
  TensorView view;
  TYKE_ASSIGN(view.type, read_element_type(code));
  if (!view) return invalid("it has no element type");
  for (const std::int64_t extent : dims) view.shape.push_back(extent);
  TYKE_TRY(checked_count(view.shape).status());
  return view;
}

inline Status expect_raw_size(const TensorView& layout, std::size_t bytes) {
  if (layout.type == ElementType::string) return invalid("strings cannot be stored as raw data");
  const std::size_t needed = byte_size(layout.type, layout.size());
  if (bytes == needed) return {};
  return invalid("{} of shape {} needs {} bytes of data, but has {}", layout.type, layout.shape, needed,
                 bytes);
}

/// A file may have any byte for true, but C++ only 1.
inline void normalize_bools(Tensor& tensor) {
  if (tensor.type() != ElementType::boolean) return;
  auto* const bytes = static_cast<std::uint8_t*>(tensor.data());
  for (std::size_t i = 0, count = tensor.size(); i < count; ++i) bytes[i] = bytes[i] != 0 ? 1 : 0;
}

/// The elements that the message itself holds, in `raw_data` or in the field of their type.
inline Result<Tensor> read_elements(const proto::TensorProto& message, const TensorView& layout) {
  using enum ElementType;
  const std::size_t bytes = byte_size(layout.type, layout.size());
  const void* source = nullptr;
  std::size_t count = 0;  // of the field's values, each `stride` bytes of which the low `width` are kept
  std::size_t stride = 1;
  std::size_t width = std::max<std::size_t>(bits_of(layout.type) / 8, 1);
  const auto use = [&](const auto& field) {
    source = field.data();
    count = static_cast<std::size_t>(field.size());
    stride = sizeof *field.data();
    width = std::min(width, stride);
  };
  if (!message.raw_data().empty()) {
    TYKE_TRY(expect_raw_size(layout, message.raw_data().size()));
    use(message.raw_data());
  } else if (layout.type == string) {
    count = static_cast<std::size_t>(message.string_data_size());
    width = sizeof(std::string);
  } else if (layout.type == float32 || layout.type == complex64) {
    use(message.float_data());
  } else if (layout.type == float64 || layout.type == complex128) {
    use(message.double_data());
  } else if (layout.type == int64) {
    use(message.int64_data());
  } else if (layout.type == uint32 || layout.type == uint64) {
    use(message.uint64_data());
  } else {
    use(message.int32_data());
  }
  if (count != bytes / width) {
    return invalid("{} of shape {} needs {} values, but has {}", layout.type, layout.shape, bytes / width,
                   count);
  }

  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(layout.type, layout.shape));
  auto* const target = static_cast<char*>(tensor.data());
  if (layout.type == string) {
    std::copy(message.string_data().begin(), message.string_data().end(),
              static_cast<std::string*>(tensor.data()));
  } else if (stride != width) {
    for (std::size_t i = 0; i < bytes; ++i)
      target[i] = static_cast<const char*>(source)[i / width * stride + i % width];
  } else if (bytes != 0) {
    std::memcpy(target, source, bytes);
  }
  normalize_bools(tensor);
  return tensor;
}

/// A tensor that is whole in its message.
inline Result<Tensor> read_tensor(const proto::TensorProto& message) {
  TYKE_ASSIGN(const TensorView layout, read_layout(message.data_type(), message.dims()));
  if (message.has_segment()) return fail(Code::unsupported, "it is a segment of a tensor");
  if (message.data_location() == proto::TensorProto::EXTERNAL)
    return invalid("only a model can have external data");
  return read_elements(message, layout);
}

inline std::string_view raw_bytes(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data()), tensor.byte_size()};
}

inline void write_layout(const Tensor& tensor, proto::TensorProto& to) {
  to.set_data_type(static_cast<std::int32_t>(tensor.type()));
  for (const std::int64_t extent : tensor.shape()) to.add_dims(extent);
}

inline void write_tensor(const Tensor& tensor, proto::TensorProto& to) {
  write_layout(tensor, to);
  for (const std::string& text : tensor.elements<std::string>()) to.add_string_data(text);
  if (tensor.type() != ElementType::string) to.mutable_raw_data()->assign(raw_bytes(tensor));
}

}  // namespace tyke::detail
