#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "tyke/graph/passes/channel_affine.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// Folds a run of BatchNormalizations, and of arithmetic with a constant for each channel, into the Conv or
/// BatchNormalization before it. The run may be in a wider type, between two Casts.
struct FoldBatchNorm {
  Pattern source = anchor(
      result_of({OpName::Conv, OpName::BatchNormalization}, {Any(), AnyConstant()}).where(is_fusable_float));

  Pattern pattern() const {
    constexpr std::size_t longest_run = 16;
    return repeated(source, longest_run, [](const Pattern& x) {
      return either({result_of({OpName::BatchNormalization, OpName::Cast}, {x}),
                     result_of({OpName::Add, OpName::Sub, OpName::Mul, OpName::Div}, {x, AnyConstant()})});
    });
  }

  std::optional<Replacement> replace(const Match& match) const {
    const std::optional<ChannelAffine> affine = read_run(match);
    if (!affine || (decides_a_step(*match.result()) && match.can_stay())) return std::nullopt;
    const bool is_conv = is_op(match.start(), OpName::Conv);
    if (auto exact = is_conv ? into_conv(match, *affine) : into_normalization(match, *affine)) return exact;
    if (match.can_stay()) return std::nullopt;

    // A stored selection may have the kernels for nothing else.
    const Rewriter& r = match.rewriter();
    const Tensor& weights = *match.start().input(1)->constant();
    if (!owns_weights(match.start()) && !r.may_grow(weights.byte_size())) return std::nullopt;
    if (r.context.resolve.log) {
      r.context.resolve.log(
          Severity::warning,
          formatted("{} gets rounded weights, as this build lacks the kernels to do better: "
                    "make its selection again",
                    describe(match.start())));
    }
    return with_parameters(match, affine->scaled(weights, weights.type()).tensor, *affine);
  }

 private:
  /// The run as one scale and shift, which includes the source's own bias.
  static std::optional<ChannelAffine> read_run(const Match& match) {
    const Node& source = match.start();
    const Tensor& weights = *source.input(1)->constant();
    const bool is_conv = is_op(source, OpName::Conv);
    const std::size_t rank =
        is_conv ? weights.shape().rank() : match.rewriter().facts.shape(source.input(0)).size();
    if (rank < 2 || weights.shape().rank() == 0 || weights.size() == 0 ||
        !fusable_floats.contains(weights.type()) || (!is_conv && !infers(source)) ||
        element_type_of_value(match.result()) != element_type_of_value(source.output()))
      return std::nullopt;

    ChannelAffine affine(weights.shape().extent(0), rank);
    if (source.input(2) != nullptr && !affine.then_add(source.input(2))) return std::nullopt;
    for (const NodeArg* x = source.output(); x != match.result();) {
      const Node& step = *x->consumers().front().node;
      if (!Rewriter::has_uses(x, 1) || !take_step(affine, step, x, step.output() == match.result()))
        return std::nullopt;
      x = step.output();
    }
    return affine;
  }

  static bool take_step(ChannelAffine& affine, const Node& step, const NodeArg* x, bool is_last) {
    if (is_op(step, OpName::BatchNormalization)) return affine.then_normalize(step);
    if (!is_op(step, OpName::Cast))
      return affine.then_apply(op_of(*step.schema), *other_input(step, x)->constant());
    const ElementType to = element_type_of_value(step.output());
    return is_last || (to == ElementType::float32 && bits_of(element_type_of_value(x)) < bits_of(to));
  }

  /// Whether new weights would take the place of the old ones, and not stand beside them.
  static bool owns_weights(const Node& node) {
    return Rewriter::has_uses(node.input(1), 1) && node.input(1)->outer() == nullptr;
  }

  /// Scales the weights where that loses nothing. Else they stay, and the kernel scales its float sums.
  static std::optional<Replacement> into_conv(const Match& match, const ChannelAffine& affine) {
    Rewriter& r = match.rewriter();
    const Node& conv = match.start();
    const Tensor& weights = *conv.input(1)->constant();
    const ElementType type = weights.type();
    const auto into_weights = [&]() -> std::optional<Replacement> {
      if (narrow_floats.contains(type)) return std::nullopt;
      if (!affine.scales()) return with_parameters(match, weights, affine);
      const ChannelAffine::Scaled scaled = affine.scaled(weights, type);
      if (scaled.underflows || (!owns_weights(conv) && !r.may_grow(weights.byte_size()))) return std::nullopt;
      return with_parameters(match, scaled.tensor, affine);
    };
    if (!owns_weights(conv) && affine.scales()) {
      if (auto fused = into_epilogue(match, affine)) return fused;
      return into_weights();
    }
    if (auto folded = into_weights()) return folded;
    return into_epilogue(match, affine);
  }

  static std::optional<Replacement> into_epilogue(const Match& match, const ChannelAffine& affine) {
    Rewriter& r = match.rewriter();
    const Node& conv = match.start();
    const Tensor& weights = *conv.input(1)->constant();
    const auto is_tiny = [](double factor) { return factor != 0 && std::abs(factor) < 0x1p-126; };
    if (weights.type() == ElementType::float64 || std::ranges::any_of(affine.scale(), is_tiny))
      return std::nullopt;
    Shape by_channel{weights.shape()[0]};
    by_channel.resize(weights.shape().rank() - 1, 1);
    const Tensor scale = ChannelAffine::stored(affine.scale(), ElementType::float32, by_channel);
    const Tensor shift = ChannelAffine::stored(affine.shift(), ElementType::float32, by_channel);
    if (!scale.view() || !shift.view() || !r.can_fuse(OpName::tyke_FusedConv, match.result()))
      return std::nullopt;
    return Replacement{OpName::tyke_FusedConv,
                       {conv.input(0), conv.input(1), nullptr, nullptr,
                        r.add_constant(*match.result(), scale), r.add_constant(*match.result(), shift)},
                       conv.attributes};
  }

  /// The new scale and bias are at least as wide as float and as the data, which opset 15 first allows.
  static std::optional<Replacement> into_normalization(const Match& match, const ChannelAffine& affine) {
    const Node& node = match.start();
    const Tensor& scale = *node.input(1)->constant();
    const bool any_double =
        scale.type() == ElementType::float64 || element_type_of_value(node.output()) == ElementType::float64;
    const ElementType type = any_double ? ElementType::float64 : ElementType::float32;
    if (type != scale.type() &&
        (node.since_version() < 15 || !match.rewriter().has_kernel(OpName::BatchNormalization, type)))
      return std::nullopt;
    const ChannelAffine::Scaled scaled = affine.scaled(scale, type);
    return scaled.underflows ? std::nullopt : with_parameters(match, scaled.tensor, affine);
  }

  /// The source with these weights, which are empty after a failure, and the shifts as its bias.
  static std::optional<Replacement> with_parameters(const Match& match, const Tensor& weights,
                                                    const ChannelAffine& affine) {
    if (!weights.view()) return std::nullopt;
    const Tensor bias = ChannelAffine::stored(affine.shift(), weights.type(), {weights.shape()[0]});
    if (!bias.view()) return std::nullopt;
    Rewriter& r = match.rewriter();
    const Node& source = match.start();
    const bool unchanged = &weights == source.input(1)->constant();
    return Replacement::like(
        source, {source.input(0), unchanged ? source.input(1) : r.add_constant(*source.input(1), weights),
                 r.add_constant(*match.result(), bias), source.input(3), source.input(4)});
  }
};

}  // namespace tyke::detail
