#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/tensor.hpp"
#include "tyke/io/wire/generated_fields.hpp"
#include "tyke/io/wire/message.hpp"

namespace tyke::detail {

inline Result<ElementType> read_element_type(std::int64_t code) {
  const ElementType type = element_type_from_code(code);
  if (type != ElementType::undefined || code == 0) return type;
  // A number a little past the last may come from a later ONNX.
  return fail(code > 0 && code < 64 ? Code::unsupported : Code::invalid_model, "element type {} is unknown",
              code);
}

/// A tensor's type and shape, checked.
inline Result<TensorView> read_layout(std::int64_t code, const std::vector<std::int64_t>& dims) {
  TensorView view;
  TYKE_ASSIGN(view.type, read_element_type(code));
  if (!view) return invalid("it has no element type");
  for (const std::int64_t extent : dims) view.shape.push_back(extent);
  TYKE_TRY(checked_count(view.shape).status());
  return view;
}

/// Those of a TensorProto.
inline Result<TensorView> read_layout(const wire::Message& message) {
  return read_layout(message.integer32(wire::TensorProto::data_type),
                     message.numbers<std::int64_t>(wire::TensorProto::dims));
}

inline bool has_external_data(const wire::Message& tensor) {
  return tensor.enumerator(wire::TensorProto::data_location, 1) == 1;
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

inline Status expect_count(const TensorView& layout, std::size_t needed, std::size_t count) {
  if (count == needed) return {};
  return invalid("{} of shape {} needs {} values, but has {}", layout.type, layout.shape, needed, count);
}

/// A tensor of `count` numbers of `stride` bytes each. Those of a narrower type lie in the low bytes.
inline Result<Tensor> tensor_of_numbers(const TensorView& layout, const void* numbers, std::size_t count,
                                        std::size_t stride) {
  const std::size_t bytes = byte_size(layout.type, layout.size());
  const std::size_t width = std::clamp<std::size_t>(bits_of(layout.type) / 8, 1, stride);
  TYKE_TRY(expect_count(layout, bytes / width, count));
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(layout.type, layout.shape));
  auto* const target = static_cast<char*>(tensor.data());
  if (stride != width) {
    for (std::size_t i = 0; i < count; ++i)
      std::memcpy(target + i * width, static_cast<const char*>(numbers) + i * stride, width);
  } else if (bytes != 0) {
    std::memcpy(target, numbers, bytes);
  }
  normalize_bools(tensor);
  return tensor;
}

/// `int32_data` packs the other small types, but has a whole entry for each 6-bit float.
inline Result<Tensor> tensor_of_six_bit_codes(const TensorView& layout,
                                              const std::vector<std::int64_t>& codes) {
  TYKE_TRY(expect_count(layout, layout.size(), codes.size()));
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(layout.type, layout.shape));
  auto* const bytes = static_cast<std::uint8_t*>(tensor.data());
  std::fill_n(bytes, tensor.byte_size(), std::uint8_t{0});
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] < 0 || codes[i] > 63) return invalid("{} is no code of {}", codes[i], layout.type);
    set_packed_code(6, bytes, i, static_cast<std::uint8_t>(codes[i]));
  }
  return tensor;
}

/// The elements that the message itself holds, in `raw_data` or in the field of their type.
inline Result<Tensor> read_elements(const wire::Message& message, const TensorView& layout) {
  namespace field = wire::TensorProto;
  using enum ElementType;
  const auto from = [&](const auto& numbers) {
    return tensor_of_numbers(layout, numbers.data(), numbers.size(), sizeof *numbers.data());
  };
  if (const std::string_view raw = message.text(field::raw_data); !raw.empty()) {
    TYKE_TRY(expect_raw_size(layout, raw.size()));
    return from(raw);
  }
  if (layout.type == string) {
    const std::vector<std::string_view> texts = message.all(field::string_data);
    TYKE_TRY(expect_count(layout, layout.size(), texts.size()));
    TYKE_ASSIGN(Tensor tensor, Tensor::allocate(layout.type, layout.shape));
    std::copy(texts.begin(), texts.end(), static_cast<std::string*>(tensor.data()));
    return tensor;
  }
  if (layout.type == float32 || layout.type == complex64)
    return from(message.numbers<float>(field::float_data));
  if (layout.type == float64 || layout.type == complex128)
    return from(message.numbers<double>(field::double_data));
  if (fp6_types.contains(layout.type))
    return tensor_of_six_bit_codes(layout, message.numbers<std::int64_t>(field::int32_data));
  const bool is_wide_unsigned = layout.type == uint32 || layout.type == uint64;
  return from(message.numbers<std::int64_t>(layout.type == int64 ? field::int64_data
                                            : is_wide_unsigned   ? field::uint64_data
                                                                 : field::int32_data));
}

/// A tensor that is whole in its message.
inline Result<Tensor> read_tensor(const wire::Message& message) {
  TYKE_ASSIGN(const TensorView layout, read_layout(message));
  if (message.has(wire::TensorProto::segment)) return fail(Code::unsupported, "it is a segment of a tensor");
  if (has_external_data(message)) return invalid("only a model can have external data");
  return read_elements(message, layout);
}

/// Element `index` of a tensor whose elements are whole bytes or strings, as a scalar that borrows it.
inline Tensor scalar_at(const Tensor& tensor, std::size_t index) {
  auto* const data = static_cast<char*>(const_cast<void*>(tensor.data()));
  return Tensor({tensor.type(), {}, data + byte_size(tensor.type(), index)});
}

inline std::string_view raw_bytes(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data()), tensor.byte_size()};
}

}  // namespace tyke::detail
