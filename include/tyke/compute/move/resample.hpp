#pragma once

// Filtering along one axis of a tensor, which is each step of a separable interpolation.

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "tyke/compute/simd/simd.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Makes each of `outputs` slices a weighted sum of `taps` among the `inputs` slices.
template <class Real>
struct AxisFilter {
  std::size_t inputs;
  std::size_t outputs;
  std::size_t taps;
  const std::size_t* sources;  ///< `taps` for each output, as are the weights.
  const Real* weights;

  /// The tensors have `planes` indices before the axis, and slices of `length` numbers after it.
  void apply(Context& context, const Real* source, Real* target, std::size_t planes,
             std::size_t length) const {
    const std::size_t cost = length < 8 ? taps * length : taps * length / 4;
    context.parallel_for(planes * outputs, cost, [&](std::size_t begin, std::size_t end, std::size_t) {
      std::size_t plane = begin / outputs;
      for (std::size_t first = begin % outputs; begin < end; first = 0, ++plane) {
        const std::size_t last = std::min(outputs, first + end - begin);
        const Real* const from = source + plane * inputs * length;
        Real* const to = target + plane * outputs * length;
        if (length == 1 && taps == 2) {
          mix_pairs(from, to, first, last);
        } else {
          for (std::size_t output = first; output < last; ++output)
            mix(from, to + output * length, output, length);
        }
        begin += last - first;
      }
    });
  }

 private:
  void mix_pairs(const Real* from, Real* to, std::size_t first, std::size_t last) const {
#pragma GCC unroll 4
    for (std::size_t i = first; i < last; ++i) {
      to[i] = from[sources[2 * i]] * weights[2 * i] + from[sources[2 * i + 1]] * weights[2 * i + 1];
    }
  }

  void mix(const Real* from, Real* to, std::size_t output, std::size_t length) const {
    const std::size_t count = taps;
    const std::size_t* const source = sources + output * count;
    const Real* const weight = weights + output * count;
    if constexpr (std::is_same_v<Real, float>) {
      if (length >= 2 * lanes<float>) return mix_vectors(from, to, source, weight, count, length);
    }
    for (std::size_t i = 0; i < length; ++i) {
      Real sum = from[source[0] * length + i] * weight[0];
      for (std::size_t tap = 1; tap < count; ++tap) sum += from[source[tap] * length + i] * weight[tap];
      to[i] = sum;
    }
  }

  /// Two vectors at a time, of which the last overlap those before.
  static void mix_vectors(const float* from, float* to, const std::size_t* source, const float* weight,
                          std::size_t count, std::size_t length) {
    using Floats = Batch<float>;
    constexpr std::size_t width = lanes<float>;
    for (std::size_t done = 0; done < length; done += 2 * width) {
      const std::size_t i = std::min(done, length - 2 * width);
      const float* run = from + source[0] * length + i;
      Floats low = Floats::load_unaligned(run) * weight[0];
      Floats high = Floats::load_unaligned(run + width) * weight[0];
      for (std::size_t tap = 1; tap < count; ++tap) {
        run = from + source[tap] * length + i;
        low = xsimd::fma(Floats::load_unaligned(run), Floats(weight[tap]), low);
        high = xsimd::fma(Floats::load_unaligned(run + width), Floats(weight[tap]), high);
      }
      low.store_unaligned(to + i);
      high.store_unaligned(to + i + width);
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
