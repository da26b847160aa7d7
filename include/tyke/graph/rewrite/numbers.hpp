#pragma once

// The numbers in constants of the four float types that passes do arithmetic on.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/core/tensor.hpp"
#include "tyke/types/float_format.hpp"

namespace tyke::detail {

inline constexpr ElementSet fusable_floats{ElementType::float32, ElementType::float64, ElementType::float16,
                                           ElementType::bfloat16};

/// The tensor's type must be in `fusable_floats`.
[[gnu::noinline]] inline double load_number(const Tensor& tensor, std::size_t index) {
  if (tensor.type() == ElementType::float32) return static_cast<const float*>(tensor.data())[index];
  if (tensor.type() == ElementType::float64) return static_cast<const double*>(tensor.data())[index];
  const std::uint16_t code = static_cast<const std::uint16_t*>(tensor.data())[index];
  return tensor.type() == ElementType::float16 ? decode_float<float16_format>(code)
                                               : decode_float<bfloat16_format>(code);
}

/// Rounds once. The tensor's type must be in `fusable_floats`.
[[gnu::noinline]] inline void store_number(Tensor& tensor, std::size_t index, double value) {
  if (tensor.type() == ElementType::float32) {
    static_cast<float*>(tensor.data())[index] = static_cast<float>(value);
  } else if (tensor.type() == ElementType::float64) {
    static_cast<double*>(tensor.data())[index] = value;
  } else {
    const FloatFormat format = tensor.type() == ElementType::float16 ? float16_format : bfloat16_format;
    static_cast<std::uint16_t*>(tensor.data())[index] =
        static_cast<std::uint16_t>(encode_float(format, value, Overflow{}));
  }
}

/// A tensor with one element.
inline Result<Tensor> number_tensor(ElementType type, double value, const Shape& shape = {}) {
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(type, shape));
  store_number(tensor, 0, value);
  return tensor;
}

/// Whether `value` is `ideal` as well as a few roundings to this type can give it.
inline bool is_about(double value, double ideal, ElementType type) {
  using enum ElementType;
  const double tolerance = type == float64   ? 1e-15
                           : type == float32 ? 5e-7
                           : type == float16 ? 1.5e-3
                                             : 1.2e-2;
  return std::abs(value - ideal) <= tolerance * std::abs(ideal);
}

/// `value` as a float attribute, unless that loses more than rounding to `type` would.
inline std::optional<float> as_attribute(double value, ElementType type) {
  if (!(std::abs(value) <= 0x1.fffffep127)) return std::nullopt;
  const auto rounded = static_cast<float>(value);
  return is_about(rounded, value, type) ? std::optional(rounded) : std::nullopt;
}

}  // namespace tyke::detail
