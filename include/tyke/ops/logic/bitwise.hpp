#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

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

/// a shifted by b bits. A shift by the width of the type or more gives 0.
struct BitShift {
  static constexpr OpId id{"BitShift"};
  using Kernel = detail::Binary<BitShift>;

  enum class Direction : std::uint8_t { left, right };
  Direction direction = Direction::left;

  void attributes(AttributeReader& read) { read("direction", direction, "LEFT|RIGHT"); }

  template <std::unsigned_integral T>
  T operator()(T a, T b) const {
    if (b >= std::numeric_limits<T>::digits) return 0;
    const auto bits = detail::math::wrapping(a);
    return static_cast<T>(direction == Direction::left ? bits << b : bits >> b);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
