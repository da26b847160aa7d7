#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <limits>

#include "tyke/types/minifloat.hpp"

namespace tyke {
namespace detail {

/// An integer of 2 or 4 bits, used through the aliases below. A value takes a byte; tensors pack them.
template <int Width, bool Signed>
class SmallInt {
 public:
  SmallInt() = default;

  /// Keeps the low bits, as a conversion between built-in integers does.
  template <std::integral Integer>
  constexpr explicit SmallInt(Integer value)
      : bits_(static_cast<std::uint8_t>(static_cast<std::uint8_t>(value) & ((1U << Width) - 1))) {}

  static constexpr SmallInt from_bits(std::uint32_t code) { return SmallInt(code); }
  constexpr std::uint8_t bits() const { return bits_; }

  constexpr int value() const {
    constexpr int sign = Signed ? 1 << (Width - 1) : 0;
    return (bits_ ^ sign) - sign;
  }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr explicit operator Number() const {
    return static_cast<Number>(value());
  }

  friend constexpr bool operator==(SmallInt, SmallInt) = default;
  friend constexpr std::strong_ordering operator<=>(SmallInt a, SmallInt b) {
    return a.value() <=> b.value();
  }

  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& stream, SmallInt x) {
    return stream << x.value();
  }

 private:
  std::uint8_t bits_;
};

/// The bits that one element of T takes in a tensor, if that is less than a byte; otherwise 0.
template <class T>
inline constexpr std::size_t packed_width = std::same_as<T, float4e2m1>                                  ? 4
                                            : std::same_as<T, float6e2m3> || std::same_as<T, float6e3m2> ? 6
                                                                                                         : 0;
template <int Width, bool Signed>
inline constexpr std::size_t packed_width<SmallInt<Width, Signed>> = Width;

template <class T>
concept Packed = packed_width<T> != 0;

/// The code of element `index`, where `width` is at most 8 and a byte's first element is in its lowest bits.
constexpr std::uint8_t get_packed_code(std::size_t width, const std::uint8_t* bytes, std::size_t index) {
  const std::size_t bit = index * width;
  unsigned window = bytes[bit / 8];
  if (bit % 8 + width > 8) window |= unsigned{bytes[bit / 8 + 1]} << 8;
  return static_cast<std::uint8_t>((window >> (bit % 8)) & ((1U << width) - 1));
}

/// Leaves the other elements as they are, so two threads must not share a byte.
constexpr void set_packed_code(std::size_t width, std::uint8_t* bytes, std::size_t index, std::uint8_t code) {
  const std::size_t bit = index * width;
  const unsigned mask = ((1U << width) - 1) << (bit % 8);
  const unsigned placed = (unsigned{code} << (bit % 8)) & mask;
  bytes[bit / 8] = static_cast<std::uint8_t>((bytes[bit / 8] & ~mask) | placed);
  if (mask > 0xFF)
    bytes[bit / 8 + 1] = static_cast<std::uint8_t>((bytes[bit / 8 + 1] & ~(mask >> 8)) | placed >> 8);
}

}  // namespace detail

using int4 = detail::SmallInt<4, true>;
using uint4 = detail::SmallInt<4, false>;
using int2 = detail::SmallInt<2, true>;
using uint2 = detail::SmallInt<2, false>;

/// Element `index` of a tensor's data whose elements have 2, 4 or 6 bits.
template <detail::Packed T>
T get_packed(const void* data, std::size_t index) {
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  return T::from_bits(detail::get_packed_code(detail::packed_width<T>, bytes, index));
}

/// Sets element `index`, and leaves the others in its byte as they are.
template <detail::Packed T>
void set_packed(void* data, std::size_t index, T value) {
  detail::set_packed_code(detail::packed_width<T>, static_cast<std::uint8_t*>(data), index, value.bits());
}

}  // namespace tyke

template <int Width, bool Signed>
class std::numeric_limits<tyke::detail::SmallInt<Width, Signed>>
    : public std::numeric_limits<std::conditional_t<Signed, std::int8_t, std::uint8_t>> {
  using T = tyke::detail::SmallInt<Width, Signed>;

 public:
  static constexpr int digits = Signed ? Width - 1 : Width;
  static constexpr int digits10 = digits == 4 ? 1 : 0;

  static constexpr T min() noexcept { return T(Signed ? -(1 << digits) : 0); }
  static constexpr T lowest() noexcept { return min(); }
  static constexpr T max() noexcept { return T((1 << digits) - 1); }
};
