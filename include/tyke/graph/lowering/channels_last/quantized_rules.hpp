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

namespace tyke::detail {

inline constexpr std::string_view lowered_qlinear_conv = "ChannelsLastQLinearConv";

/// The node that makes the value, if it is this standard operator and passes may change it.
[[gnu::cold]] inline Node* made_by(const Twins& twins, const NodeArg* value, std::string_view op) {
  Node* const node = value != nullptr ? value->producer() : nullptr;
  return node != nullptr && node->is(op) && !twins.kept(*node) ? node : nullptr;
}

inline bool read_once(const NodeArg* value) {
  return value->consumers().size() == 1 && !value->is_graph_output();
}

[[gnu::cold]] inline bool same_constant(const NodeArg* a, const NodeArg* b) {
  const Tensor* const first = a->constant();
  const Tensor* const second = b->constant();
  return first != nullptr && second != nullptr && first->byte_size() == second->byte_size() &&
         std::memcmp(first->data(), second->data(), first->byte_size()) == 0;
}

/// Whether a QuantizeLinear or DequantizeLinear has positive constant float scales and constant zero points:
/// one of each, or one for each of `channels` along axis 0.
[[gnu::cold]] inline bool has_plain_parameters(const Node* node, std::size_t channels = 1) {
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

inline bool is_byte(const NodeArg* value) {
  return Twins::type_of(value) == ElementType::int8 || Twins::type_of(value) == ElementType::uint8;
}

/// Whether it converts a whole tensor between float and bytes, with a zero point that is given.
inline bool converts_bytes(const Node* node) {
  return has_plain_parameters(node) && is_byte(node->input(2)) &&
         Twins::type_of(node->is("QuantizeLinear") ? node->input(0) : node->output()) == ElementType::float32;
}

/// Lets `replaced` be computed from QLinearConv's inputs, with the attributes of `conv`. Null if it cannot
/// be.
[[gnu::cold]] inline Node* add_qlinear_conv(Twins& twins, Node& replaced, const Node& conv,
                                            std::vector<NodeArg*> inputs) {
  const Tensor* const w = inputs[3]->constant();
  const Twin* const known = twins.find(inputs[0]);
  if (w == nullptr || w->shape().rank() < 3 || (known != nullptr && known->rank != w->shape().rank()))
    return nullptr;
  if (!twins.built(lowered_qlinear_conv, Twins::type_of(inputs[0]), "tyke") ||
      !has_modest_window(conv, w->shape().axes(2)) || !twins.convertible(Twins::type_of(inputs[0])) ||
      !twins.convertible(Twins::type_of(replaced.output()))) {
    return nullptr;
  }
  const Twin& x = twins.obtain(*inputs[0], w->shape().rank(), 0);
  inputs[0] = x.value;
  Node& lowered = twins.add(conv, lowered_qlinear_conv, inputs, "tyke");
  lowered.copy_attributes(conv);
  Twin y = windowed_twin(lowered, x, w->shape().extent(0));
  lowered.set_attribute({"pixels", y.pixels});
  twins.replace(replaced, std::move(y));
  return &lowered;
}

[[gnu::cold]] inline bool lower_qlinear_conv(Twins& twins, Node& node) {
  return node.is("QLinearConv") &&
         add_qlinear_conv(twins, node, node, {node.inputs().begin(), node.inputs().end()}) != nullptr;
}

/// The input of a QuantizeLinear, or of the Relu that only it reads.
struct QuantizedValue {
  Node* relu;
  NodeArg* value;

  QuantizedValue(const Twins& twins, const Node& quantize)
      : relu(read_once(quantize.input(0)) ? made_by(twins, quantize.input(0), "Relu") : nullptr),
        value((relu != nullptr ? *relu : quantize).input(0)) {}
};

/// QuantizeLinear(Relu or Clip(Conv(DequantizeLinear(x), DequantizeLinear(w), bias))), found from its last
/// node.
[[gnu::cold]] inline bool lower_quantized_conv(Twins& twins, Node& quantize) {
  if (!quantize.is("QuantizeLinear") || !converts_bytes(&quantize)) return false;
  const auto [relu, value] = QuantizedValue(twins, quantize);
  Node* const conv = value->producer();
  if (conv == nullptr || !read_once(value) || twins.kept(*conv) ||
      !(conv->is("Conv") || conv->is("FusedConv", "tyke")))
    return false;
  const std::string_view activation = conv->string("activation");
  if (conv->input(3) != nullptr ||
      !(activation.empty() || (relu == nullptr && (activation == "Relu" || activation == "Clip"))))
    return false;
  Node* const x = made_by(twins, conv->input(0), "DequantizeLinear");
  Node* const w = made_by(twins, conv->input(1), "DequantizeLinear");
  const Tensor* const codes = w != nullptr ? w->input(0)->constant() : nullptr;
  if (!converts_bytes(x) || codes == nullptr || codes->shape().rank() < 3 || !is_byte(w->input(0)))
    return false;
  const std::size_t channels = codes->shape().extent(0);
  const std::vector<float> bias = constant_floats(conv->input(2));
  if (!has_plain_parameters(w, channels) || (conv->input(2) != nullptr && bias.size() != channels))
    return false;

  std::vector<NodeArg*> inputs{x->input(0), x->input(1), x->input(2),       w->input(0),
                               w->input(1), w->input(2), quantize.input(1), quantize.input(2)};
  if (!bias.empty()) {
    inputs.resize(14);
    inputs.push_back(twins.constant(*conv, bias));
  }
  Node* const lowered = add_qlinear_conv(twins, quantize, *conv, std::move(inputs));
  if (lowered == nullptr) return false;
  if (relu != nullptr) lowered->set_attribute({"activation", std::string_view("Relu")});
  for (Node* absorbed : {relu, conv, x, w}) {
    if (absorbed != nullptr) twins.spare(*absorbed);
  }
  return true;
}

/// QuantizeLinear(Relu(DequantizeLinear(a) + DequantizeLinear(b))), where a lowered convolution makes a or b
/// for this alone.
[[gnu::cold]] inline bool lower_quantized_sum(Twins& twins, Node& quantize) {
  constexpr std::size_t first_sum_input = 9;
  if (!quantize.is("QuantizeLinear") || !converts_bytes(&quantize)) return false;
  const auto [relu, value] = QuantizedValue(twins, quantize);
  Node* const add = made_by(twins, value, "Add");
  for (std::size_t side = 0; add != nullptr && side < 2; ++side) {
    const Node* const own = made_by(twins, add->input(side), "DequantizeLinear");
    const Node* const other = made_by(twins, add->input(1 - side), "DequantizeLinear");
    if (!converts_bytes(own) || !converts_bytes(other)) return false;
    const Twin* const result = twins.find_computed(own->input(0));
    const Twin* const residual = twins.find(other->input(0));
    if (result == nullptr || residual == nullptr || result->rank != residual->rank) continue;
    const Node& conv = *result->value->producer();
    const ElementType type = Twins::type_of(quantize.output());
    if (conv.op_type != lowered_qlinear_conv || conv.input(first_sum_input) != nullptr ||
        !read_once(own->input(0)) || !read_once(own->output()) || Twins::type_of(own->input(0)) != type ||
        Twins::type_of(other->input(0)) != type || !same_constant(conv.input(6), own->input(1)) ||
        !same_constant(conv.input(7), own->input(2))) {
      continue;
    }
    std::vector<NodeArg*> inputs(conv.inputs().begin(), conv.inputs().end());
    NodeArg* const more[] = {residual->value, other->input(1), other->input(2), quantize.input(1),
                             quantize.input(2)};
    inputs.resize(std::max(inputs.size(), first_sum_input + std::size(more)));
    std::ranges::copy(more, inputs.begin() + first_sum_input);
    Node& fused = twins.add_like(conv, inputs);
    fused.set_attribute({"sum_relu", relu != nullptr});
    Twin y = result->like(*fused.output());
    if (y.channels == 1) y.channels = residual->channels;
    twins.replace(quantize, std::move(y));
    for (Node* absorbed : {relu, add}) {
      if (absorbed != nullptr) twins.spare(*absorbed);
    }
    return true;
  }
  return false;
}

}  // namespace tyke::detail
