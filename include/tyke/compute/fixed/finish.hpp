#pragma once

// What becomes of a convolution's sums.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/fixed/lanes.hpp"
#include "tyke/core/function_ref.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

/// Takes the sums of `count` pixels, `stride` apart, of which the first is pixel `first`.
template <class Sum>
using Finish = FunctionRef<void(const Sum* sums, std::size_t stride, std::size_t first, std::size_t count)>;

#if (defined(__arm__) && !defined(__ARM_FP)) || (defined(__riscv) && !defined(__riscv_flen)) || \
    defined(TYKE_DETAIL_NO_FPU)
inline constexpr bool has_fpu = false;
#else
inline constexpr bool has_fpu = true;
#endif

/// y = formula(sum * factor + bias + residual). For factors and the residual, `nullptr` stands for none.
template <class Factors, class Residual, class Formula>
struct FloatResults {
  float* y;
  std::size_t channels;
  const float* bias;
  Factors factors;
  Residual residual;
  Formula formula;

  /// Sums of bytes come with what their zero points add to them.
  const std::int32_t* offsets = nullptr;

  template <class Sum>
  [[gnu::flatten]] void operator()(const Sum* sums, std::size_t stride, std::size_t first,
                                   std::size_t count) const {
    const FloatResults own = *this;  // which no store can change
    for (std::size_t at = first * channels; count-- != 0; at += own.channels, sums += stride) {
      for_lanes(own.channels, [&]<class V>(V, std::size_t i) {
        V value;
        if constexpr (std::is_same_v<Sum, float>) {
          value = load<V>(sums + i);
        } else {
          value = to_floats(load<WordsLike<V>>(sums + i) + load<WordsLike<V>>(own.offsets + i));
        }
        if constexpr (std::is_pointer_v<Factors>) value *= load<V>(own.factors + i);
        value += load<V>(own.bias + i);
        if constexpr (std::is_pointer_v<Residual>) value += load<V>(own.residual + at + i);
        store(own.formula(value), own.y + at + i);
      });
    }
  }
};

/// `number` times a float in (0, 2^22), rounded to even, in integer arithmetic.
inline std::int32_t scale_in_fixed_point(std::int32_t number, float multiplier) {
  const std::int32_t bits = bits_of_floats(multiplier);
  const auto shift = static_cast<int>(std::min<std::int32_t>(150 - (bits >> 23), 62));
  const std::int64_t product = std::int64_t{number} * ((bits & 0x7FFFFF) | 0x800000);
  const std::int64_t rounded =
      (product + (std::int64_t{1} << (shift - 1)) - 1 + ((product >> shift) & 1)) >> shift;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(rounded, -(1 << 30), 1 << 30));
}

/// A result's zero point, and the codes that it may have.
struct CodeRange {
  std::int32_t zero;
  std::int32_t low;
  std::int32_t high;

  /// The code for so many steps from the zero point, rounded to even.
  template <FloatLanes V>
  [[gnu::always_inline]] WordsLike<V> of_steps(V steps) const {
    // The bits of this sum rise with `steps`, also where that is too large to be rounded by it.
    using W = WordsLike<V>;
    const std::int32_t origin = bits_of_floats(math::single::rounder) - zero;
    return clamped(bits_of_floats(steps + math::single::rounder), W(origin + low), W(origin + high)) - origin;
  }

  template <class W, class V>
  [[gnu::always_inline]] W of_scaled(W number, V multiplier) const {
    if constexpr (Scalar<W> && !has_fpu) {
      return clamped(scale_in_fixed_point(number, multiplier) + zero, low, high);
    } else {
      return of_steps(to_floats(number) * multiplier);
    }
  }

  template <class W>
  [[gnu::always_inline]] static W clamped(W x, W least, W most) {
    using std::max, std::min;
    return min(max(x, least), most);
  }
};

/// y = the code of (sum + bias) * multiplier.
struct CodeResults {
  void* y;
  std::size_t channels;
  const std::int32_t* bias;
  const float* multipliers;
  CodeRange range;

  [[gnu::flatten]] void operator()(const std::int32_t* sums, std::size_t stride, std::size_t first,
                                   std::size_t count) const {
    const CodeResults own = *this;
    for (auto* codes = static_cast<std::uint8_t*>(y) + first * channels; count-- != 0;
         codes += own.channels, sums += stride) {
      for_lanes(own.channels, [&]<class V>(V, std::size_t i) {
        using W = WordsLike<V>;
        store(own.range.of_scaled(load<W>(sums + i) + load<W>(own.bias + i), load<V>(own.multipliers + i)),
              codes + i);
      });
    }
  }
};

/// An operand of a quantised sum. Its weight is its scale over the result's, below 2^8.
template <Byte T>
struct Addend {
  const T* codes;
  std::int32_t zero;
  float weight;
};

/// y = a + b, all quantised. `y` may be either operand.
template <Byte A, Byte B>
[[gnu::noinline, gnu::flatten]] void add_codes(std::size_t count, Addend<A> a, Addend<B> b, CodeRange range,
                                               void* y) {
  for_lanes(count, [=]<class V>(V, std::size_t i) {
    using W = WordsLike<V>;
    const W first = load<W>(a.codes + i) - a.zero;
    const W second = load<W>(b.codes + i) - b.zero;
    if constexpr (Scalar<V> && !has_fpu) {
      constexpr std::int32_t unit = 1 << 14;
      const W sum =
          scale_in_fixed_point(first * unit, a.weight) + scale_in_fixed_point(second * unit, b.weight);
      store(range.of_scaled(sum, 1.0F / unit), static_cast<std::uint8_t*>(y) + i);
    } else {
      store(range.of_steps(to_floats(first) * a.weight + to_floats(second) * b.weight),
            static_cast<std::uint8_t*>(y) + i);
    }
  });
}

}  // namespace tyke::detail::inline TYKE_ISA::fixed
