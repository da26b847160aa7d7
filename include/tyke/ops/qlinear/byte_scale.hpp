#pragma once

// What ONNX Runtime's QLinear operators share. Each stands for DequantizeLinear, a float operator and
// QuantizeLinear, with one scale and zero point for each tensor.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "tyke/compute/convert/quantize.hpp"
#include "tyke/compute/elementwise/chain_steps.hpp"
#include "tyke/compute/simd/byte_lanes.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// What the int8 or uint8 codes of a whole tensor stand for. Codes pass as bytes of either type.
class ByteScale {
 public:
  /// From the scale at this input, and the optional zero point after it.
  [[gnu::noinline]] ByteScale(const Context& context, std::size_t scale_input, ElementType type)
      : flip_(type == ElementType::int8 ? 0x80 : 0) {
    const In<> scale = context.input(scale_input);
    convert(scale.type(), scale.data(), 0, ElementType::float32, &scale_, 0, 1);
    const auto zero = context.input<std::uint8_t>(scale_input + 1);
    zero_ = static_cast<float>((zero ? zero[0] : 0) ^ flip_);
  }

  float real(std::uint8_t code) const { return (static_cast<float>(code ^ flip_) - zero_) * scale_; }

  /// As QuantizeLinear: ties go to even, NaN counts as 0, and the result saturates.
  std::uint8_t code(float real) const {
    const float quotient = real / scale_;
    const float number = convert_rule::zero_unless(!std::isnan(quotient), quotient);
    const float bounded = std::min(std::max(number, -zero_), 255 - zero_);
    // The last place of a sum with 1.5 * 2^23 is 1, so it rounds to even and its low bits are the integer.
    return static_cast<std::uint8_t>(std::bit_cast<std::int32_t>((bounded + 0x1.8p23F) + zero_) ^ flip_);
  }

  /// The floats of these two have room for whole vectors.
  void dequantize_row(const std::uint8_t* codes, float* reals, std::size_t count) const {
    for (std::size_t i = 0; i < count; i += lanes<float>) {
      const Batch<std::int32_t> some =
          count - i < lanes<float> ? load_first_codes(codes + i, count - i) : load_codes<1>(codes + i);
      ((xsimd::to_float(some ^ flip_) - zero_) * scale_).store_unaligned(reals + i);
    }
  }

  void quantize_row(const float* reals, std::uint8_t* codes, std::size_t count) const {
    const ByteScale own = *this;  // since the bytes could alias it
    for (std::size_t i = 0; i < count; i += lanes<float>) {
      const Batch<float> lifted =
          lifted_steps(Batch<float>::load_unaligned(reals + i), own.scale_, -own.zero_, 255 - own.zero_);
      const Batch<std::int32_t> some =
          (xsimd::bitwise_cast<std::int32_t>(lifted + own.zero_) ^ own.flip_) & 0xFF;
      count - i < lanes<float> ? store_first_codes(some, codes + i, count - i)
                               : store_codes<1>(some, codes + i);
    }
  }

  /// The tensor's numbers, in scratch.
  [[gnu::noinline]] Result<TensorView> dequantize(Context& context, const TensorView& codes) const {
    TYKE_ASSIGN(float* const values, context.scratch<float>(codes.size()));
    const TensorView floats{ElementType::float32, codes.shape, values};
    const float zero = zero_ - static_cast<float>(flip_);
    Dequantizer{.scale = &scale_, .zero = &zero}(context, codes, floats);
    return floats;
  }

  void quantize(const Context& context, const TensorView& floats, const TensorView& codes) const {
    const float zero = zero_ - static_cast<float>(flip_);
    Quantizer{.scale = &scale_, .zero = &zero}(context, floats, codes);
  }

 private:
  std::int32_t flip_;  // which makes a code unsigned
  float scale_ = 1;
  float zero_ = 0;
};

/// Fails unless each of these inputs, and the optional zero point after it, is one number.
[[gnu::noinline]] inline Status check_byte_scales(const Planner& planner,
                                                  std::initializer_list<std::size_t> scales) {
  for (const std::size_t scale : scales) {
    for (const std::size_t input : {scale, scale + 1}) {
      if (planner.shape(input).count() != 1)
        return invalid("input {} is a scale or zero point and must be a scalar, but has shape {}", input,
                       planner.shape(input));
    }
  }
  return {};
}

/// The result of a function for each of the 256 codes.
struct CodeTable {
  std::array<std::uint8_t, 256> results;

  [[gnu::noinline]] CodeTable(const ByteScale& from, const ByteScale& to,
                              FunctionRef<float(float)> function) {
    for (std::size_t code = 0; code < results.size(); ++code)
      results[code] = to.code(function(from.real(static_cast<std::uint8_t>(code))));
  }

  /// For the same numbers at another scale.
  CodeTable(const ByteScale& from, const ByteScale& to)
      : CodeTable(from, to, [](float real) { return real; }) {}

  void apply(const void* codes, void* target, std::size_t count) const {
    look_up_bytes(results.data(), static_cast<const std::uint8_t*>(codes), static_cast<std::uint8_t*>(target),
                  count);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
