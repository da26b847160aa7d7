#pragma once

// Vector conversion between the narrow floats and float. Every result has the bits of the scalar conversion:
// ties go to even, and overflow gives infinity, or NaN where the type has none.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/simd/narrow_lanes.hpp"
#include "tyke/compute/simd/simd.hpp"
#include "tyke/types/elements.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// `decode_float` on each lane.
template <FloatFormat format>
inline Batch<float> decode_lanes(Batch<std::int32_t> codes) {
  using Codes = Batch<std::int32_t>;
  constexpr auto all = [](std::uint32_t bits) { return Codes(static_cast<std::int32_t>(bits)); };
  constexpr int shift = 23 - format.mantissa_bits;
  if constexpr (format == bfloat16_format) {
    return xsimd::bitwise_cast<float>(codes << shift);
  } else {
    const Codes magnitude = codes & all(format.magnitude_mask());
    const Codes fields = magnitude << shift;
    const Batch<float> subnormal =
        xsimd::to_float(magnitude) * float_power_of_two(format.min_exponent() - format.mantissa_bits);
    Codes bits = xsimd::select(magnitude > all(format.mantissa_mask()), fields + ((127 - format.bias) << 23),
                               xsimd::bitwise_cast<std::int32_t>(subnormal));
    const Codes nan = fields | all(float_quiet_nan_bits);
    if constexpr (format.specials == Specials::negative_zero) {
      bits = xsimd::select(codes == all(format.sign_mask()), nan, bits);
    } else {
      bits = xsimd::select(magnitude > all(format.max_code()), nan, bits);
    }
    if constexpr (format.specials == Specials::ieee) {
      bits = xsimd::select(magnitude == all(format.exponent_mask()), all(float_infinity_bits), bits);
    }
    const Codes sign = (codes ^ magnitude) << (31 - format.exponent_bits - format.mantissa_bits);
    return xsimd::bitwise_cast<float>(bits | sign);
  }
}

/// `encode_float` on each lane.
template <FloatFormat format>
inline Batch<std::int32_t> encode_lanes(Batch<float> values) {
  using Codes = Batch<std::int32_t>;
  constexpr auto all = [](std::uint32_t bits) { return Codes(static_cast<std::int32_t>(bits)); };
  constexpr int shift = 23 - format.mantissa_bits;
  const Codes bits = xsimd::bitwise_cast<std::int32_t>(values);
  const Codes absolute = bits & all(~float_sign_bit);
  const Codes rebiased = xsimd::min(absolute, all(float_infinity_bits)) - ((127 - format.bias) << 23);
  Codes codes = (rebiased + ((1 << (shift - 1)) - 1) + ((rebiased >> shift) & 1)) >> shift;
  // Adding a float whose last place is one subnormal step makes the hardware round to such steps.
  const Batch<float> anchor(float_power_of_two(format.min_exponent() + shift));
  const Codes steps = xsimd::bitwise_cast<std::int32_t>(xsimd::bitwise_cast<float>(absolute) + anchor) -
                      xsimd::bitwise_cast<std::int32_t>(anchor);
  codes = xsimd::select(rebiased < Codes(1 << 23), steps, codes);
  codes = xsimd::min(codes, all(format.overflow_code(Overflow::special)));
  if constexpr (format.specials == Specials::ieee) {
    Codes nan = all(format.nan_code());
    if constexpr (format == float16_format) nan |= (absolute >> shift) & all(format.mantissa_mask());
    codes = xsimd::select(absolute > all(float_infinity_bits), nan, codes);
  }
  const Codes with_sign = codes | ((bits >> 31) & all(format.sign_mask()));
  if constexpr (format.specials == Specials::negative_zero)
    return xsimd::select(codes == Codes(0), codes, with_sign);
  return with_sign;
}

/// bfloat16 is the top half of a float, so the sign can stay in place and the exponent needs no care.
template <>
inline Batch<std::int32_t> encode_lanes<bfloat16_format>(Batch<float> values) {
  const Batch<float> nan =
      (values & Batch<float>(-0.0F)) | Batch<float>(std::bit_cast<float>(float_quiet_nan_bits));
  const auto bits = xsimd::bitwise_cast<std::int32_t>(xsimd::select(xsimd::isnan(values), nan, values));
  return ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16) & 0xFFFF;
}

/// `lanes<float>` elements of float or a narrow float, from an address of any alignment.
template <class T>
inline Batch<float> load_widened(const T* source) {
  if constexpr (std::is_same_v<T, float>) {
    return Batch<float>::load_unaligned(source);
#if defined(TYKE_DETAIL_HARDWARE_FLOAT16)
  } else if constexpr (std::is_same_v<T, float16>) {
    return halves_to_floats(load_register<HalfLanes>(source));
  } else if constexpr (std::is_same_v<T, float8e5m2>) {
    return halves_to_floats(load_bytes_as_halves(source) << 8);
  } else if constexpr (T::format.exponent_bits == 4) {
    // Read as a float16 whose top exponent bit is clear, the value is only off by a power of two.
    HalfLanes halves = (load_bytes_as_halves(source) << 7) & ~0x4000;
    if constexpr (T::format.specials == Specials::all_ones) {
      halves |= (halves + 0x80) & 0x4000;  // Carries only out of the NaN code.
    } else {
      halves |= (halves == -0x8000) & 0x7E00;
    }
    return halves_to_floats(halves) * float_power_of_two(float16_format.bias - T::format.bias);
#endif
  } else {
    return decode_lanes<T::format>(load_codes<sizeof(T)>(source));
  }
}

/// Rounds `values` to `lanes<float>` elements of float or a narrow float, at an address of any alignment.
template <class T>
inline void store_narrowed(Batch<float> values, T* target) {
  if constexpr (std::is_same_v<T, float>) {
    values.store_unaligned(target);
#if defined(TYKE_DETAIL_HARDWARE_FLOAT16)
  } else if constexpr (std::is_same_v<T, float16>) {
    const HalfLanes halves = floats_to_halves(values);
    std::memcpy(static_cast<void*>(target), &halves, sizeof halves);
#endif
  } else {
    store_codes<sizeof(T)>(encode_lanes<T::format>(values), target);
  }
}

/// Converts between float and a narrow float, either way. The tail is padded to a vector.
template <class From, class To>
void recode_floats(const From* source, To* target, std::size_t count) {
  constexpr std::size_t width = lanes<float>;
  const std::size_t whole = count - count % width;
  for (std::size_t index = 0; index < whole; index += width) {
    store_narrowed(load_widened(source + index), target + index);
  }
  if (whole == count) return;
  std::array<From, width> tail{};
  std::array<To, width> converted;
  std::memcpy(tail.data(), source + whole, (count - whole) * sizeof(From));
  store_narrowed(load_widened(tail.data()), converted.data());
  std::memcpy(target + whole, converted.data(), (count - whole) * sizeof(To));
}

/// Block conversion for one narrow float, so that a kernel's float loop serves all six.
struct Codec {
  void (*widen)(const void* source, float* target, std::size_t count);
  void (*narrow)(const float* source, void* target, std::size_t count);
  std::size_t element_bytes;
};

template <class T>
void widen_block(const void* source, float* target, std::size_t count) {
  recode_floats(static_cast<const T*>(source), target, count);
}

template <class T>
void narrow_block(const float* source, void* target, std::size_t count) {
  recode_floats(source, static_cast<T*>(target), count);
}

template <class T>
inline constexpr Codec codec_instance{&widen_block<T>, &narrow_block<T>, sizeof(T)};

/// `type` must be in `narrow_floats`.
inline const Codec& codec_of(ElementType type) {
  switch (type) {
    case ElementType::float16:
      return codec_instance<float16>;
    case ElementType::bfloat16:
      return codec_instance<bfloat16>;
    case ElementType::float8e4m3fn:
      return codec_instance<float8e4m3fn>;
    case ElementType::float8e4m3fnuz:
      return codec_instance<float8e4m3fnuz>;
    case ElementType::float8e5m2:
      return codec_instance<float8e5m2>;
    default:
      return codec_instance<float8e5m2fnuz>;
  }
}

/// The codec of a kernel instantiated for T and running on `type`; null unless T is a narrow float.
template <class T>
const Codec* codec_for([[maybe_unused]] ElementType type) {
  if constexpr (std::is_same_v<T, AnyNarrow>) {
    return &codec_of(type);
  } else if constexpr (NarrowFloat<T>) {
    return &codec_instance<T>;
  } else {
    return nullptr;
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
