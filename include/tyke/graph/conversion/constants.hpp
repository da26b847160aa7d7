#pragma once

// A model's float constants in another type.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/core/tensor.hpp"
#include "tyke/graph/conversion/report.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// What stands for `value` in a 16-bit float that cannot hold it; nothing if rounding will do.
inline std::optional<float> stand_in(float value, ElementType type, bool is_scalar) {
  if (type == ElementType::float64 || !std::isfinite(value)) return std::nullopt;
  const float largest = largest_narrow_float(type);
  // A mask gets room for the scores that are added to it, so that the sum stays finite.
  constexpr float least_mask = 1e9F;
  if (std::fabs(value) > largest) return value <= -least_mask ? -largest / 2 : std::copysign(largest, value);
  // A tiny weight may vanish, but a tiny scalar is an epsilon that guards a division.
  constexpr auto smallest = static_cast<float>(std::numeric_limits<float16>::denorm_min());
  const bool vanishes = type == ElementType::float16 && value != 0 && std::fabs(value) < smallest;
  return is_scalar && vanishes ? std::optional(std::copysign(smallest, value)) : std::nullopt;
}

/// Whether `type` holds every finite element without overflow.
inline bool fits_in(const Tensor& tensor, ElementType type) {
  return std::ranges::none_of(tensor.elements<float>(),
                              [type](float value) { return stand_in(value, type, false).has_value(); });
}

/// A float tensor in a 16-bit float or double. Finite values stay finite.
inline Result<Tensor> convert_constant(std::string_view name, const Tensor& tensor, ElementType type,
                                       ConversionReport& report) {
  TYKE_ASSIGN(Tensor result, Tensor::allocate(type, tensor.shape()));
  const std::span<const float> values = tensor.elements<float>();
  const Converter converter(ElementType::float32, type);
  converter(values.data(), 0, result.data(), 0, values.size());
  ConversionReport::OutOfRange replaced{std::string(name)};
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::optional<float> replacement = stand_in(values[index], type, values.size() == 1);
    if (!replacement) continue;
    converter(&*replacement, 0, result.data(), index, 1);
    if (replaced.count++ == 0) {
      replaced.original = values[index];
      replaced.replacement = *replacement;
    }
  }
  if (replaced.count != 0) report.out_of_range.push_back(replaced);
  ++report.constants;
  return result;
}

/// The scale at which the largest of `values` becomes the largest of `type`; nothing if any is not finite.
inline std::optional<float> scale_to_fill(std::span<const float> values, ElementType type) {
  float peak = 0;
  for (const float value : values) {
    if (!std::isfinite(value)) return std::nullopt;
    peak = std::max(peak, std::fabs(value));
  }
  return std::max(peak / largest_narrow_float(type), std::numeric_limits<float>::min());
}

/// A float tensor divided by `scale`, in an 8-bit float.
inline Result<Tensor> scaled_constant(const Tensor& tensor, float scale, ElementType type) {
  TYKE_ASSIGN(Tensor quotients, tensor.clone());
  for (float& value : quotients.elements<float>()) value /= scale;
  TYKE_ASSIGN(Tensor result, Tensor::allocate(type, tensor.shape()));
  convert(ElementType::float32, quotients.data(), 0, type, result.data(), 0, tensor.size(),
          {.saturate = true});
  return result;
}

}  // namespace tyke::detail::inline TYKE_ISA
