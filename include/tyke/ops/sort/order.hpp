#pragma once

// The one order in which operators sort: -0 equals +0, and NaN equals NaN and lies above all numbers.

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// An unsigned number that orders as a real `value` does.
template <class T>
std::uint64_t order_key(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr int sign = std::numeric_limits<Word>::digits - 1;
    const auto bits = std::bit_cast<Word>(value + T{0});
    const Word key = bits ^ ((Word{0} - (bits >> sign)) | Word{1} << sign);
    return key | (Word{0} - Word{value != value});  // NOLINT(misc-redundant-expression): tests for NaN
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<std::uint64_t>(value) ^ std::uint64_t{1} << 63;
  } else {
    return value;
  }
}

/// Negative, zero or positive. Strings compare by bytes, and complex numbers by real, then imaginary part.
template <class T>
int compare_elements(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, string>) {
    return a.compare(b);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return int{order_key(a) > order_key(b)} - int{order_key(a) < order_key(b)};
  } else {
    const int order = compare_elements(a.real(), b.real());
    return order != 0 ? order : compare_elements(a.imag(), b.imag());
  }
}

/// An element's place in a list. Of two, the one with the higher key or else the lower index comes first.
struct RankedElement {
  std::uint64_t key;
  std::int64_t index;

  friend bool operator<(const RankedElement& a, const RankedElement& b) {
    return a.key != b.key ? a.key > b.key : a.index < b.index;
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
