#pragma once

// Each rule lowers the node if it can, and says whether it did. Only a convolution starts a channels-last
// region; the other operators continue one.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tyke/graph/lowering/channels_last/twins.hpp"
#include "tyke/graph/passes/channel_affine.hpp"

namespace tyke::detail {

inline bool lower_conv(Twins& twins, Node& node) {
  if (!is_op(node, {OpName::Conv, OpName::tyke_FusedConv})) return false;
  const Tensor* const w = node.input(1)->constant();
  if (w == nullptr || w->shape().rank() < 3 || w->size() == 0 ||
      Twins::twin_type(w->type()) != ElementType::float32)
    return false;
  const Shape& shape = w->shape();
  const std::int64_t group = node.integer("group", 1);
  const std::vector<float> factors = constant_floats(node.input(4));
  const bool has_factors = node.input(4) != nullptr || node.input(5) != nullptr;
  const std::vector<float> bias = constant_floats(node.input(has_factors ? 5 : 2));
  if (has_factors &&
      (node.input(2) != nullptr || factors.size() != shape.extent(0) || bias.size() != factors.size()))
    return false;
  if (group < 1 || shape[0] % group != 0 || !has_modest_window(node, shape.axes(2))) return false;
  if (node.input(2) != nullptr && (bias.empty() || node.input(2)->constant()->shape().rank() != 1))
    return false;

  // Vectors run over output channels, or else along the rows of a window. A few do not repay transposing.
  constexpr std::int64_t enough_channels = 8;
  const bool depthwise = shape[1] == 1 && shape[0] == group;
  const bool has_long_rows = group == 1 && shape[1] * shape.back() >= 32 && shape.back() > 1;
  const Twin* const known = twins.find(node.input(0));
  if (known != nullptr ? known->rank != shape.rank()
                       : (depthwise ? group : shape[0] / group) < enough_channels && !has_long_rows)
    return false;
  NodeArg* const residual = node.input(3);
  if (residual != nullptr && residual != node.input(0) && !twins.is_obtainable(residual, shape.rank()))
    return false;
  if (!twins.rewriter().has_kernel(OpName::tyke_ChannelsLastConv, w->type()) || !twins.convertible(w->type()))
    return false;

  const Twin& x =
      twins.obtain(node, *node.input(0), shape.rank(), static_cast<std::size_t>(group) * shape.extent(1));
  const auto optional = [&](const std::vector<float>& values) {
    return values.empty() ? nullptr : twins.constant(node, values);
  };
  std::vector<NodeArg*> inputs{
      node.input(1), optional(bias),
      residual != nullptr ? twins.obtain(node, *residual, shape.rank(), 0).value : nullptr,
      optional(x.affine.scale), optional(x.affine.shift)};
  for (NodeArg* source : x.sources()) inputs.push_back(source);
  Node& conv = twins.add(node, {OpName::tyke_ChannelsLastConv, inputs, node.attributes});
  if (has_factors) conv.set_attribute({"output_scale", factors});
  Twin y = windowed_twin(conv, x, shape[0] == 1 && residual != nullptr ? 0 : shape.extent(0));
  conv.set_attribute({"pixels", y.pixels});
  conv.set_attribute({"input_relu", x.affine.rectified});
  twins.replace(node, std::move(y));
  return true;
}

/// Whether the node is a ReduceMean over just the spatial axes, which it keeps.
inline bool averages_planes(const Node& node, std::size_t rank) {
  if (!is_op(node, OpName::ReduceMean) || node.integer("keepdims", 1) == 0) return false;
  const Tensor* const given = node.input(1) != nullptr ? node.input(1)->constant() : nullptr;
  const Result<AxisSet> axes =
      normalize_axes(given != nullptr ? given->elements<std::int64_t>() : node.integers("axes"), rank);
  return axes.ok() && axes->bits == (1U << rank) - 4;
}

/// The attributes of a channels-last pool that does the node's work on `x`, if one can.
inline std::optional<std::vector<Attribute>> pool_attributes(const Node& node, const Twin& x) {
  const bool maximum = is_op(node, {OpName::MaxPool, OpName::GlobalMaxPool});
  const bool windowed = is_op(node, {OpName::MaxPool, OpName::AveragePool});
  if (!maximum && !windowed && !is_op(node, OpName::GlobalAveragePool) && !averages_planes(node, x.rank))
    return std::nullopt;
  const auto kernel = node.integers("kernel_shape");
  if (windowed && (kernel.empty() || !has_modest_window(node, kernel) || Shape(kernel).count() > 1024))
    return std::nullopt;
  std::vector<Attribute> attributes = windowed ? node.attributes : std::vector<Attribute>();
  std::erase_if(attributes, [](const Attribute& each) { return each.name == "storage_order"; });
  attributes.emplace_back("average", !maximum);
  return attributes;
}

inline bool lower_pool(Twins& twins, Node& node) {
  const Twin* const x = twins.find_computed(node.input(0));
  const auto attributes = x != nullptr ? pool_attributes(node, *x) : std::nullopt;
  const bool on_codes = is_byte(node.input(0)) && is_op(node, OpName::MaxPool);
  const ElementType type = Twins::twin_type(Twins::type_of(node.input(0)));
  const OpName op = on_codes ? OpName::tyke_ChannelsLastCodePool : OpName::tyke_ChannelsLastPool;
  if (!attributes || (!on_codes && type != ElementType::float32) || !twins.rewriter().has_kernel(op, type))
    return false;
  const bool windowed = node.attribute("kernel_shape") != nullptr;
  const auto add_pool = [&](NodeArg* input) -> Node& { return twins.add(node, {op, {input}, *attributes}); };
  Twin y = windowed_twin(add_pool(x->value), *x, x->channels);
  if (!windowed) y.pixels = 1;
  if (x->segments.size() > 1 && x->affine.scale.empty()) {
    // Pooling the parts joins less, and often nothing.
    for (NodeArg* segment : x->segments) y.segments.push_back(add_pool(segment).output());
    y.value = twins.add(node, {OpName::Concat, y.segments, {{"axis", -1}}}).output();
  }
  twins.replace(node, std::move(y));
  return true;
}

inline bool has_channels(const Rewriter& r, const NodeArg* value) {
  const Extents shape = r.facts.shape(value);
  return shape.size() > 1 && shape[1].is_number() && !shape[1].is(0);
}

inline bool lower_concat(Twins& twins, Node& node) {
  constexpr std::size_t most_segments = 64;
  if (!is_op(node, OpName::Concat)) return false;
  const auto computed = std::ranges::find_if(
      node.inputs(), [&](NodeArg* input) { return twins.find_computed(input) != nullptr; });
  if (computed == node.inputs().end()) return false;
  const Twin& first = *twins.find(*computed);
  const std::int64_t axis = node.integer("axis", 1);
  if (axis != 1 && axis != 1 - static_cast<std::int64_t>(first.rank)) return false;
  const Rewriter& r = twins.rewriter();
  std::vector<NodeArg*> inputs;
  for (NodeArg* input : node.inputs()) {
    const Extents shape = r.facts.shape(input);
    if (shape.has_size(1) && shape[0].is(0)) continue;  // Concat skips it, whatever the others' rank
    if (!twins.is_obtainable(input, first.rank)) return false;
    inputs.push_back(input);
  }
  if (!r.has_kernel(OpName::Concat, Twins::twin_type(Twins::type_of(node.output())))) return false;

  Twin y{.rank = first.rank, .pixels = first.pixels};
  std::vector<NodeArg*> parts;
  bool counted = true;
  bool any_may_be_empty = false;
  for (NodeArg* input : inputs) {
    const Twin& part = twins.obtain(node, *input, first.rank, 0);
    parts.push_back(part.value);
    for (NodeArg* source : part.affine.scale.empty() ? part.sources() : std::vector{part.value})
      y.segments.push_back(source);
    any_may_be_empty = any_may_be_empty || (!part.computed && part.channels == 0 && !has_channels(r, input));
    counted = counted && part.channels != 0 && y.channels < max_elements;
    y.channels = counted ? y.channels + part.channels : 0;
  }
  // Concat skips a part without channels whatever its other extents, which a pool of each part would not.
  if (y.segments.size() > most_segments || any_may_be_empty) y.segments.clear();
  y.value =
      twins.add(node, {OpName::Concat, y.segments.empty() ? parts : y.segments, {{"axis", -1}}}).output();
  twins.replace(node, std::move(y));
  return true;
}

/// The elements of a float constant that is a scalar or varies only over the channels of `x`; else none.
inline std::vector<float> channel_constant(const NodeArg* value, const Twin& x) {
  const Tensor* const tensor = value->constant();
  if (tensor == nullptr || tensor->shape().rank() > x.rank) return {};
  const Shape& shape = tensor->shape();
  const bool per_channel =
      shape.rank() + 1 >= x.rank && shape.extent(shape.rank() + 1 - x.rank) == tensor->size();
  return tensor->size() == 1 || per_channel ? constant_floats(value) : std::vector<float>();
}

/// How many times its spread a value's offset may be, before scaling first and shifting after loses digits.
inline constexpr double largest_folded_offset = 256;

/// Notes that `y` is `x * scale + shift`, so that a convolution can do that as it reads. Each list has one
/// element, or one for each channel.
inline void note_affine(Twin& y, const Twin& x, const std::vector<float>& scale,
                        const std::vector<float>& shift) {
  const auto fits = [&x](const std::vector<float>& list) {
    return list.size() == 1 || list.size() == x.channels;
  };
  if (x.channels == 0 || x.channels > 65536 || !fits(scale) || !fits(shift)) return;
  InputAffine both = x.affine;
  both.scale.resize(x.channels, 1);
  both.shift.resize(x.channels, 0);
  InputAffine own;
  bool composes = !x.affine.rectified;
  for (std::size_t i = 0; i < x.channels; ++i) {
    const float factor = own.scale.emplace_back(scale[i % scale.size()]);
    const float term = own.shift.emplace_back(shift[i % shift.size()]);
    if (!std::isfinite(factor) || !std::isfinite(term)) return;
    const bool is_zero = factor == 0 || both.scale[i] == 0;
    composes = composes && (is_zero || std::abs(both.shift[i]) <=
                                           largest_folded_offset * std::max(1.0F, std::abs(both.scale[i])));
    both.scale[i] *= factor;
    both.shift[i] = both.shift[i] * factor + term;
    composes = composes && (is_zero || std::isnormal(both.scale[i])) && std::isfinite(both.shift[i]);
  }
  y.segments = composes ? x.sources() : std::vector{x.value};
  y.affine = std::move(composes ? both : own);
}

inline bool lower_batch_norm(Twins& twins, Node& node) {
  const Twin* const known = twins.find_computed(node.input(0));
  if (known == nullptr || !is_op(node, OpName::BatchNormalization) || !infers(node)) return false;
  std::vector<float> lists[4];
  for (std::size_t i = 0; i < 4; ++i) {
    lists[i] = constant_floats(node.input(i + 1));
    if (lists[i].empty() || lists[i].size() != known->channels) return false;
  }
  const Rewriter& r = twins.rewriter();
  if (!r.has_kernel(OpName::Mul, ElementType::float32) || !r.has_kernel(OpName::Add, ElementType::float32))
    return false;
  const auto with = [&](OpName op, NodeArg* x, const std::vector<float>& list) {
    return twins.add(node, {op, {x, twins.constant(node, list)}}).output();
  };

  auto& [scale, shift, mean, variance] = lists;
  std::vector<double> deviation;
  bool centres_first = false;
  for (std::size_t i = 0; i < mean.size(); ++i) {
    deviation.push_back(std::sqrt(double{variance[i]} + node.floating("epsilon", 1e-5F)));
    centres_first = centres_first || std::abs(mean[i]) > largest_folded_offset * deviation[i];
    mean[i] = -mean[i];
  }
  const Twin x = centres_first ? known->like(*with(OpName::Add, known->value, mean)) : *known;
  for (std::size_t i = 0; i < mean.size(); ++i) {
    const double factor = scale[i] / deviation[i];
    scale[i] = static_cast<float>(factor);
    if (!centres_first) shift[i] = static_cast<float>(shift[i] + mean[i] * factor);
  }
  Twin y = x.like(*with(OpName::Add, with(OpName::Mul, x.value, scale), shift));
  note_affine(y, x, scale, shift);
  twins.replace(node, std::move(y));
  return true;
}

/// Whether the node would give the same on twins. The twin of a 16-bit float is not rounded, so the node must
/// not be one that changes the type or that the last bit can sway.
inline bool works_on_twins(const Node& node) {
  const Traits traits = traits_of(node);
  const ElementType type = Twins::type_of(node.input(0));
  const ElementType result = Twins::type_of(node.output());
  if (traits.quantization)
    return node.integer("block_size", 0) == 0 && !Twins::is_half(type) && !Twins::is_half(result);
  if (is_op(node, OpName::tyke_CodeTable)) return true;
  return traits.independent_of_layout && !traits.stepwise && type == result && !is_op(node, OpName::Cast);
}

inline bool lower_elementwise(Twins& twins, Node& node) {
  const Twin* x = nullptr;
  for (const NodeArg* input : node.inputs()) x = x != nullptr ? x : twins.find_computed(input);
  if (x == nullptr || !works_on_twins(node) || !twins.convertible(Twins::type_of(node.output())) ||
      !twins.rewriter().has_kernel(op_of(*node.schema), Twins::twin_type(Twins::type_of(node.input(0)))))
    return false;

  const bool changes_type = traits_of(node).quantization;
  std::vector<NodeArg*> inputs;
  std::vector<float> numbers;
  std::size_t channels = x->channels;
  const auto widen_to = [&channels](std::size_t other) { channels = channels == 1 ? other : channels; };
  for (NodeArg* input : node.inputs()) {
    if (input->constant() == nullptr && twins.is_obtainable(input, x->rank)) {
      if (!inputs.empty() && (changes_type || is_op(node, OpName::Clip))) return false;
      const Twin& twin = twins.obtain(node, *input, x->rank, 0);
      inputs.push_back(twin.value);
      widen_to(twin.channels);
    } else if (!input->exists() || is_op(node, OpName::tyke_CodeTable) ||
               (changes_type && !inputs.empty() && input->constant() != nullptr &&
                input->constant()->size() == 1)) {
      inputs.push_back(input);
    } else {
      numbers = channel_constant(input, *x);
      if (numbers.empty() || changes_type) return false;
      inputs.push_back(twins.constant(node, numbers, numbers.size() == 1));
      widen_to(numbers.size());
    }
  }
  Twin y = x->like(*twins.add(node, Replacement::like(node, inputs)).output());
  y.channels = channels;
  for (const NodeArg* input : node.inputs()) {
    if (const Twin* const twin = twins.find(input)) y.pixels = std::max(y.pixels, twin->pixels);
  }
  if (is_op(node, OpName::Mul) && !numbers.empty()) note_affine(y, *x, numbers, {0});
  if (is_op(node, OpName::Add) && !numbers.empty()) note_affine(y, *x, {1}, numbers);
  if (is_op(node, OpName::Relu) && !x->affine.scale.empty()) {
    y.segments = x->segments;
    y.affine = {x->affine.scale, x->affine.shift, true};
  }
  twins.replace(node, std::move(y));
  return true;
}

}  // namespace tyke::detail
