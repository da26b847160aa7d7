#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// A run of nodes that together compute x * scale + shift with one number of each for a channel.
class AffineChain {
 public:
  /// `rank` is that of the data, whose axis 1 has the channels.
  AffineChain(const Rewriter& r, Node& first, std::size_t channels, std::size_t rank)
      : r_(r), last_(&first), scale_(channels, 1), shift_(channels, 0), rank_(rank) {}

  Node& last() const { return *last_; }

  /// Takes in the nodes that follow, and says whether there were any.
  [[gnu::cold]] bool extend() {
    constexpr int longest_run = 16;  // so that a run which cannot be folded is not walked again and again
    const Node* const first = last_;
    for (int length = 0; length < longest_run; ++length) {
      Node* const next = r_.sole_consumer(last_->output(), "BatchNormalization Mul Add Sub Div");
      if (next == nullptr) break;
      if (!(next->op_type == "BatchNormalization" ? take_normalization(*next) : take_arithmetic(*next)))
        break;
      last_ = next;
    }
    return last_ != first;
  }

  /// `tensor`, whose first axis has the channels, times the scales. Empty if that overflows.
  [[gnu::hot, gnu::noinline]] Tensor scaled(const Tensor& tensor) const {
    Result<Tensor> result = Tensor::allocate(tensor.type(), tensor.shape());
    const std::size_t row = tensor.size() / scale_.size();
    for (std::size_t channel = 0; result.ok() && channel < scale_.size(); ++channel) {
      if (!scale_row(tensor, *result, channel * row, row, scale_[channel])) return {};
    }
    return result.ok() ? *result : Tensor();
  }

  /// What becomes of a bias, which may be null. Empty if that overflows.
  [[gnu::cold]] Tensor shifted(const Tensor* bias, ElementType type) const {
    Result<Tensor> result = Tensor::allocate(type, {static_cast<std::int64_t>(scale_.size())});
    for (std::size_t i = 0; result.ok() && i < scale_.size(); ++i) {
      store_number(*result, i, (bias != nullptr ? load_number(*bias, i) * scale_[i] : 0) + shift_[i]);
      if (!std::isfinite(load_number(*result, i))) return {};
    }
    return result.ok() ? *result : Tensor();
  }

  /// The input as a constant with a number for each channel, or null.
  [[gnu::cold]] const Tensor* list(const NodeArg* value) const {
    const Tensor* const tensor = value != nullptr ? value->constant() : nullptr;
    const bool fits = tensor != nullptr && tensor->shape().rank() == 1 && tensor->size() == scale_.size();
    return fits && fusable_floats.contains(tensor->type()) ? tensor : nullptr;
  }

  [[gnu::cold]] static bool infers(const Node& normalization) {
    const auto outputs = normalization.outputs();
    return std::none_of(outputs.begin() + 1, outputs.end(),
                        [](const NodeArg* value) { return value->exists(); }) &&
           normalization.integer("training_mode", 0) == 0 && normalization.integer("spatial", 1) == 1 &&
           (normalization.since_version() >= 7 || normalization.integer("is_test", 0) != 0);
  }

 private:
  static bool scale_row(const Tensor& from, Tensor& to, std::size_t first, std::size_t count, double scale) {
    std::uint32_t not_finite = 0;
    if (from.type() == ElementType::float32) {
      // In blocks of fixed length, which compilers vectorise at -O2.
      constexpr std::size_t block = 16;
      const auto factor = static_cast<float>(scale);
      for (; count >= block; first += block, count -= block) {
        float values[block];
        std::memcpy(values, static_cast<const float*>(from.data()) + first, sizeof values);
        for (float& value : values) {
          value *= factor;
          not_finite |=
              (std::bit_cast<std::uint32_t>(value) & float_infinity_bits) == float_infinity_bits ? 1U : 0U;
        }
        std::memcpy(static_cast<float*>(to.data()) + first, values, sizeof values);
      }
    }
    for (std::size_t i = first; i < first + count; ++i) {
      store_number(to, i, load_number(from, i) * scale);
      not_finite |= std::isfinite(load_number(to, i)) ? 0U : 1U;
    }
    return not_finite == 0;
  }

  [[gnu::cold]] bool take_normalization(const Node& node) {
    const Tensor* const parameters[] = {list(node.input(1)), list(node.input(2)), list(node.input(3)),
                                        list(node.input(4))};
    if (node.input(0) != last_->output() || !infers(node) || std::ranges::count(parameters, nullptr) != 0)
      return false;
    const auto [scale, bias, mean, variance] = parameters;
    const double epsilon = node.floating("epsilon", 1e-5F);
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      const double factor = load_number(*scale, i) / std::sqrt(load_number(*variance, i) + epsilon);
      scale_[i] *= factor;
      shift_[i] = (shift_[i] - load_number(*mean, i)) * factor + load_number(*bias, i);
    }
    return true;
  }

  [[gnu::cold]] bool take_arithmetic(const Node& node) {
    const Tensor* const other = other_input(node, last_->output())->constant();
    const bool multiplies = node.op_type == "Mul" || node.op_type == "Div";
    const bool inverts = node.op_type == "Sub" || node.op_type == "Div";
    if (other == nullptr || other->shape().rank() > rank_ || (inverts && node.input(0) != last_->output()))
      return false;
    const std::size_t axes = other->shape().rank();
    const bool by_channel = axes + 1 >= rank_ && axes > 0 && other->size() == scale_.size() &&
                            other->shape().extent(axes + 1 - rank_) == scale_.size();
    if (!by_channel && other->size() != 1) return false;
    for (std::size_t i = 0; i < scale_.size(); ++i) {
      double number = load_number(*other, by_channel ? i : 0);
      if (inverts) number = multiplies ? 1 / number : -number;
      if (multiplies) scale_[i] *= number;
      shift_[i] = multiplies ? shift_[i] * number : shift_[i] + number;
    }
    return true;
  }

  const Rewriter& r_;
  Node* last_;
  std::vector<double> scale_;
  std::vector<double> shift_;
  std::size_t rank_;
};

/// Folds BatchNormalization, and arithmetic with a constant for each channel, into the weights and bias of
/// the Conv or BatchNormalization before it.
[[gnu::cold]] inline bool fold_batch_norm(Rewriter& r, Node& node) {
  const bool is_conv = r.matches(&node, "Conv");
  if (!is_conv && !(r.matches(&node, "BatchNormalization") && AffineChain::infers(node))) return false;
  const Tensor* const weights = node.input(1)->constant();
  if (weights == nullptr || weights->size() == 0 || !fusable_floats.contains(weights->type()) ||
      !fusable_floats.contains(element_type_of_value(node.output()))) {
    return false;
  }
  const std::size_t rank = is_conv ? weights->shape().rank() : r.facts.shape(node.input(0)).size();
  if (rank < 2 || weights->shape().rank() == 0 ||
      r.sole_consumer(node.output(), "BatchNormalization Mul Add Sub Div") == nullptr)
    return false;
  const std::size_t growth =
      Rewriter::has_uses(node.input(1), 1) && node.input(1)->outer() == nullptr ? 0 : weights->byte_size();
  if (growth > r.growth_left) return false;
  AffineChain affine(r, node, weights->shape().extent(0), rank);
  const Tensor* const bias = affine.list(node.input(2));
  if ((node.input(2) != nullptr && bias == nullptr) || !affine.extend()) return false;
  r.growth_left -= growth;

  const Tensor new_weights = affine.scaled(*weights);
  const Tensor new_bias = affine.shifted(bias, weights->type());
  if (!new_weights.view() || !new_bias.view()) return false;
  NodeArg* const result = affine.last().output();
  Node& last = affine.last();
  r.graph.set_node_outputs(last, {});
  r.graph.set_node_outputs(node, {&result, 1});
  r.remove(last);
  r.set_inputs(node, {node.input(0), r.add_constant(*node.input(1), new_weights),
                      r.add_constant(*result, new_bias), node.input(3), node.input(4)});
  return true;
}

}  // namespace tyke::detail
