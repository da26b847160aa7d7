#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The coordinates of the elements that are not zero, false or an empty string, one column each.
struct NonZero {
  static constexpr OpId id{"NonZero"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  template <class T>
  static Status run(Context& context, In<T> x) {
    const std::size_t size = x.size();
    TYKE_ASSIGN(std::uint8_t* const flags, context.scratch<std::uint8_t>(size));
    const T* const elements = x.data();
    const std::uint64_t mask = magnitude_mask(x.type());
    std::size_t count = 0;
    for (std::size_t i = 0; i < size; ++i) {
      flags[i] = is_set(elements[i], mask);
      count += flags[i];
    }
    return write_coordinates(context, x.shape(), flags, count);
  }

 private:
  /// The bits of a number, or of each half of a complex128, but for the sign that a zero may have.
  static std::uint64_t magnitude_mask(ElementType type) {
    using enum ElementType;
    if (type == complex64) return 0x7FFFFFFF'7FFFFFFF;
    constexpr ElementSet signed_zeros{float8e4m3fn, float8e5m2, float16,   bfloat16,
                                      float32,      float64,    complex128};
    if (!signed_zeros.contains(type)) return ~std::uint64_t{0};
    return (std::uint64_t{1} << (std::min<std::size_t>(bits_of(type), 64) - 1)) - 1;
  }

  static bool is_set(const string& text, std::uint64_t /*mask*/) { return !text.empty(); }

  template <std::size_t N>
  static bool is_set(const Bits<N>& number, std::uint64_t mask) {
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), &number, N);
    return ((words[0] | words[1]) & mask) != 0;
  }

  [[gnu::noinline]] static Status write_coordinates(Context& context, const Shape& shape,
                                                    const std::uint8_t* flags, std::size_t count) {
    const std::size_t rank = shape.rank();
    TYKE_TRY(context.allocate_output(0, {static_cast<int64>(rank), static_cast<int64>(count)}));
    int64* const coordinates = context.output<int64>(0).data();
    if (rank == 0) return {};
    const std::size_t length = shape.extent(rank - 1);
    int64* const columns = coordinates + (rank - 1) * count;
    std::array<int64, max_rank> row{};
    for (std::size_t found = 0; found < count; flags += length) {
      const std::size_t first = found;
      // Writing each candidate and keeping some spares a branch that cannot be predicted.
      for (std::size_t i = 0; i < length && found < count; found += flags[i++]) {
        columns[found] = static_cast<int64>(i);
      }
      for (std::size_t axis = 0; axis + 1 < rank; ++axis) {
        std::fill_n(coordinates + axis * count + first, found - first, row[axis]);
      }
      for (std::size_t axis = rank - 1; axis-- > 0 && ++row[axis] == shape[axis];) row[axis] = 0;
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
