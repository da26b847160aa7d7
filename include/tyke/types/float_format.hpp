#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

namespace tyke {

/// What becomes of a value beyond a float type's largest.
enum class Overflow : std::uint8_t {
  special,   ///< Infinity, or NaN where the type has none. A type with neither saturates.
  saturate,  ///< The largest finite value of that sign.
};

namespace detail {

/// The codes that a format gives up to values that are not finite.
enum class Specials : std::uint8_t {
  ieee,           ///< The top exponent holds the infinities and NaNs.
  all_ones,       ///< The top magnitude is NaN.
  negative_zero,  ///< The code of -0 is NaN.
  none,
};

/// A binary float of at most 16 bits whose values are all floats. One without mantissa bits is a bare
/// exponent: it has no sign, no zero and no subnormals.
struct FloatFormat {
  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;

  constexpr bool bare_exponent() const { return mantissa_bits == 0; }
  constexpr std::uint32_t magnitude_mask() const { return (1U << (exponent_bits + mantissa_bits)) - 1; }
  constexpr std::uint32_t mantissa_mask() const { return (1U << mantissa_bits) - 1; }
  constexpr std::uint32_t exponent_mask() const { return magnitude_mask() - mantissa_mask(); }
  constexpr std::uint32_t sign_mask() const { return bare_exponent() ? 0 : magnitude_mask() + 1; }

  /// The power of two of the smallest normal value.
  constexpr int min_exponent() const { return bare_exponent() ? -bias : 1 - bias; }

  constexpr std::uint32_t max_code() const {
    if (specials == Specials::ieee) return exponent_mask() - 1;
    return specials == Specials::all_ones ? magnitude_mask() - 1 : magnitude_mask();
  }

  /// The quiet NaN; -0 in a format that has none.
  constexpr std::uint32_t nan_code() const {
    if (specials == Specials::ieee) return exponent_mask() | (1U << (mantissa_bits - 1));
    return specials == Specials::all_ones ? magnitude_mask() : sign_mask();
  }

  constexpr std::uint32_t overflow_code(Overflow overflow) const {
    return overflow == Overflow::saturate || specials == Specials::none ? max_code() : max_code() + 1;
  }

  constexpr bool is_nan(std::uint32_t code) const {
    if (specials == Specials::negative_zero) return code == sign_mask();
    return (code & magnitude_mask()) > max_code() + (specials == Specials::ieee ? 1 : 0);
  }

  friend constexpr bool operator==(FloatFormat, FloatFormat) = default;
};

inline constexpr FloatFormat float16_format{5, 10, 15, Specials::ieee};
inline constexpr FloatFormat bfloat16_format{8, 7, 127, Specials::ieee};

inline constexpr std::uint32_t float_sign_bit = 0x8000'0000;
inline constexpr std::uint32_t float_infinity_bits = 0x7F80'0000;
inline constexpr std::uint32_t float_quiet_nan_bits = 0x7FC0'0000;

/// 2 to the power `exponent`, which is in [-126, 127].
constexpr float float_power_of_two(int exponent) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
}

/// The exact value of `code`. A NaN keeps its sign and payload.
template <FloatFormat format>
constexpr float decode_float(std::uint32_t code) {
  constexpr int shift = 23 - format.mantissa_bits;
  if constexpr (format == bfloat16_format) return std::bit_cast<float>(code << shift);
  const std::uint32_t sign = (code & format.sign_mask()) != 0 ? float_sign_bit : 0;
  const std::uint32_t magnitude = code & format.magnitude_mask();
  std::uint32_t bits = (magnitude << shift) + (static_cast<std::uint32_t>(127 - format.bias) << 23);
  if (format.is_nan(code)) {
    bits = float_quiet_nan_bits | (magnitude << shift);
  } else if (magnitude > format.max_code()) {
    bits = float_infinity_bits;
  } else if (magnitude <= format.mantissa_mask()) {
    if constexpr (format.exponent_bits == 8) return 0x1p-127F;
    const float step = float_power_of_two(format.min_exponent() - format.mantissa_bits);
    bits = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * step);
  }
  return std::bit_cast<float>(sign | bits);
}

/// Rounds `significand` * 2^`exponent`, which is not zero, to a magnitude code, with ties to an even
/// significand. The result is above `max_code` on overflow. As in ml_dtypes, the code 0 of a bare exponent is
/// rounded to as if it were zero.
constexpr std::uint32_t round_magnitude(FloatFormat format, std::uint64_t significand, int exponent) {
  const int leading_zeros = std::countl_zero(significand);
  const std::uint64_t normalised = significand << leading_zeros;
  const int power = exponent + 63 - leading_zeros;
  const int binade = std::max(power, 1 - format.bias);
  const int dropped = 63 - format.mantissa_bits + (binade - power);
  if (dropped > 64) return 0;

  constexpr std::uint64_t half = std::uint64_t{1} << 63;
  const auto kept = static_cast<std::uint32_t>((normalised >> 1) >> (dropped - 1));
  const std::uint64_t rest = normalised << (64 - dropped);
  const std::uint32_t rounded = kept + (rest > half - (kept & 1U) ? 1 : 0);
  // The leading one of `rounded` carries into the exponent field, as a round up to the next binade does.
  return (static_cast<std::uint32_t>(binade + format.bias - 1) << format.mantissa_bits) + rounded;
}

/// Joins a sign to a magnitude code that may have overflowed.
constexpr std::uint32_t signed_code(FloatFormat format, bool negative, std::uint32_t magnitude,
                                    Overflow overflow) {
  if (negative && format.bare_exponent()) return format.nan_code();
  if (magnitude == 0 && format.specials == Specials::negative_zero) return 0;
  return std::min(magnitude, format.overflow_code(overflow)) | (negative ? format.sign_mask() : 0);
}

/// The code nearest to `significand` * 2^`exponent`.
constexpr std::uint32_t encode_finite(FloatFormat format, bool negative, std::uint64_t significand,
                                      int exponent, Overflow overflow) {
  if (significand == 0 && format.bare_exponent()) return format.nan_code();
  const std::uint32_t magnitude = significand == 0 ? 0 : round_magnitude(format, significand, exponent);
  return signed_code(format, negative, magnitude, overflow);
}

/// `value` as a double that rounds to the same float or narrower: an inexact result gets an odd last bit.
constexpr double to_double_rounding_to_odd(long double value) {
  const auto nearest = static_cast<double>(value);
  const auto bits = std::bit_cast<std::uint64_t>(nearest);
  const auto back = static_cast<long double>(nearest);
  if ((bits & 1U) != 0 || !(back < value || back > value)) return nearest;
  return std::bit_cast<double>((back < value) == (value > 0) ? bits + 1 : bits - 1);
}

/// The code nearest to `value`, rounded once.
template <class Number>
constexpr std::uint32_t encode_float(FloatFormat format, Number value, Overflow overflow) {
  if constexpr (std::signed_integral<Number>) {
    const auto bits = static_cast<std::uint64_t>(std::int64_t{value});
    return encode_finite(format, value < 0, value < 0 ? 0 - bits : bits, 0, overflow);
  } else if constexpr (std::integral<Number>) {
    return encode_finite(format, false, std::uint64_t{value}, 0, overflow);
  } else if constexpr (std::same_as<Number, long double>) {
    return encode_float(format, to_double_rounding_to_odd(value), overflow);
  } else {
    using Bits = std::conditional_t<sizeof(Number) == 4, std::uint32_t, std::uint64_t>;
    constexpr int mantissa_bits = std::numeric_limits<Number>::digits - 1;
    constexpr int bias = std::numeric_limits<Number>::max_exponent - 1;
    constexpr std::uint64_t leading_one = std::uint64_t{1} << mantissa_bits;
    const std::uint64_t bits = std::bit_cast<Bits>(value);
    const bool negative = (bits >> (8 * sizeof(Number) - 1)) != 0;
    const int field = static_cast<int>(bits >> mantissa_bits) & (2 * bias + 1);
    const std::uint64_t mantissa = bits & (leading_one - 1);
    if (field <= 2 * bias) {
      return encode_finite(format, negative, field == 0 ? mantissa : mantissa | leading_one,
                           std::max(field, 1) - bias - mantissa_bits, overflow);
    }
    if (mantissa == 0) return signed_code(format, negative, format.max_code() + 1, overflow);

    const std::uint32_t sign = negative ? format.sign_mask() : 0;
    if (format.specials == Specials::none) return format.nan_code() ^ sign;
    // float16 keeps the top of the payload, as the conversion instructions do.
    const std::uint64_t payload = format == float16_format ? mantissa >> (mantissa_bits - 10) : 0;
    return format.nan_code() | sign | static_cast<std::uint32_t>(payload);
  }
}

}  // namespace detail
}  // namespace tyke
