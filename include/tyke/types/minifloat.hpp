#pragma once

#include <compare>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>

#include "tyke/types/element_type.hpp"  // first, or its enumerators would shadow the types below
#include "tyke/types/float_format.hpp"

namespace tyke {
namespace detail {

/// A float of at most 16 bits, used through the aliases below. Like `float` it is trivial: `T{}` is the code
/// 0, and `T x;` is uninitialised. Conversions are explicit both ways, so precision never changes unseen.
template <FloatFormat Format>
class Minifloat {
 public:
  static constexpr FloatFormat format = Format;
  using Bits = std::conditional_t<(Format.magnitude_mask() > 0xFF), std::uint16_t, std::uint8_t>;

  Minifloat() = default;

  /// Rounds once, to nearest with ties to even.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr explicit Minifloat(Number value, Overflow overflow = Overflow::special)
      : bits_(static_cast<Bits>(encode_float(Format, value, overflow))) {}

  template <FloatFormat Other>
  constexpr explicit Minifloat(Minifloat<Other> value, Overflow overflow = Overflow::special)
      : Minifloat(static_cast<float>(value), overflow) {}

  /// Bits above the type's width are dropped.
  static constexpr Minifloat from_bits(std::uint32_t code) {
    Minifloat result{};
    result.bits_ = static_cast<Bits>(code & (Format.magnitude_mask() | Format.sign_mask()));
    return result;
  }
  constexpr Bits bits() const { return bits_; }

  /// Exact for float and double. For other types it is the `static_cast` of that float.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr explicit operator Number() const {
    return static_cast<Number>(decode_float<Format>(bits_));
  }

  friend constexpr bool isnan(Minifloat x) { return Format.is_nan(x.bits_); }
  friend constexpr bool isinf(Minifloat x) { return !isnan(x) && x.magnitude() > Format.max_code(); }
  friend constexpr bool isfinite(Minifloat x) { return !isnan(x) && !isinf(x); }
  friend constexpr bool signbit(Minifloat x) { return (x.bits_ & Format.sign_mask()) != 0; }
  friend constexpr Minifloat abs(Minifloat x) { return signbit(x) ? -x : x; }

  friend constexpr bool operator==(Minifloat a, Minifloat b) { return a.wide() == b.wide(); }
  friend constexpr std::partial_ordering operator<=>(Minifloat a, Minifloat b) {
    return a.wide() <=> b.wide();
  }

  // Double has more than twice the digits and range of any format here, so these round correctly.
  friend constexpr Minifloat operator+(Minifloat a, Minifloat b) { return Minifloat(a.wide() + b.wide()); }
  friend constexpr Minifloat operator-(Minifloat a, Minifloat b) { return Minifloat(a.wide() - b.wide()); }
  friend constexpr Minifloat operator*(Minifloat a, Minifloat b) { return Minifloat(a.wide() * b.wide()); }
  friend constexpr Minifloat operator/(Minifloat a, Minifloat b) { return Minifloat(a.wide() / b.wide()); }
  constexpr Minifloat& operator+=(Minifloat other) { return *this = *this + other; }
  constexpr Minifloat& operator-=(Minifloat other) { return *this = *this - other; }
  constexpr Minifloat& operator*=(Minifloat other) { return *this = *this * other; }
  constexpr Minifloat& operator/=(Minifloat other) { return *this = *this / other; }

  constexpr Minifloat operator+() const { return *this; }
  constexpr Minifloat operator-() const {
    if (Format.bare_exponent()) return from_bits(Format.nan_code());
    if (Format.specials == Specials::negative_zero && magnitude() == 0) return *this;
    return from_bits(bits_ ^ Format.sign_mask());
  }

  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& stream, Minifloat x) {
    return stream << x.wide();
  }

 private:
  constexpr double wide() const { return static_cast<double>(*this); }
  constexpr std::uint32_t magnitude() const { return bits_ & Format.magnitude_mask(); }

  Bits bits_;
};

template <class T>
inline constexpr bool is_minifloat = false;
template <FloatFormat Format>
inline constexpr bool is_minifloat<Minifloat<Format>> = true;

}  // namespace detail

using float16 = detail::Minifloat<detail::float16_format>;
using bfloat16 = detail::Minifloat<detail::bfloat16_format>;
using float8e4m3fn = detail::Minifloat<detail::FloatFormat{4, 3, 7, detail::Specials::all_ones}>;
using float8e4m3fnuz = detail::Minifloat<detail::FloatFormat{4, 3, 8, detail::Specials::negative_zero}>;
using float8e5m2 = detail::Minifloat<detail::FloatFormat{5, 2, 15, detail::Specials::ieee}>;
using float8e5m2fnuz = detail::Minifloat<detail::FloatFormat{5, 2, 16, detail::Specials::negative_zero}>;

/// The powers of two from 2^-127 to 2^127. Zero and negative values convert to NaN, and ties round up.
using float8e8m0 = detail::Minifloat<detail::FloatFormat{8, 0, 127, detail::Specials::all_ones}>;

/// Always saturates at 6, and NaN converts to a zero. A value takes a byte; tensors pack two in one.
using float4e2m1 = detail::Minifloat<detail::FloatFormat{2, 1, 1, detail::Specials::none}>;

/// These saturate likewise, at 7.5 and at 28. Tensors pack four in three bytes.
using float6e2m3 = detail::Minifloat<detail::FloatFormat{2, 3, 1, detail::Specials::none}>;
using float6e3m2 = detail::Minifloat<detail::FloatFormat{3, 2, 3, detail::Specials::none}>;

}  // namespace tyke

template <tyke::detail::FloatFormat Format>
class std::numeric_limits<tyke::detail::Minifloat<Format>> {
  using T = tyke::detail::Minifloat<Format>;
  using Specials = tyke::detail::Specials;

  /// floor(log10(2^power)), for a power that is not negative.
  static constexpr int decimal_digits(int power) { return power * 30103 / 100000; }

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = !Format.bare_exponent();
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  static constexpr bool is_iec559 = Format == tyke::detail::float16_format;
  static constexpr bool has_infinity = Format.specials == Specials::ieee;
  static constexpr bool has_quiet_NaN = Format.specials != Specials::none;
  static constexpr bool has_signaling_NaN = has_infinity;
  static constexpr bool has_denorm_loss = false;
  static constexpr bool traps = false;
  static constexpr bool tinyness_before = false;
#if __cplusplus <= 202002L
  static constexpr float_denorm_style has_denorm = Format.bare_exponent() ? denorm_absent : denorm_present;
#endif
  static constexpr float_round_style round_style = round_to_nearest;
  static constexpr int radix = 2;
  static constexpr int digits = Format.mantissa_bits + 1;
  static constexpr int digits10 = decimal_digits(digits - 1);
  static constexpr int max_digits10 = decimal_digits(digits) + 2;
  static constexpr int min_exponent = Format.min_exponent() + 1;
  static constexpr int min_exponent10 = -decimal_digits(-Format.min_exponent());
  static constexpr int max_exponent =
      static_cast<int>(Format.max_code() >> Format.mantissa_bits) - Format.bias + 1;
  static constexpr int max_exponent10 = decimal_digits(max_exponent);

  static constexpr T min() noexcept { return T::from_bits(is_signed ? Format.mantissa_mask() + 1 : 0); }
  static constexpr T denorm_min() noexcept { return T::from_bits(is_signed ? 1 : 0); }
  static constexpr T max() noexcept { return T::from_bits(Format.max_code()); }
  static constexpr T lowest() noexcept { return is_signed ? -max() : min(); }
  static constexpr T epsilon() noexcept { return T(tyke::detail::float_power_of_two(-Format.mantissa_bits)); }
  static constexpr T round_error() noexcept { return T(0.5F); }
  static constexpr T quiet_NaN() noexcept { return T::from_bits(Format.nan_code()); }
  static constexpr T signaling_NaN() noexcept {
    return has_signaling_NaN ? T::from_bits(Format.exponent_mask() + 1) : quiet_NaN();
  }
  /// What overflow gives: NaN or `max()` unless `has_infinity`.
  static constexpr T infinity() noexcept {
    return T::from_bits(Format.overflow_code(tyke::Overflow::special));
  }
};
