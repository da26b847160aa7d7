#pragma once

// For arguments whose element type is not the one that a kernel is instantiated for.

#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

[[gnu::noinline]] inline Result<const void*> read_converted(Context& context, const TensorView& input,
                                                            ElementType type) {
  if (!input || input.type == type) return static_cast<const void*>(input ? input.data : nullptr);
  TYKE_ASSIGN(std::byte* const copy, context.scratch<std::byte>(byte_size(type, input.size())));
  convert(input.type, input.data, 0, type, copy, 0, input.size());
  return static_cast<const void*>(copy);
}

/// The elements of a numeric input as T: its own, or a copy in scratch converted as Cast does. Null if
/// omitted.
template <class T>
Result<const T*> read_as(Context& context, const TensorView& input) {
  TYKE_ASSIGN(const void* const elements, read_converted(context, input, element_type_of<T>));
  return static_cast<const T*>(elements);
}

/// Where to compute a numeric output as T: in place, or in scratch. Null if omitted. Follow with
/// `write_back`.
template <class T>
Result<T*> write_as(Context& context, const TensorView& output) {
  if (!output || output.type == element_type_of<T>) return static_cast<T*>(output ? output.data : nullptr);
  return context.scratch<T>(output.size());
}

/// Stores what was computed in the memory from `write_as`.
template <class T>
void write_back(const T* computed, const TensorView& output) {
  if (!output || computed == output.data) return;
  convert(element_type_of<T>, computed, 0, output.type, output.data, 0, output.size());
}

}  // namespace tyke::detail::inline TYKE_ISA
