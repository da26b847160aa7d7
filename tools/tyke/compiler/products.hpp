#pragma once

// Steps that multiply by weights, which are stored in the order in which the loops read them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tracer.hpp"
#include "tyke/compute/fixed/window.hpp"
#include "tyke/compute/math/activation.hpp"

namespace tyke::cli::compiler {

using detail::fixed::Window;

/// The window of a convolution or pool between images [batch, one or two axes, channels].
std::optional<Window> window_of(const Node& node, const Shape& x, const Shape& y,
                                std::span<const std::int64_t> kernel);

/// That of a product of `rows` by `depth` with `depth` by `columns`.
Window matrix_window(std::size_t rows, std::size_t depth, std::size_t columns);

std::string declare_window(PlanBuilder& builder, const Window& window);

/// Where a model has the weight of each output channel, input channel of a group, and tap. Taps are
/// neighbours.
struct WeightLayout {
  const Tensor& tensor;
  std::size_t output_stride;
  std::size_t input_stride;
  std::size_t first = 0;
};

/// y = formula(sum * factor + bias + residual). A list has one number, one for each channel, or none.
struct FloatEpilogue {
  std::vector<float> bias{};
  std::vector<float> factors{};
  std::optional<Operand> residual{};
  std::string formula = "return x0;";
};

/// From a fused node's attributes.
detail::Activation fused_activation(const Node& node);
std::string formula_of(const detail::Activation& activation);

/// The weights are of any float type, or int8.
void emit_float_product(Tracer& tracer, const Window& window, const Operand& x, const WeightLayout& weights,
                        const FloatEpilogue& epilogue, const Operand& y);

/// What a tensor's bytes stand for.
struct Coding {
  ElementType type;
  float scale;
  int zero;

  /// From a known scale and zero point. The zero point may be omitted.
  static std::optional<Coding> of(const Tracer& tracer, ElementType type, const NodeArg* scale,
                                  const NodeArg* zero);

  /// The zero point, and the codes for `low` and `high`.
  std::string spell_range(float low, float high) const;
};

/// A product of bytes with int8 weights.
class ByteProduct {
 public:
  /// Nothing if the weights less their zero points do not fit int8, or a sum could pass 32 bits.
  static std::optional<ByteProduct> of(const Window& window, ElementType x_type, int x_zero,
                                       const WeightLayout& weights, const std::vector<float>& weight_zeros);

  /// Prepares for results that are the codes of (sum + `bias`) * `scales` + `real_bias`. False if integers
  /// cannot give those.
  bool requantize(std::span<const std::int32_t> bias, const std::vector<float>& scales,
                  const std::vector<float>& real_bias, const Coding& coding);
  void emit_codes(Tracer& tracer, const Operand& x, const std::string& range, const Operand& y) const;

  void emit_floats(Tracer& tracer, const Operand& x, const FloatEpilogue& epilogue, const Operand& y) const;

 private:
  ByteProduct() = default;
  void emit(Tracer& tracer, const Operand& x, const std::string& results, const Operand& y) const;

  Window window_;
  int x_zero_ = 0;
  Tensor original_;
  std::string weights_;  ///< By output channel, tap and input channel.
  std::vector<std::int32_t> offsets_;
  std::vector<float> multipliers_;
};

}  // namespace tyke::cli::compiler
