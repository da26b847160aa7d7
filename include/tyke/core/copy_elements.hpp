#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "tyke/core/tensor_view.hpp"
#include "tyke/types/packed.hpp"

namespace tyke::detail {

/// Fills `target` with the elements of `source` from element `offset` on. Both have one numeric type.
inline void copy_numbers(const TensorView& source, std::size_t offset, const TensorView& target) {
  const std::size_t bits = bits_of(source.type);
  const std::size_t count = target.size();
  if (count == 0) return;
  const auto* const from = static_cast<const std::uint8_t*>(source.data);
  auto* const to = static_cast<std::uint8_t*>(target.data);
  if (bits >= 8) {
    std::memmove(to, from + offset * (bits / 8), count * (bits / 8));
    return;
  }
  std::memset(to, 0, byte_size(target.type, count));
  for (std::size_t i = 0; i < count; ++i)
    set_packed_code(bits, to, i, get_packed_code(bits, from, offset + i));
}

/// The same for any type.
inline void copy_elements(const TensorView& source, std::size_t offset, const TensorView& target) {
  if (source.type != ElementType::string) return copy_numbers(source, offset, target);
  std::copy_n(static_cast<const std::string*>(source.data) + offset, target.size(),
              static_cast<std::string*>(target.data));
}

}  // namespace tyke::detail
