#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "tyke/core/tensor_view.hpp"

namespace tyke::detail {

/// The elements of a string tensor; none for any other.
inline std::span<const std::string> strings_of(const TensorView& tensor) {
  return {static_cast<const std::string*>(tensor.data),
          tensor.type == ElementType::string ? tensor.size() : 0};
}

/// The characters of a tensor's strings, which its `byte_size` leaves out.
[[gnu::noinline]] inline std::uint64_t text_bytes(const TensorView& tensor) {
  std::uint64_t bytes = 0;
  for (const std::string& text : strings_of(tensor)) bytes += text.size();
  return bytes;
}

}  // namespace tyke::detail
