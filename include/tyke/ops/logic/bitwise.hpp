#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tyke/compute/elementwise/binary.hpp"
#include "tyke/compute/elementwise/unary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// a & b.
struct BitwiseAnd {
  static constexpr OpId id{"BitwiseAnd"};
  using Kernel = detail::Binary<BitwiseAnd>;
  static constexpr bool ignores_sign = true;

  template <std::unsigned_integral T>
  T operator()(T a, T b) const {
    return static_cast<T>(a & b);
  }
};

/// a | b.
struct BitwiseOr {
  static constexpr OpId id{"BitwiseOr"};
  using Kernel = detail::Binary<BitwiseOr>;
  static constexpr bool ignores_sign = true;

  template <std::unsigned_integral T>
  T operator()(T a, T b) const {
    return static_cast<T>(a | b);
  }
};

/// a ^ b.
struct BitwiseXor {
  static constexpr OpId id{"BitwiseXor"};
  using Kernel = detail::Binary<BitwiseXor>;
  static constexpr bool ignores_sign = true;

  template <std::unsigned_integral T>
  T operator()(T a, T b) const {
    return static_cast<T>(a ^ b);
  }
};

/// ~x.
struct BitwiseNot {
  static constexpr OpId id{"BitwiseNot"};
  using Kernel = detail::Unary<BitwiseNot>;
  static constexpr bool ignores_sign = true;

  template <std::unsigned_integral T>
  T operator()(T x) const {
    return static_cast<T>(~x);
  }
};

/// a shifted by b bits. A right shift extends the sign. A negative b, or one of the type's width or more,
/// shifts all bits out.
struct BitShift {
  static constexpr OpId id{"BitShift"};
  using Kernel = detail::Binary<BitShift>;

  enum class Direction : std::uint8_t { left, right };
  Direction direction = Direction::left;

  void attributes(AttributeReader& read) { read("direction", direction, "LEFT|RIGHT"); }

  template <std::integral T>
  T operator()(T a, T b) const {
    constexpr unsigned width = 8 * sizeof(T);
    const auto distance = static_cast<std::make_unsigned_t<T>>(b);
    if (direction == Direction::left)
      return distance < width ? static_cast<T>(detail::math::wrapping(a) << distance) : T{0};
    if (distance < width) return static_cast<T>(a >> distance);
    return std::is_signed_v<T> ? static_cast<T>(a >> (width - 1)) : T{0};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
