#pragma once

// Each rule lowers the node if it can, and says whether it did. Only a convolution starts a channels-last
// region; the other operators continue one.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/lowering/channels_last/twins.hpp"

namespace tyke::detail {

[[gnu::cold]] inline bool lower_conv(Twins& twins, Node& node) {
  if (!node.is("Conv") && !node.is("FusedConv", "tyke")) return false;
  const Tensor* const w = node.input(1)->constant();
  if (w == nullptr || w->shape().rank() < 3 || w->size() == 0 ||
      Twins::twin_type(w->type()) != ElementType::float32)
    return false;
  const Shape& shape = w->shape();
  const std::int64_t group = node.integer("group", 1);
  const std::vector<float> bias = constant_floats(node.input(2));
  if (group < 1 || shape[0] % group != 0 || !has_modest_window(node, shape.axes(2))) return false;
  if (node.input(2) != nullptr && (bias.empty() || node.input(2)->constant()->shape().rank() != 1))
    return false;

  // Vectors run over output channels, so a few do not repay transposing.
  constexpr std::int64_t enough_channels = 8;
  const bool depthwise = shape[1] == 1 && shape[0] == group;
  const Twin* const known = twins.find(node.input(0));
  if (known != nullptr ? known->rank != shape.rank()
                       : (depthwise ? group : shape[0] / group) < enough_channels)
    return false;
  NodeArg* const residual = node.input(3);
  if (residual != nullptr && residual != node.input(0) && !twins.is_obtainable(residual, shape.rank()))
    return false;
  if (!twins.built("ChannelsLastConv", w->type(), "tyke") || !twins.convertible(w->type())) return false;

  const Twin& x =
      twins.obtain(*node.input(0), shape.rank(), static_cast<std::size_t>(group) * shape.extent(1));
  const auto optional = [&](const std::vector<float>& values) {
    return values.empty() ? nullptr : twins.constant(node, values);
  };
  std::vector<NodeArg*> inputs{node.input(1), optional(bias),
                               residual != nullptr ? twins.obtain(*residual, shape.rank(), 0).value : nullptr,
                               optional(x.affine.scale), optional(x.affine.shift)};
  for (NodeArg* source : x.sources()) inputs.push_back(source);
  Node& conv = twins.add(node, "ChannelsLastConv", inputs, "tyke");
  conv.copy_attributes(node);
  Twin y = windowed_twin(conv, x, shape[0] == 1 && residual != nullptr ? 0 : shape.extent(0));
  conv.set_attribute({"pixels", y.pixels});
  conv.set_attribute({"input_relu", x.affine.rectified});
  twins.replace(node, std::move(y));
  return true;
}

/// Whether the node is a ReduceMean over just the spatial axes, which it keeps.
[[gnu::cold]] inline bool averages_planes(const Node& node, std::size_t rank) {
  if (!node.is("ReduceMean") || node.integer("keepdims", 1) == 0) return false;
  const Tensor* const given = node.input(1) != nullptr ? node.input(1)->constant() : nullptr;
  const Result<AxisSet> axes =
      normalize_axes(given != nullptr ? given->elements<std::int64_t>() : node.integers("axes"), rank);
  return axes.ok() && axes->bits == (1U << rank) - 4;
}

[[gnu::cold]] inline bool lower_pool(Twins& twins, Node& node) {
  const Twin* const x = twins.find_computed(node.input(0));
  if (x == nullptr || Twins::twin_type(Twins::type_of(node.input(0))) != ElementType::float32) return false;
  const bool maximum = node.is("MaxPool") || node.is("GlobalMaxPool");
  const bool windowed = node.is("MaxPool") || node.is("AveragePool");
  if (!maximum && !windowed && !node.is("GlobalAveragePool") && !averages_planes(node, x->rank)) return false;
  const auto kernel = node.integers("kernel_shape");
  if (windowed && (kernel.empty() || !has_modest_window(node, kernel) || Shape(kernel).count() > 1024))
    return false;
  if (!twins.built("ChannelsLastPool", ElementType::float32, "tyke")) return false;

  const auto add_pool = [&](NodeArg* input) -> Node& {
    Node& pool = twins.add(node, "ChannelsLastPool", {input}, "tyke");
    if (windowed) pool.copy_attributes(node);
    pool.remove_attribute("storage_order");
    pool.set_attribute({"average", !maximum});
    return pool;
  };
  Twin y = windowed_twin(add_pool(x->value), *x, x->channels);
  if (!windowed) y.pixels = 1;
  if (x->segments.size() > 1 && x->affine.scale.empty()) {
    // Pooling the parts joins less, and often nothing.
    for (NodeArg* segment : x->segments) y.segments.push_back(add_pool(segment).output());
    Node& concat = twins.add(node, "Concat", y.segments);
    concat.set_attribute({"axis", -1});
    y.value = concat.output();
  }
  twins.replace(node, std::move(y));
  return true;
}

[[gnu::cold]] inline bool lower_concat(Twins& twins, Node& node) {
  constexpr std::size_t most_segments = 64;
  if (!node.is("Concat")) return false;
  const auto computed = std::ranges::find_if(
      node.inputs(), [&](NodeArg* input) { return twins.find_computed(input) != nullptr; });
  if (computed == node.inputs().end()) return false;
  const Twin& first = *twins.find(*computed);
  const std::int64_t axis = node.integer("axis", 1);
  if (axis != 1 && axis != 1 - static_cast<std::int64_t>(first.rank)) return false;
  for (const NodeArg* input : node.inputs()) {
    if (!twins.is_obtainable(input, first.rank)) return false;
  }

  if (!twins.built("Concat", Twins::twin_type(Twins::type_of(node.output())))) return false;

  Twin y{.rank = first.rank, .pixels = first.pixels};
  std::vector<NodeArg*> parts;
  bool counted = true;
  for (NodeArg* input : node.inputs()) {
    const Twin& part = twins.obtain(*input, first.rank, 0);
    parts.push_back(part.value);
    for (NodeArg* source : part.affine.scale.empty() ? part.sources() : std::vector{part.value})
      y.segments.push_back(source);
    counted = counted && part.channels != 0 && y.channels < max_elements;
    y.channels = counted ? y.channels + part.channels : 0;
  }
  // Only Concat itself leaves out a part that has no channels and other extents than the rest.
  const auto may_be_empty = [&](const NodeArg* input) {
    return twins.find_computed(input) == nullptr && !twins.has_channels(input);
  };
  if (y.segments.size() > most_segments || std::ranges::any_of(node.inputs(), may_be_empty))
    y.segments.clear();
  Node& concat = twins.add(node, "Concat", y.segments.empty() ? parts : y.segments);
  concat.set_attribute({"axis", -1});
  y.value = concat.output();
  twins.replace(node, std::move(y));
  return true;
}

/// The elements of a float constant that is a scalar or varies only over the channels of `x`; else none.
[[gnu::cold]] inline std::vector<float> channel_constant(const NodeArg* value, const Twin& x) {
  const Tensor* const tensor = value->constant();
  if (tensor == nullptr || tensor->shape().rank() > x.rank) return {};
  const Shape& shape = tensor->shape();
  const bool per_channel =
      shape.rank() + 1 >= x.rank && shape.extent(shape.rank() + 1 - x.rank) == tensor->size();
  return tensor->size() == 1 || per_channel ? constant_floats(value) : std::vector<float>();
}

/// Notes that `y` is `x * scale + shift`. Each list has one element, or one for each channel.
[[gnu::cold]] inline void note_affine(Twin& y, const Twin& x, const std::vector<float>& scale,
                                      const std::vector<float>& shift) {
  const auto fits = [&x](const std::vector<float>& list) {
    return list.size() == 1 || list.size() == x.channels;
  };
  if (x.channels == 0 || x.channels > 65536 || !fits(scale) || !fits(shift)) return;
  y.segments = x.affine.rectified ? std::vector{x.value} : x.sources();
  y.affine = x.affine.rectified ? ChannelAffine{} : x.affine;
  y.affine.scale.resize(x.channels, 1);
  y.affine.shift.resize(x.channels, 0);
  for (std::size_t i = 0; i < x.channels; ++i) {
    y.affine.scale[i] *= scale[i % scale.size()];
    y.affine.shift[i] = y.affine.shift[i] * scale[i % scale.size()] + shift[i % shift.size()];
    if (!std::isfinite(y.affine.scale[i]) || !std::isfinite(y.affine.shift[i])) {
      y = y.like(*y.value);
      return;
    }
  }
}

[[gnu::cold]] inline bool lower_batch_norm(Twins& twins, Node& node) {
  const Twin* const x = twins.find_computed(node.input(0));
  if (x == nullptr || !node.is("BatchNormalization") || node.integer("training_mode", 0) != 0 ||
      node.integer("is_test", node.since_version() >= 7 ? 1 : 0) == 0 || node.integer("spatial", 1) == 0) {
    return false;
  }
  std::vector<float> lists[4];
  for (std::size_t i = 0; i < 4; ++i) {
    lists[i] = constant_floats(node.input(i + 1));
    if (lists[i].empty() || lists[i].size() != x->channels) return false;
  }
  if (!twins.built("Mul", ElementType::float32) || !twins.built("Add", ElementType::float32)) return false;
  auto& [scale, shift, mean, variance] = lists;
  for (std::size_t i = 0; i < x->channels; ++i) {
    const double factor = scale[i] / std::sqrt(double{variance[i]} + node.floating("epsilon", 1e-5F));
    scale[i] = static_cast<float>(factor);
    shift[i] = static_cast<float>(shift[i] - mean[i] * factor);
  }
  NodeArg* const scaled = twins.add(node, "Mul", {x->value, twins.constant(node, scale)}).output();
  Twin y = x->like(*twins.add(node, "Add", {scaled, twins.constant(node, shift)}).output());
  note_affine(y, *x, scale, shift);
  twins.replace(node, std::move(y));
  return true;
}

/// Whether the operator works element by element, and broadcasts as NumPy does if at all.
[[gnu::cold]] inline bool is_elementwise(const Node& node) {
  constexpr std::string_view names =
      "Abs Add Clip DequantizeLinear Div Elu Erf Exp Gelu HardSigmoid HardSwish LeakyRelu Max Min Mish Mul "
      "Neg PRelu"
      " QuantizeLinear Relu Selu Sigmoid Softplus Sqrt Sub Sum Swish Tanh";
  const bool old_broadcast = node.inputs().size() > 1 && node.since_version() < 8 &&
                             (node.since_version() < 7 || node.attribute("axis") != nullptr);
  return (node.domain.empty() || node.domain == "tyke") && !old_broadcast &&
         node.integer("block_size", 0) == 0 && is_among(node.op_type, names);
}

[[gnu::cold]] inline bool lower_elementwise(Twins& twins, Node& node) {
  const Twin* x = nullptr;
  for (const NodeArg* input : node.inputs()) x = x != nullptr ? x : twins.find_computed(input);
  if (x == nullptr || !is_elementwise(node)) return false;
  const ElementType type = Twins::type_of(node.input(0));
  const ElementType result = Twins::type_of(node.output());
  const bool changes_type = node.op_type.ends_with("Linear");
  if (!twins.convertible(result) || !twins.built(node.op_type, Twins::twin_type(type), node.domain))
    return false;
  if (changes_type && (Twins::is_half(type) || Twins::is_half(result))) return false;

  std::vector<NodeArg*> inputs;
  std::vector<float> numbers;
  std::size_t channels = x->channels;
  const auto widen_to = [&channels](std::size_t other) { channels = channels == 1 ? other : channels; };
  for (NodeArg* input : node.inputs()) {
    if (input->constant() == nullptr && twins.is_obtainable(input, x->rank)) {
      if (!inputs.empty() && (changes_type || node.is("Clip"))) return false;
      const Twin& twin = twins.obtain(*input, x->rank, 0);
      inputs.push_back(twin.value);
      widen_to(twin.channels);
    } else if (!input->exists() || (changes_type && !inputs.empty() && input->constant() != nullptr &&
                                    input->constant()->size() == 1)) {
      inputs.push_back(input);
    } else {
      numbers = channel_constant(input, *x);
      if (numbers.empty() || changes_type) return false;
      inputs.push_back(twins.constant(node, numbers, numbers.size() == 1));
      widen_to(numbers.size());
    }
  }
  Twin y = x->like(*twins.add_like(node, inputs).output());
  y.channels = channels;
  for (const NodeArg* input : node.inputs()) {
    if (const Twin* const twin = twins.find(input)) y.pixels = std::max(y.pixels, twin->pixels);
  }
  if (node.is("Mul") && !numbers.empty()) note_affine(y, *x, numbers, {0});
  if (node.is("Add") && !numbers.empty()) note_affine(y, *x, {1}, numbers);
  if (node.is("Relu") && !x->affine.scale.empty()) {
    y.segments = x->segments;
    y.affine = {x->affine.scale, x->affine.shift, true};
  }
  twins.replace(node, std::move(y));
  return true;
}

}  // namespace tyke::detail
