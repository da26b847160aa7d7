#pragma once

// Arguments that several of the operators that rearrange a tensor share.

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The axes that lists such as `starts` or `pads` refer to: those `named`, or else the first `count`.
/// Each is checked and counted from the start.
[[gnu::noinline]] inline Result<Dims> listed_axes(std::span<const std::int64_t> named, std::size_t count,
                                                  std::size_t rank) {
  Dims axes(named);
  if (named.empty()) {
    for (std::size_t axis = 0; axis < count; ++axis) axes.push_back(static_cast<std::int64_t>(axis));
  }
  TYKE_TRY(normalize_axes(axes, rank).status());
  for (std::int64_t& axis : axes) axis += axis < 0 ? static_cast<std::int64_t>(rank) : 0;
  return axes;
}

/// Element `index` of a tensor of any real type, as Cast makes it an int64.
inline std::int64_t whole_number_at(const TensorView& tensor, std::size_t index) {
  if (tensor.type == ElementType::int64) return static_cast<const std::int64_t*>(tensor.data)[index];
  std::int64_t number = 0;
  convert(tensor.type, tensor.data, index, ElementType::int64, &number, 0, 1);
  return number;
}

/// The same for a tensor of one element.
inline Result<std::int64_t> whole_number(const TensorView& tensor) {
  TYKE_TRY(expect_one_element(tensor));
  return whole_number_at(tensor, 0);
}

}  // namespace tyke::detail::inline TYKE_ISA
