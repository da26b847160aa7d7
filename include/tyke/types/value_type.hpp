#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/types/element_type.hpp"

namespace tyke {

/// What holds a value's elements: each nesting that some ONNX operator accepts.
enum class Container : std::uint8_t {
  tensor,
  sequence,
  optional_tensor,
  optional_sequence,
  int64_map,
  string_map,
  int64_map_sequence,
  string_map_sequence,
};

/// The type of a value that flows between kernels. An `undefined` element means unknown or omitted.
struct ValueType {
  ElementType element = ElementType::undefined;
  Container container = Container::tensor;

  constexpr bool known() const { return element != ElementType::undefined; }
  friend constexpr bool operator==(ValueType, ValueType) = default;
};

namespace detail {

inline constexpr std::size_t container_count = 8;

}  // namespace detail
}  // namespace tyke
