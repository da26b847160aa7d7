#pragma once

// Copies of slices between whole tensors of any element type, for control flow and sequences.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "tyke/core/value_host.hpp"
#include "tyke/types/isa.hpp"
#include "tyke/types/packed.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Copies `count` elements between tensors of one type. Offsets count elements.
inline void copy_element_run(const TensorView& source, std::size_t source_offset, const TensorView& target,
                             std::size_t target_offset, std::size_t count) {
  const std::size_t bits = bits_of(source.type);
  const auto* const from = static_cast<const std::uint8_t*>(source.data);
  auto* const to = static_cast<std::uint8_t*>(target.data);
  if (source.type == ElementType::string) {
    std::copy_n(static_cast<const std::string*>(source.data) + source_offset, count,
                static_cast<std::string*>(target.data) + target_offset);
  } else if (bits >= 8) {
    std::memcpy(to + target_offset * (bits / 8), from + source_offset * (bits / 8), count * (bits / 8));
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      set_packed_code(bits, to, target_offset + i, get_packed_code(bits, from, source_offset + i));
    }
  }
}

/// Copies `count` positions along `axis` between tensors of one type that agree on every other axis.
[[gnu::noinline]] inline void copy_along_axis(const TensorView& source, std::size_t source_first,
                                              const TensorView& target, std::size_t target_first,
                                              std::size_t axis, std::size_t count) {
  const std::size_t inner = source.shape.count(axis + 1);
  const std::size_t outer = count * inner == 0 ? 0 : source.shape.count(0, axis);
  for (std::size_t row = 0; row < outer; ++row) {
    copy_element_run(source, (row * source.shape.extent(axis) + source_first) * inner, target,
                     (row * target.shape.extent(axis) + target_first) * inner, count * inner);
  }
}

/// `shape` with one more axis, which comes at position `axis`.
[[gnu::noinline]] inline Shape with_axis_inserted(const Shape& shape, std::size_t axis, std::size_t extent) {
  Shape result(shape.axes(0, axis));
  result.push_back(static_cast<std::int64_t>(extent));
  result.append(shape.axes(axis));
  return result;
}

/// The same elements under another shape, which must not need more of them.
inline Tensor reshaped(const Tensor& tensor, const Shape& shape) {
  return Tensor({tensor.type(), shape, tensor.view().data}, tensor.owner());
}

/// A tensor of the session's whose bits are all zero.
[[gnu::noinline]] inline Result<Tensor> make_zeros(ValueHost& host, ElementType type, const Shape& shape) {
  TYKE_TRY(checked_count(shape).status());
  TYKE_ASSIGN(Tensor tensor, host.make_tensor(type, shape));
  if (type != ElementType::string && tensor.size() != 0) std::memset(tensor.data(), 0, tensor.byte_size());
  return tensor;
}

/// A copy of `count` positions along `axis`, from `first` on.
[[gnu::noinline]] inline Result<Tensor> copy_of_range(ValueHost& host, const TensorView& source,
                                                      std::size_t axis, std::size_t first,
                                                      std::size_t count) {
  Shape shape = source.shape;
  shape[axis] = static_cast<std::int64_t>(count);
  TYKE_ASSIGN(Tensor part, make_zeros(host, source.type, shape));
  copy_along_axis(source, first, part.view(), 0, axis, count);
  return part;
}

/// A copy of one position along `axis`, without that axis.
[[gnu::noinline]] inline Result<Tensor> copy_of_position(ValueHost& host, const TensorView& source,
                                                         std::size_t axis, std::size_t position) {
  TYKE_ASSIGN(const Tensor part, copy_of_range(host, source, axis, position, 1));
  Shape shape(source.shape.axes(0, axis));
  shape.append(source.shape.axes(axis + 1));
  return reshaped(part, shape);
}

}  // namespace tyke::detail::inline TYKE_ISA
