#pragma once

// Rules that put QLinearConv, and Conv between DequantizeLinear and QuantizeLinear, on the integer kernel.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/lowering/channels_last/twins.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/match.hpp"

namespace tyke::detail {

inline bool same_constant(const NodeArg* a, const NodeArg* b) {
  const Tensor* const first = a->constant();
  const Tensor* const second = b->constant();
  return first != nullptr && second != nullptr && first->byte_size() == second->byte_size() &&
         std::memcmp(first->data(), second->data(), first->byte_size()) == 0;
}

/// Whether a QuantizeLinear or DequantizeLinear has positive constant float scales and constant zero points:
/// one of each, or one for each of `channels` along axis 0.
inline bool has_plain_parameters(const Node* node, std::size_t channels = 1) {
  if (node == nullptr || node->integer("block_size", 0) != 0 || node->integer("precision", 0) > 1)
    return false;
  const Tensor* const scale = node->input(1)->constant();
  if (scale == nullptr || scale->type() != ElementType::float32 || scale->shape().rank() > 1) return false;
  if (scale->size() != 1 && (scale->size() != channels || node->integer("axis", 1) != 0)) return false;
  for (const float step : scale->elements<float>()) {
    if (!(step > 0) || std::isinf(step)) return false;
  }
  const NodeArg* const zero = node->input(2);
  return zero == nullptr || (zero->constant() != nullptr && zero->constant()->size() == scale->size());
}

/// A QuantizeLinear or DequantizeLinear of a whole tensor between float and bytes, with a zero point given.
inline Pattern byte_conversion(OpName op, const Pattern& x) {
  return result_of(op, {x}).where([](const Rewriter&, const NodeArg& result) {
    const Node* const node = result.producer();
    if (node == nullptr || !traits_of(*node).quantization || !has_plain_parameters(node) ||
        !is_byte(node->input(2)))
      return false;
    return Twins::type_of(is_op(*node, OpName::QuantizeLinear) ? node->input(0) : &result) ==
           ElementType::float32;
  });
}

/// Lets `replaced` be computed from QLinearConv's inputs, with the attributes of `conv`. Null if it cannot
/// be.
inline Node* add_qlinear_conv(Twins& twins, Node& replaced, const Node& conv, std::vector<NodeArg*> inputs) {
  const Tensor* const w = inputs[3]->constant();
  const Twin* const known = twins.find(inputs[0]);
  if (w == nullptr || w->shape().rank() < 3 || (known != nullptr && known->rank != w->shape().rank()))
    return nullptr;
  if (!twins.rewriter().has_kernel(OpName::tyke_ChannelsLastQLinearConv, Twins::type_of(inputs[0])) ||
      !has_modest_window(conv, w->shape().axes(2)) || !twins.convertible(Twins::type_of(inputs[0])) ||
      !twins.convertible(Twins::type_of(replaced.output()))) {
    return nullptr;
  }
  const Twin& x = twins.obtain(conv, *inputs[0], w->shape().rank(), 0);
  inputs[0] = x.value;
  Node& lowered = twins.add(conv, {OpName::tyke_ChannelsLastQLinearConv, inputs, conv.attributes});
  Twin y = windowed_twin(lowered, x, w->shape().extent(0));
  lowered.set_attribute({"pixels", y.pixels});
  twins.replace(replaced, std::move(y));
  return &lowered;
}

inline bool lower_qlinear_conv(Twins& twins, Node& node) {
  return is_op(node, OpName::QLinearConv) &&
         add_qlinear_conv(twins, node, node, {node.inputs().begin(), node.inputs().end()}) != nullptr;
}

/// Quantize(Conv(Dequantize(x), Dequantize(w), bias)), perhaps with a Relu or Clip after the Conv.
struct LowerQuantizedConv {
  Pattern data = shared(byte_conversion(OpName::DequantizeLinear, Any()));
  Pattern weights = shared(result_of(OpName::DequantizeLinear, {AnyConstant()}));
  Pattern conv = result_of({OpName::Conv, OpName::tyke_FusedConv}, {data, weights});
  Pattern relu = result_of(OpName::Relu, {conv});
  Pattern pattern = byte_conversion(OpName::QuantizeLinear, either({relu, conv}));

  bool lower(Twins& twins, const Match& match) const {
    const Node& node = *match.node(conv);
    const Node& x = *match.node(data);
    const Node& w = *match.node(weights);
    Node& y = match.last();
    const std::string_view activation = node.string("activation");
    const bool only_clamps =
        activation.empty() || (match[relu] == nullptr && (activation == "Relu" || activation == "Clip"));
    const Shape& filters = w.input(0)->constant()->shape();
    if (node.inputs().size() > 3 || !only_clamps || filters.rank() < 3 || !is_byte(w.input(0))) return false;
    const std::vector<float> bias = constant_floats(node.input(2));
    if (!has_plain_parameters(&w, filters.extent(0)) ||
        (node.input(2) != nullptr && bias.size() != filters.extent(0)))
      return false;

    constexpr std::size_t real_bias_input = 14;
    std::vector<NodeArg*> inputs{x.input(0), x.input(1), x.input(2), w.input(0),
                                 w.input(1), w.input(2), y.input(1), y.input(2)};
    if (!bias.empty()) {
      inputs.resize(real_bias_input);
      inputs.push_back(twins.constant(node, bias));
    }
    Node* const lowered = add_qlinear_conv(twins, y, node, std::move(inputs));
    if (lowered != nullptr && match[relu] != nullptr)
      lowered->set_attribute({"activation", std::string_view("Relu")});
    return lowered != nullptr;
  }
};

/// Quantize(Dequantize(a) + Dequantize(b)), perhaps with a Relu after the sum, where a lowered convolution
/// makes a for this alone.
struct LowerQuantizedSum {
  Any codes, other_codes;
  Pattern own = byte_conversion(OpName::DequantizeLinear, codes.where(is_read_once)).where(is_read_once);
  Pattern other = byte_conversion(OpName::DequantizeLinear, other_codes);
  Pattern sum = shared(own + other);
  Pattern relu = result_of(OpName::Relu, {sum});
  Pattern pattern = byte_conversion(OpName::QuantizeLinear, either({relu, sum}));

  bool lower(Twins& twins, const Match& match) const {
    constexpr std::size_t first_sum_input = 9;
    const Twin* const result = twins.find_computed(match[codes]);
    const Twin* const residual = twins.find(match[other_codes]);
    if (result == nullptr || residual == nullptr || result->rank != residual->rank) return false;
    const Node& conv = *result->value->producer();
    const Node& a = *match.node(own);
    const Node& b = *match.node(other);
    Node& y = match.last();
    const ElementType type = Twins::type_of(y.output());
    if (!is_op(conv, OpName::tyke_ChannelsLastQLinearConv) || conv.input(first_sum_input) != nullptr ||
        Twins::type_of(a.input(0)) != type || Twins::type_of(b.input(0)) != type ||
        !same_constant(conv.input(6), a.input(1)) || !same_constant(conv.input(7), a.input(2)))
      return false;

    std::vector<NodeArg*> inputs(conv.inputs().begin(), conv.inputs().end());
    NodeArg* const more[] = {residual->value, b.input(1), b.input(2), y.input(1), y.input(2)};
    inputs.resize(std::max(inputs.size(), first_sum_input + std::size(more)));
    std::ranges::copy(more, inputs.begin() + first_sum_input);
    Node& fused = twins.add(conv, Replacement::like(conv, inputs));
    fused.set_attribute({"sum_relu", match[relu] != nullptr});
    Twin twin = result->like(*fused.output());
    if (twin.channels == 1) twin.channels = residual->channels;
    twins.replace(y, std::move(twin));
    return true;
  }
};

}  // namespace tyke::detail
