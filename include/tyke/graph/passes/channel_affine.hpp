#pragma once

// The arithmetic of folding: a scale and a shift for each channel, gathered from a run of nodes.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "tyke/graph/rewrite/rewriter.hpp"
#include "tyke/platform/pages.hpp"

namespace tyke::detail {

/// Whether a BatchNormalization applies its stored statistics, one for each channel, and gives nothing else.
inline bool infers(const Node& normalization) {
  return std::ranges::count_if(normalization.outputs(), &NodeArg::exists) == 1 &&
         normalization.integer("training_mode", 0) == 0 && normalization.integer("spatial", 1) == 1 &&
         (normalization.since_version() >= 7 || normalization.integer("is_test", 0) != 0);
}

/// x * scale + shift in double, with one number of each for a channel.
class ChannelAffine {
 public:
  /// The identity on data of this rank, whose axis 1 has the channels.
  ChannelAffine(std::size_t channels, std::size_t rank)
      : scale_(channels, 1), shift_(channels, 0), rank_(rank) {}

  const std::vector<double>& scale() const { return scale_; }
  const std::vector<double>& shift() const { return shift_; }
  bool scales() const {
    return std::ranges::any_of(scale_, [](double factor) { return factor != 1; });
  }

  /// Adds a constant list with a number for each channel, or says that the value is none.
  bool then_add(const NodeArg* bias) {
    const Tensor* const terms = list(bias);
    for (std::size_t i = 0; terms != nullptr && i < shift_.size(); ++i) shift_[i] += load_number(*terms, i);
    return terms != nullptr;
  }

  /// Goes on with a BatchNormalization, or says that it is not of this form.
  bool then_normalize(const Node& node) {
    const Tensor* const parameters[] = {list(node.input(1)), list(node.input(2)), list(node.input(3)),
                                        list(node.input(4))};
    if (!infers(node) || std::ranges::count(parameters, nullptr) != 0) return false;
    const auto [scale, bias, mean, variance] = parameters;
    const double epsilon = node.floating("epsilon", 1e-5F);
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      const double factor = load_number(*scale, i) / std::sqrt(load_number(*variance, i) + epsilon);
      scale_[i] *= factor;
      shift_[i] = (shift_[i] - load_number(*mean, i)) * factor + load_number(*bias, i);
    }
    return true;
  }

  /// Goes on with Add, Sub, Mul or Div by a constant, or says that this varies along another axis.
  bool then_apply(OpName op, const Tensor& operand) {
    const std::size_t axes = operand.shape().rank();
    if (axes > rank_) return false;
    const bool by_channel = axes + 1 >= rank_ && axes > 0 && operand.size() == scale_.size() &&
                            operand.shape().extent(axes + 1 - rank_) == scale_.size();
    if (!by_channel && operand.size() != 1) return false;
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      const double number = load_number(operand, by_channel ? i : 0);
      if (op == OpName::Add || op == OpName::Sub) {
        shift_[i] += op == OpName::Add ? number : -number;
      } else {
        const double factor = op == OpName::Mul ? number : 1 / number;
        scale_[i] *= factor;
        shift_[i] *= factor;
      }
    }
    return true;
  }

  struct Scaled {
    Tensor tensor;            ///< Empty if an element is not finite.
    bool underflows = false;  ///< Whether an element shrank to below its type's normal numbers.
  };

  /// `weights`, whose first axis has the channels, times the scales, in this type.
  Scaled scaled(const Tensor& weights, ElementType type) const {
    Result<Tensor> result = Tensor::allocate(type, weights.shape());
    if (!result.ok()) return {};
    populate_pages(result->data(), result->byte_size());
    const std::size_t row = weights.size() / scale_.size();
    const bool all_float = weights.type() == ElementType::float32 && type == ElementType::float32;
    bool underflows = false;
    for (std::size_t channel = 0; channel < scale_.size(); ++channel) {
      const double factor = scale_[channel];
      const std::size_t first = channel * row;
      Faults faults;
      const std::size_t done =
          all_float ? scale_blocks(weights.elements<float>().data() + first,
                                   result->elements<float>().data() + first, row, factor, faults)
                    : 0;
      for (std::size_t i = first + done; i < first + row; ++i) {
        const double weight = load_number(weights, i);
        store_number(*result, i, weight * factor);
        faults.not_finite |= std::isfinite(load_number(*result, i)) ? 0U : 1U;
        faults.tiny |= weight != 0 && std::abs(weight * factor) < least_normal(type) ? 1U : 0U;
      }
      if (faults.not_finite != 0) return {};
      underflows = underflows || (faults.tiny != 0 && factor != 0 && std::abs(factor) < 1);
    }
    return {*result, underflows};
  }

  /// The scales or the shifts as a tensor. Empty if one is not finite in this type.
  static Tensor stored(const std::vector<double>& numbers, ElementType type, const Shape& shape) {
    Result<Tensor> result = Tensor::allocate(type, shape);
    for (std::size_t i = 0; result.ok() && i < numbers.size(); ++i) {
      store_number(*result, i, numbers[i]);
      if (!std::isfinite(load_number(*result, i))) return {};
    }
    return result.ok() ? *result : Tensor();
  }

 private:
  struct Faults {
    std::uint32_t not_finite = 0;
    std::uint32_t tiny = 0;
  };

  static double least_normal(ElementType type) {
    return type == ElementType::float64 ? 0x1p-1022 : type == ElementType::float16 ? 0x1p-14 : 0x1p-126;
  }

  /// Most of a network's weights pass through here when it is loaded, also in code that is compiled for size.
  /// It gives the number of elements done.
  [[gnu::hot]] static std::size_t scale_blocks(const float* from, float* to, std::size_t count, double scale,
                                               Faults& faults) {
    using Limits = std::numeric_limits<float>;
    using Floats [[gnu::vector_size(16)]] = float;
    using Words [[gnu::vector_size(16)]] = std::int32_t;
    constexpr std::size_t block = 4;
    if (!(std::abs(scale) >= Limits::min() && std::abs(scale) <= Limits::max())) return 0;
    const auto factor = static_cast<float>(scale);
    Words not_finite{};
    Words tiny{};
    for (std::size_t first = 0; first + block <= count; first += block) {
      Floats values;
      __builtin_memcpy(&values, from + first, sizeof values);
      const Floats scaled = values * factor;
      const Words exponents = __builtin_bit_cast(Words, scaled) & 0x7F800000;
      not_finite |= exponents == 0x7F800000;
      tiny |= (exponents == 0) & (values != 0);
      __builtin_memcpy(to + first, &scaled, sizeof scaled);
    }
    for (std::size_t lane = 0; lane < block; ++lane) {
      faults.not_finite |= static_cast<std::uint32_t>(not_finite[lane]);
      faults.tiny |= static_cast<std::uint32_t>(tiny[lane]);
    }
    return count - count % block;
  }

  /// The value as a constant with a number for each channel, or null.
  const Tensor* list(const NodeArg* value) const {
    const Tensor* const tensor = value != nullptr ? value->constant() : nullptr;
    const bool fits = tensor != nullptr && tensor->shape().rank() == 1 && tensor->size() == scale_.size();
    return fits && fusable_floats.contains(tensor->type()) ? tensor : nullptr;
  }

  std::vector<double> scale_;
  std::vector<double> shift_;
  std::size_t rank_;
};

}  // namespace tyke::detail
