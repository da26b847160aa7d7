#pragma once

// LayerNormalization and RMSNormalization as exporters spell them out.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// How many of the last axes a ReduceMean averages and keeps; 0 if it averages others, or drops them.
inline std::size_t last_axes_averaged(const Rewriter& r, const Node& mean) {
  if (mean.integer("keepdims", 1) == 0) return 0;
  const Extents axes = list_argument(mean, "axes", 1, r.facts);
  Extents shape = r.facts.shape(mean.input(0));
  if (!shape) {  // negative axes need no rank
    if (std::any_of(axes.begin(), axes.end(), [](const Extent& axis) { return axis.factor >= 0; })) return 0;
    shape = Extents::of_size(Extents::capacity);
  }
  const auto is_averaged = [&](std::size_t position) {
    return std::any_of(axes.begin(), axes.end(),
                       [&](const Extent& axis) { return shape.position(axis) == position; });
  };
  for (std::size_t back = 1; back <= axes.size(); ++back) {
    if (back > shape.size() || !is_averaged(shape.size() - back)) return 0;
  }
  return axes.size();
}

/// What the two have in common: d / sqrt(mean(d * d) + epsilon), then perhaps times a scale.
struct NormalizationCore {
  explicit NormalizationCore(const Pattern& d)
      : mean_square(anchor(result_of(OpName::ReduceMean, {square(d)}).where(is_fusable_float))),
        normal(shared(d / square_root(mean_square + epsilon))) {}

  AnyNumber epsilon;
  Any scale;
  Pattern mean_square;
  Pattern normal;
  Pattern scaled = either({normal.where(is_read_once) * scale, normal.where(is_read_once)});

  /// `bias` may be null.
  std::optional<Replacement> replace(const Match& match, OpName op, NodeArg* x, NodeArg* bias) const {
    Rewriter& r = match.rewriter();
    const ElementType type = element_type_of_value(x);
    const std::size_t axes = last_axes_averaged(r, *match.node(mean_square));
    const std::optional<float> rounded_epsilon = as_attribute(*match.number(epsilon), type);
    if (axes == 0 || !rounded_epsilon || !is_parameter(r, match[scale], x, axes) ||
        !is_parameter(r, bias, x, axes))
      return std::nullopt;
    const Result<Tensor> one = number_tensor(type, 1, {1});
    if (!one.ok() || !r.has_kernel(op, type)) return std::nullopt;
    return Replacement{
        op,
        {x, match[scale] != nullptr ? match[scale] : r.add_constant(*match.result(), *one), bias},
        {{"axis", -static_cast<std::int64_t>(axes)}, {"epsilon", *rounded_epsilon}}};
  }

 private:
  /// Whether a scale or bias is omitted, or varies only along the normalised axes. If it widens an open axis
  /// of x in some run, the kernel broadcasts x.
  static bool is_parameter(const Rewriter& r, const NodeArg* parameter, const NodeArg* x, std::size_t axes) {
    if (parameter == nullptr) return true;
    const Extents mine = r.facts.shape(parameter);
    const Extents data = r.facts.shape(x);
    if (!mine.all_numbers() || mine.size() > axes) return false;
    for (std::size_t i = 0; data && i < mine.size(); ++i) {
      if (data.from_end(i).is_number() && !mine.from_end(i).is(1) &&
          !mine.from_end(i).equals(data.from_end(i)))
        return false;
    }
    return true;
  }
};

/// The core of x - mean(x), then perhaps plus a bias.
struct FuseLayerNorm {
  Any x, bias;
  Pattern mean = result_of(OpName::ReduceMean, {x});
  NormalizationCore core{x - mean};

  Pattern pattern() const { return either({core.scaled + bias, core.scaled, core.normal}); }

  std::optional<Replacement> replace(const Match& match) const {
    const Rewriter& r = match.rewriter();
    if (last_axes_averaged(r, *match.node(mean)) != last_axes_averaged(r, *match.node(core.mean_square)))
      return std::nullopt;
    return core.replace(match, OpName::tyke_LayerNormalization, match[x], match[bias]);
  }
};

/// The core of x itself.
struct FuseRmsNorm {
  Any x;
  NormalizationCore core{x};

  Pattern pattern() const { return either({core.scaled, core.normal}); }

  std::optional<Replacement> replace(const Match& match) const {
    return core.replace(match, OpName::tyke_RMSNormalization, match[x], nullptr);
  }
};

}  // namespace tyke::detail
