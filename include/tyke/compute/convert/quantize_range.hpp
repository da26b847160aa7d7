#pragma once

// Chooses uint8 quantisation parameters from the data.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/quantize.hpp"
#include "tyke/compute/simd/simd.hpp"
#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The least interval that holds 0 and all that was added. NaN is ignored.
struct RangeWithZero {
  float low = 0;
  float high = 0;

  void add(float value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }

  void add(const float* values, std::size_t count) {
    constexpr std::size_t width = lanes<float>;
    Batch<float> lows(low);
    Batch<float> highs(high);
    const auto number_at = [values](std::size_t index) {
      const auto value = Batch<float>::load_unaligned(values + index);
      return xsimd::select(xsimd::isnan(value), Batch<float>(0), value);
    };
    std::size_t index = 0;
    for (; index + 2 * width <= count; index += 2 * width) {
      const Batch<float> first = number_at(index);
      const Batch<float> second = number_at(index + width);
      lows = xsimd::min(lows, xsimd::min(first, second));
      highs = xsimd::max(highs, xsimd::max(first, second));
    }
    for (std::size_t lane = 0; lane < width; ++lane) {
      add(lows.get(lane));
      add(highs.get(lane));
    }
    for (; index < count; ++index) add(values[index]);
  }
};

struct DynamicQuantization {
  float scale = 1;
  float zero_point = 0;  ///< A whole number in [0, 255].
};

/// The parameters that spread `values` and 0 over [0, 255]. The scale is 1 where it would be 0.
inline Result<DynamicQuantization> choose_quantization(Context& context, const float* values,
                                                       std::size_t count) {
  const std::size_t workers = context.concurrency();
  TYKE_ASSIGN(RangeWithZero* const ranges, context.scratch<RangeWithZero>(workers));
  std::fill_n(ranges, workers, RangeWithZero{});
  constexpr std::size_t group = 256;
  context.parallel_for(
      ceil_div(count, group), group / 8, [&](std::size_t begin, std::size_t end, std::size_t worker) {
        ranges[worker].add(values + begin * group, std::min(end * group, count) - begin * group);
      });
  RangeWithZero all;
  for (std::size_t worker = 0; worker < workers; ++worker) {
    all.add(ranges[worker].low);
    all.add(ranges[worker].high);
  }

  constexpr float steps = 255;
  const float width = all.high - all.low;
  const float scale = std::isinf(width) ? all.high / steps - all.low / steps : width / steps;
  if (scale == 0) return DynamicQuantization{};
  const float zero_point = std::nearbyint(-all.low / scale);
  return DynamicQuantization{scale, zero_point > 0 ? std::min(zero_point, steps) : 0};
}

/// Floats as uint8 codes in scratch, as DynamicQuantizeLinear gives them.
struct DynamicCodes {
  TensorView codes;
  float scale = 1;
  std::uint8_t zero = 0;

  static Result<DynamicCodes> of(Context& context, const TensorView& floats) {
    TYKE_ASSIGN(const DynamicQuantization chosen,
                choose_quantization(context, static_cast<const float*>(floats.data), floats.size()));
    TYKE_ASSIGN(std::uint8_t* const bytes, context.scratch<std::uint8_t>(floats.size()));
    const DynamicCodes result{{ElementType::uint8, floats.shape, bytes},
                              chosen.scale,
                              static_cast<std::uint8_t>(chosen.zero_point)};
    Quantizer{.scale = &chosen.scale, .zero = &chosen.zero_point}(context, floats, result.codes);
    return result;
  }

  /// Refers to this object.
  TensorView zero_point() { return {ElementType::uint8, {}, &zero}; }
};

}  // namespace tyke::detail::inline TYKE_ISA
