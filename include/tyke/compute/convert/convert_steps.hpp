#pragma once

// The loops that `convert` chains. Each is written so that the compiler vectorises it with no tail.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/types/elements.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// How a value between two powers of two becomes a float8e8m0. `nearest` rounds ties up.
enum class PowerRounding : std::uint8_t { up, down, nearest };

/// The defaults suit a computed result. Cast's own default is to saturate.
struct ConvertOptions {
  /// For the 8-bit floats only: out of range gives the largest value rather than infinity or NaN.
  bool saturate = false;
  PowerRounding round_mode = PowerRounding::up;
  /// Whether `saturate` covers infinity too.
  bool saturate_infinity = true;
};

/// What the steps of one conversion know about it.
struct ConvertSettings {
  ConvertOptions options;
  const Codec* source_codec = nullptr;
  const Codec* target_codec = nullptr;
  float largest = 0;                                            ///< Of a saturating float target.
  std::int32_t low = std::numeric_limits<std::int32_t>::min();  ///< Bounds of a saturating integer target.
  std::int32_t high = std::numeric_limits<std::int32_t>::max();
  std::int32_t sign_bit = 0;  ///< Of an integer source of at most 16 bits.
};

/// A step may read and write up to the next multiple of this many elements.
inline constexpr std::size_t convert_chunk = 64;

using ConvertStep = void (*)(const std::byte* source, std::byte* target, std::size_t count,
                             const ConvertSettings& settings);

/// Applies `rule`, a function of one element and the settings. `chunk` is 1 for a rule that stays scalar.
template <class From, auto rule, std::size_t chunk = convert_chunk>
void convert_step(const std::byte* __restrict source, std::byte* __restrict target, std::size_t count,
                  const ConvertSettings& shared) {
  const ConvertSettings settings = shared;
  const std::size_t padded = (count + chunk - 1) & ~(chunk - 1);
  for (std::size_t index = 0; index < padded; ++index) {
    From value;
    std::memcpy(&value, source + index * sizeof value, sizeof value);
    const auto result = rule(value, settings);
    std::memcpy(target + index * sizeof result, &result, sizeof result);
  }
}

inline void widen_step(const std::byte* source, std::byte* target, std::size_t count,
                       const ConvertSettings& settings) {
  settings.source_codec->widen(source, reinterpret_cast<float*>(target), count);
}

inline void narrow_step(const std::byte* source, std::byte* target, std::size_t count,
                        const ConvertSettings& settings) {
  settings.target_codec->narrow(reinterpret_cast<const float*>(source), target, count);
}

namespace convert_rule {

template <class From, class To>
constexpr To cast(From value, const ConvertSettings& /*settings*/) {
  return static_cast<To>(value);
}

template <class From, class To>
constexpr To nonzero(From value, const ConvertSettings& /*settings*/) {
  return value != 0 ? 1 : 0;
}

template <class Code>
constexpr std::int32_t extend(Code code, const ConvertSettings& settings) {
  return (code ^ settings.sign_bit) - settings.sign_bit;
}

template <class Code>
constexpr Code clamp_and_wrap(std::int32_t value, const ConvertSettings& settings) {
  const std::int32_t raised = value < settings.low ? settings.low : value;
  return static_cast<Code>(raised > settings.high ? settings.high : raised);
}

/// `value` where `keep` holds and +0 elsewhere. Unlike `?:` on floats, compilers vectorise this.
template <class Float>
constexpr Float zero_unless(bool keep, Float value) {
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  return std::bit_cast<Float>(std::bit_cast<Bits>(value) & (Bits{0} - Bits{keep}));
}

/// Rounds towards zero and saturates. NaN gives 0.
template <class From, class To>
constexpr To truncate(From value, const ConvertSettings& /*settings*/) {
  using Limits = std::numeric_limits<To>;
  constexpr auto low = static_cast<From>(Limits::min());
  constexpr From past_high = 2 * static_cast<From>(To{1} << (Limits::digits - 1));
  const bool above = value >= past_high;
  const bool below = value < low;
  const auto inside = static_cast<To>(zero_unless(above != (value >= low), value));
  return inside | (above ? Limits::max() : 0) | (below ? Limits::min() : 0);
}

// Rounding to odd keeps the fact that a value was inexact, so a later rounding to a type with at least two
// bits fewer gives what one direct rounding would.

template <class Integer>
constexpr double to_double_odd(Integer value, const ConvertSettings& /*settings*/) {
  constexpr Integer exact = Integer{1} << 53;
  constexpr Integer low_bits = 0x7FF;
  const bool fits = value < exact && (std::is_unsigned_v<Integer> || value > 0 - exact);
  if (fits || (value & low_bits) == 0) return static_cast<double>(value);
  return static_cast<double>((value & ~low_bits) | (low_bits + 1));
}

inline float to_float_odd(double value, const ConvertSettings& /*settings*/) {
  const auto nearest = static_cast<float>(value);
  const double got = std::fabs(static_cast<double>(nearest));
  const std::uint32_t went_up = got > std::fabs(value) ? 1 : 0;
  const std::uint32_t went_down = got < std::fabs(value) ? 1 : 0;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - went_up) | went_up | went_down);
}

constexpr float saturate(float value, const ConvertSettings& settings) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & ~float_sign_bit;
  const std::uint32_t last = float_infinity_bits - (settings.options.saturate_infinity ? 0 : 1);
  const std::uint32_t bounded = std::min(magnitude, std::bit_cast<std::uint32_t>(settings.largest));
  return std::bit_cast<float>((magnitude > last ? magnitude : bounded) | (bits & float_sign_bit));
}

/// Ignores the sign. Out of range, zero included, gives the nearer end when saturating and otherwise NaN.
constexpr std::uint8_t to_power_of_two(float value, const ConvertSettings& settings) {
  constexpr std::uint32_t smallest = 0x0040'0000;
  constexpr std::uint32_t largest = 0x7F00'0000;
  const std::uint32_t magnitude = std::bit_cast<std::uint32_t>(value) & ~float_sign_bit;
  const std::uint32_t bits = std::clamp(magnitude, smallest, largest);
  if (magnitude > float_infinity_bits || (bits != magnitude && !settings.options.saturate)) return 0xFF;

  const std::uint32_t exponent = bits >> 23;
  const std::uint32_t fraction = (exponent == 0 ? bits << 1 : bits) & 0x7F'FFFF;
  const PowerRounding mode = settings.options.round_mode;
  const bool up =
      mode == PowerRounding::up ? fraction != 0 : mode == PowerRounding::nearest && fraction >> 22 != 0;
  return static_cast<std::uint8_t>(exponent + (up ? 1 : 0));
}

}  // namespace convert_rule
}  // namespace tyke::detail::inline TYKE_ISA
