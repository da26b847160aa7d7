#pragma once

// Rules for operators that name axes. They continue a channels-last region by naming other ones.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "tyke/graph/lowering/channels_last/float_rules.hpp"
#include "tyke/graph/rewrite/match.hpp"

namespace tyke::detail {

using AxisList = std::vector<std::int64_t>;

/// Where these axes are in a twin. Nothing if one is out of range.
inline std::optional<AxisList> twin_axes(std::span<const std::int64_t> axes, std::size_t rank) {
  AxisList moved;
  for (const std::int64_t given : axes) {
    const Result<std::size_t> axis = normalize_axis(given, rank);
    if (!axis.ok()) return std::nullopt;
    moved.push_back(static_cast<std::int64_t>(*axis == 0 ? 0 : *axis == 1 ? rank - 1 : *axis - 1));
  }
  return moved;
}

/// The same for an optional input that lists them, and otherwise means the first `count`.
inline std::optional<AxisList> twin_axes(const NodeArg* given, std::size_t count, std::size_t rank) {
  if (given == nullptr) {
    AxisList first(count);
    std::iota(first.begin(), first.end(), 0);
    return twin_axes(first, rank);
  }
  const Tensor* const list = given->constant();
  if (list == nullptr || list->type() != ElementType::int64 || list->shape().rank() != 1) return std::nullopt;
  return twin_axes(list->elements<std::int64_t>(), rank);
}

/// The twin of the node's first input, if the node can run on it.
inline const Twin* movable_twin(const Twins& twins, const Node& node) {
  const Twin* const x = twins.find_computed(node.input(0));
  const ElementType type = Twins::type_of(node.input(0));
  return x != nullptr && twins.rewriter().has_kernel(op_of(*node.schema), Twins::twin_type(type)) ? x
                                                                                                  : nullptr;
}

/// `x` with another value, whose extents are those known of `original`.
inline Twin resized_twin(const Twins& twins, const Twin& x, NodeArg& value, const NodeArg* original,
                         std::size_t pixels) {
  const Extents shape = twins.rewriter().facts.shape(original);
  const Extent area = shape.product(2);
  return {&value, x.rank, shape.at(1).is_number() ? static_cast<std::size_t>(shape[1].factor) : 0,
          std::min<std::size_t>(area.is_number() ? static_cast<std::size_t>(area.factor) : pixels, 1 << 24)};
}

/// Resize, Pad and Slice.
inline bool lower_listed_axes(Twins& twins, Node& node) {
  if (!is_op(node, {OpName::Resize, OpName::Pad, OpName::Slice}) || node.since_version() < 11) return false;
  const Twin* const x = movable_twin(twins, node);
  if (x == nullptr) return false;
  Replacement moved{op_of(*node.schema), {node.inputs().begin(), node.inputs().end()}, node.attributes};
  moved.inputs[0] = x->value;
  std::size_t pixels = x->pixels;
  if (is_op(node, OpName::Resize)) {
    const auto axes = node.attribute("axes") != nullptr ? twin_axes(node.integers("axes"), x->rank)
                                                        : twin_axes(nullptr, x->rank, x->rank);
    if (!axes || axes->empty()) return false;
    moved.set({"axes", *axes});
    pixels *= 4;
  } else {
    const Extents starts = twins.rewriter().facts.shape(node.input(1));
    const bool pads = is_op(node, OpName::Pad);
    if (!pads && (!starts.at(0).is_number() || starts[0].factor > std::int64_t{max_rank} ||
                  Twins::type_of(node.input(1)) != ElementType::int64))
      return false;
    const auto axes =
        twin_axes(node.input(3), pads ? x->rank : static_cast<std::size_t>(starts[0].factor), x->rank);
    if (!axes || axes->empty()) return false;
    moved.inputs.resize(std::max<std::size_t>(moved.inputs.size(), 4));
    moved.inputs[3] = twins.integers(node, *axes);
    if (pads && node.input(2) != nullptr && Twins::is_half(Twins::type_of(node.input(2)))) {
      const std::vector<float> value = constant_floats(node.input(2));
      if (value.size() != 1) return false;
      moved.inputs[2] = twins.constant(node, value, true);
    }
  }
  twins.replace(node,
                resized_twin(twins, *x, *twins.add(node, std::move(moved)).output(), node.output(), pixels));
  return true;
}

inline bool lower_split(Twins& twins, Node& node) {
  const Twin* const x =
      is_op(node, OpName::Split) && node.since_version() > 1 ? movable_twin(twins, node) : nullptr;
  const auto axis = x != nullptr ? twin_axes(AxisList{node.integer("axis", 0)}, x->rank) : std::nullopt;
  if (!axis || !std::ranges::all_of(node.outputs(), &NodeArg::exists)) return false;
  Replacement moved = Replacement::like(node, {x->value, node.input(1)});
  moved.set({"axis", axis->front()});
  std::vector<std::size_t> channels;
  for (NodeArg* part : node.outputs()) channels.push_back(resized_twin(twins, *x, *part, part, 0).channels);
  twins.replace_all(node, twins.add(node, std::move(moved)), *x, channels);
  return true;
}

/// A Transpose that brings the channels first has its own input for a twin.
inline bool lower_transpose(Twins& twins, Node& node) {
  constexpr std::int64_t to_first[] = {0, 3, 1, 2};
  const ElementType type = Twins::type_of(node.input(0));
  if (!is_op(node, OpName::Transpose) || !std::ranges::equal(node.integers("perm"), to_first) ||
      Twins::is_half(type) || !twins.convertible(type) || node.input(0)->constant() != nullptr)
    return false;
  const Extents shape = twins.rewriter().facts.shape(node.input(0));
  if (!shape.has_size(4)) return false;
  twins.replace(node, resized_twin(twins, {.rank = 4}, *node.input(0), node.output(), twins.usual_pixels()));
  return true;
}

/// The twin of `x`, if `split` is `x` with its channels as two axes and `joined` has its shape again.
inline const Twin* regrouped_twin(const Twins& twins, const NodeArg* x, const NodeArg* split,
                                  const NodeArg* joined) {
  const ShapeFacts& facts = twins.rewriter().facts;
  const Extents whole = facts.shape(x);
  const Extents parts = facts.shape(split);
  const bool fits = whole.equals(facts.shape(joined)) && whole.at(1).is_number() && whole[1].is_positive() &&
                    parts.at(0).equals(whole[0]) && parts.at(1).is_number() && parts[1].is_positive() &&
                    whole[1].factor % parts[1].factor == 0;
  return fits ? twins.find_computed(x) : nullptr;
}

/// ShuffleNet's transposition of the groups of channels.
struct LowerShuffle {
  Any x;
  Pattern split = result_of(OpName::Reshape, {x});
  Pattern swapped = result_of(OpName::Transpose, {split});
  Pattern pattern = result_of(OpName::Reshape, {swapped});

  bool lower(Twins& twins, const Match& match) const {
    constexpr std::int64_t swaps_groups[] = {0, 2, 1, 3, 4};
    const Twin* const twin = regrouped_twin(twins, match[x], match[split], match.result());
    const Extents parts = match.shape(split);
    if (twin == nullptr || twin->rank != 4 ||
        !std::ranges::equal(match.node(swapped)->integers("perm"), swaps_groups) ||
        !parts.part(3).equals(match.shape(x).part(2)) ||
        !twins.rewriter().has_kernel(OpName::Reshape, Twins::twin_type(Twins::type_of(match[x]))))
      return false;
    Node& last = match.last();
    const std::int64_t channels = match.shape(x)[1].factor;
    const auto reshaped = [&](NodeArg* value, const AxisList& shape) {
      return twins.add(last, {OpName::Reshape, {value, twins.integers(last, shape)}}).output();
    };
    NodeArg* const groups = reshaped(twin->value, {0, 0, 0, parts[1].factor, channels / parts[1].factor});
    NodeArg* const mixed =
        twins.add(last, {OpName::Transpose, {groups}, {{"perm", AxisList{0, 1, 2, 4, 3}}}}).output();
    twins.replace(last, twin->like(*reshaped(mixed, {0, 0, 0, channels})));
    return true;
  }
};

/// Lets `replaced` be `norm` on `x`, whose scale and bias have a number for each channel or for each group.
inline bool add_group_norm(Twins& twins, Node& replaced, const Node& norm, const Twin& x,
                           std::size_t channels, std::int64_t groups, bool by_group) {
  std::vector<NodeArg*> inputs{x.value};
  if (groups < 1 || channels == 0 || channels > 65536 || channels % static_cast<std::size_t>(groups) != 0 ||
      Twins::twin_type(Twins::type_of(replaced.output())) != ElementType::float32 ||
      !twins.rewriter().has_kernel(OpName::tyke_ChannelsLastNorm, ElementType::float32))
    return false;
  for (const NodeArg* given : {norm.input(1), norm.input(2)}) {
    const std::vector<float> list = constant_floats(given);
    if (list.size() != (by_group ? static_cast<std::size_t>(groups) : channels) ||
        given->constant()->shape().rank() != 1)
      return false;
    std::vector<float> spread(channels);
    for (std::size_t i = 0; i < channels; ++i) spread[i] = list[i / (channels / list.size())];
    inputs.push_back(twins.constant(replaced, spread));
  }
  const Node& added =
      twins.add(norm, {OpName::tyke_ChannelsLastNorm,
                       inputs,
                       {{"epsilon", norm.floating("epsilon", 1e-5F)}, {"num_groups", groups}}});
  twins.replace(replaced, x.like(*added.output()));
  return true;
}

inline bool lower_group_norm(Twins& twins, Node& node) {
  const bool by_instance = is_op(node, OpName::InstanceNormalization);
  const Twin* const x = twins.find_computed(node.input(0));
  if (x == nullptr ||
      (!by_instance && (!is_op(node, OpName::GroupNormalization) || node.integer("stash_type", 1) != 1)))
    return false;
  const std::int64_t groups =
      by_instance ? static_cast<std::int64_t>(x->channels) : node.integer("num_groups", 0);
  return add_group_norm(twins, node, node, *x, x->channels, groups, node.since_version() < 21);
}

/// GroupNormalization as PyTorch spells it.
struct LowerSpelledGroupNorm {
  Any x;
  Pattern split = result_of(OpName::Reshape, {x});
  Pattern norm = result_of(OpName::InstanceNormalization, {split});
  Pattern pattern = result_of(OpName::Reshape, {norm});

  bool lower(Twins& twins, const Match& match) const {
    const Twin* const twin = regrouped_twin(twins, match[x], match[split], match.result());
    return twin != nullptr && match.shape(split).size() > 2 &&
           add_group_norm(twins, match.last(), *match.node(norm), *twin,
                          static_cast<std::size_t>(match.shape(x)[1].factor), match.shape(split)[1].factor,
                          true);
  }
};

/// Makes one Transpose, or none, of two in a row. The graph must be sorted.
inline void merge_transposes(Rewriter& r) {
  for (const NodeIndex index : r.node_order()) {
    Node* const second = r.graph.node(index);
    const Node* const first =
        r.matches(second, OpName::Transpose) ? r.producer(second->input(0), OpName::Transpose) : nullptr;
    if (first == nullptr || second->output() == nullptr) continue;
    const Extents inner = permutation_of(*first, r.facts);
    const Extents outer = permutation_of(*second, r.facts);
    if (!inner || !outer.has_size(inner.size())) continue;
    AxisList both;
    for (const Extent& axis : outer) both.push_back(inner[static_cast<std::size_t>(axis.factor)].factor);
    NodeArg& source = *first->input(0);
    // Without a Transpose, nothing would check the rank of a value that comes from elsewhere.
    const bool has_rank = r.facts.shape(&source).has_size(both.size()) ||
                          (source.producer() != nullptr && source.producer()->channels_last);
    if (std::ranges::is_sorted(both) && has_rank && !Rewriter::is_pinned(*second->output())) {
      r.bypass(*second, source);
    } else {
      r.become(*second, {OpName::Transpose, {&source}, {{"perm", both}}, lowering_opset});
    }
  }
}

}  // namespace tyke::detail
