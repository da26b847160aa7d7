#pragma once

#include <cstddef>
#include <string>

#include "tyke/core/shape.hpp"
#include "tyke/types/element_type.hpp"

namespace tyke {

/// A dense row-major tensor in memory that someone else owns. Strings are `std::string` objects.
struct TensorView {
  ElementType type = ElementType::undefined;  ///< `undefined` for an omitted input or output.
  Shape shape{};
  void* data = nullptr;

  constexpr explicit operator bool() const { return type != ElementType::undefined; }
  constexpr std::size_t size() const { return shape.count(); }
};

namespace detail {

/// Memory from tyke starts at a multiple of this. A host's tensors need only their element's alignment.
inline constexpr std::size_t buffer_alignment = 64;

/// The bytes that `count` elements take.
constexpr std::size_t byte_size(ElementType type, std::size_t count) {
  return type == ElementType::string ? count * sizeof(std::string) : (count * bits_of(type) + 7) / 8;
}

inline constexpr TensorView omitted_tensor{};

}  // namespace detail
}  // namespace tyke
