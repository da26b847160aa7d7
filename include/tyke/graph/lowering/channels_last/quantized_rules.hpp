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

#include "tyke/graph/lowering/byte_conversions.hpp"
#include "tyke/graph/lowering/channels_last/float_rules.hpp"
#include "tyke/graph/lowering/channels_last/transposed_conv.hpp"
#include "tyke/graph/lowering/channels_last/twins.hpp"
#include "tyke/graph/passes/epilogue.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/match.hpp"

namespace tyke::detail {

/// The twin of `x` for an integer convolution with weights of this shape, or null if `op` cannot run it.
inline const Twin* codes_for_conv(Twins& twins, OpName op, const Node& conv, NodeArg& x, const Shape& w,
                                  const NodeArg* result) {
  const Twin* const known = twins.find(&x);
  const bool fits = w.rank() >= 3 && (known == nullptr || known->rank == w.rank()) &&
                    twins.rewriter().has_kernel(op, Twins::type_of(&x)) &&
                    has_modest_window(conv, w.axes(2)) && twins.convertible(Twins::type_of(&x)) &&
                    twins.convertible(Twins::type_of(result));
  return fits ? &twins.obtain(conv, x, w.rank(), 0) : nullptr;
}

/// Lets `replaced` be computed from QLinearConv's inputs, with the attributes of `conv` or of `forward`. Null
/// if it cannot be.
inline Node* add_qlinear_conv(Twins& twins, Node& replaced, const Node& conv, std::vector<NodeArg*> inputs,
                              const ForwardConv* forward = nullptr) {
  constexpr OpName op = OpName::tyke_ChannelsLastQLinearConv;
  const Tensor* const w = inputs[3] != nullptr ? inputs[3]->constant() : nullptr;
  const Twin* const x =
      w != nullptr ? codes_for_conv(twins, op, conv, *inputs[0], w->shape(), replaced.output()) : nullptr;
  if (x == nullptr) return nullptr;
  inputs[0] = x->value;
  Node& lowered = twins.add(conv, {op, inputs, forward != nullptr ? forward->attributes() : conv.attributes});
  const Twin y = windowed_twin(lowered, *x, w->shape().extent(0));
  lowered.set_attribute({"pixels", y.pixels});
  twins.replace(replaced, forward != nullptr ? forward->unfolded(twins, conv, y) : y);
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
  Pattern conv = result_of({OpName::Conv, OpName::tyke_FusedConv, OpName::ConvTranspose}, {data, weights});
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
    const std::size_t axis = is_op(node, OpName::ConvTranspose) ? 1 : 0;
    const std::optional<ForwardConv> forward = axis == 1 ? ForwardConv::of(node, filters) : std::nullopt;
    if (axis == 1 &&
        (!forward ||
         !twins.rewriter().has_kernel(OpName::tyke_ChannelsLastUnfold, Twins::type_of(y.output())) ||
         !twins.rewriter().may_grow(filters.count())))
      return false;
    if (!has_plain_parameters(&w, filters.extent(axis), static_cast<std::int64_t>(axis)) ||
        (node.input(2) != nullptr && bias.size() != filters.extent(axis)))
      return false;

    constexpr std::size_t real_bias_input = 14;
    std::vector<NodeArg*> inputs{x.input(0), x.input(1), x.input(2), w.input(0),
                                 w.input(1), w.input(2), y.input(1), y.input(2)};
    if (!bias.empty()) {
      inputs.resize(real_bias_input);
      inputs.push_back(twins.constant(node, forward ? forward->repeated(bias) : bias));
    }
    for (std::size_t i = 3; forward && i < 6 && inputs[i] != nullptr; ++i) {
      const Tensor& given = *inputs[i]->constant();
      inputs[i] = twins.constant(node, i == 3 ? forward->weights(given) : forward->repeated(given));
    }
    Node* const lowered = add_qlinear_conv(twins, y, node, std::move(inputs), forward ? &*forward : nullptr);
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

/// Quantize(mean(Dequantize(x))).
struct LowerQuantizedMean {
  Pattern data = shared(byte_conversion(OpName::DequantizeLinear, Any()));
  Pattern mean = result_of({OpName::AveragePool, OpName::GlobalAveragePool, OpName::ReduceMean}, {data});
  Pattern pattern = byte_conversion(OpName::QuantizeLinear, mean);

  bool lower(Twins& twins, const Match& match) const {
    const Node& from = *match.node(data);
    Node& to = match.last();
    const Twin* const x = twins.find_computed(from.input(0));
    const auto attributes = x != nullptr ? pool_attributes(*match.node(mean), *x) : std::nullopt;
    const ElementType type = Twins::type_of(to.output());
    if (!attributes || Twins::type_of(from.input(0)) != type ||
        !twins.rewriter().has_kernel(OpName::tyke_ChannelsLastCodePool, type))
      return false;
    const Node& pool =
        twins.add(*match.node(mean), {OpName::tyke_ChannelsLastCodePool,
                                      {x->value, from.input(1), from.input(2), to.input(1), to.input(2)},
                                      *attributes});
    Twin y = windowed_twin(pool, *x, x->channels);
    if (pool.attribute("kernel_shape") == nullptr) y.pixels = 1;
    twins.replace(to, std::move(y));
    return true;
  }
};

/// The scale and the zero point do not depend on the layout, so they move to the new node as they are.
inline bool lower_dynamic_quantization(Twins& twins, Node& node) {
  const Twin* const x =
      is_op(node, OpName::DynamicQuantizeLinear) ? twins.find_computed(node.input(0)) : nullptr;
  if (x == nullptr || Twins::type_of(node.input(0)) != ElementType::float32 || !is_byte(node.output()) ||
      !twins.convertible(Twins::type_of(node.output())))
    return false;
  Node& added = twins.add(node, Replacement::like(node, {x->value}));
  std::vector<NodeArg*> outputs(node.outputs().begin(), node.outputs().end());
  twins.rewriter().graph.set_node_outputs(node, {outputs.data(), 1});
  outputs[0] = added.output();
  twins.rewriter().graph.set_node_outputs(added, outputs);
  twins.replace(node, x->like(*added.output()));
  return true;
}

/// Cast(ConvInteger) * scale, as dynamic quantisation writes it, and the epilogue after it.
struct LowerScaledConv {
  Any scale, residual;
  AnyConstant bias;
  Pattern conv = result_of(OpName::ConvInteger, {Any(), AnyConstant()});
  Pattern scaled = result_of(OpName::Cast, {conv}) * scale;
  MaybeActivated activated{either({scaled + bias + residual, scaled + bias, scaled})};
  Pattern pattern = activated.pattern();

  bool lower(Twins& twins, const Match& match) const {
    constexpr OpName op = OpName::tyke_ChannelsLastConvInteger;
    const Node& node = *match.node(conv);
    const Shape& w = node.input(1)->constant()->shape();
    const Twin* const other = twins.find(match[residual]);
    if (Twins::type_of(match.result()) != ElementType::float32 || w.rank() < 3 ||
        (match[residual] != nullptr && (other == nullptr || other->rank != w.rank())))
      return false;
    const auto by_channel = [&](const NodeArg* value) {
      const std::vector<float> list = channel_constant(value, {.rank = w.rank()});
      return list.size() == 1 || (!list.empty() && list.size() == w.extent(0)) ? twins.constant(node, list)
                                                                               : nullptr;
    };
    const Extents factors = match.shape(scale);
    NodeArg* const factor =
        factors.size() <= 1 && factors.product().is(1) ? match[scale] : by_channel(match[scale]);
    NodeArg* const terms = match[bias] != nullptr ? by_channel(match[bias]) : nullptr;
    if (factor == nullptr || (terms == nullptr && match[bias] != nullptr)) return false;
    const Twin* const x = codes_for_conv(twins, op, node, *node.input(0), w, match.result());
    if (x == nullptr) return false;
    std::optional<Replacement> fused =
        activated.added_to({op,
                            {x->value, node.input(1), node.input(2), node.input(3), factor, terms,
                             other != nullptr ? other->value : nullptr},
                            node.attributes},
                           match);
    if (!fused) return false;
    twins.replace(match.last(),
                  windowed_twin(twins.add(node, *std::move(fused)), *x, w[0] == 1 ? 0 : w.extent(0)));
    return true;
  }
};

}  // namespace tyke::detail
