#pragma once

// Convolution, pooling and resizing. Their tensors are [batch, channels, spatial axes...].

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

/// An item of an attribute that places a window. It is unknown if it is missing from a list that is given.
[[gnu::noinline]] inline Extent window_setting(const Node& node, std::string_view name, std::size_t index,
                                               std::int64_t fallback) {
  const std::span<const std::int64_t> list = node.integers(name);
  return {list.empty() ? fallback : index < list.size() ? list[index] : Extent::unknown};
}

/// The number of places that a window of `taps` takes along spatial axis `i` of `axes`.
inline Extent window_count(const ShapeQuery& query, const Extent& taps, std::size_t i, std::size_t axes) {
  Symbols& symbols = query.symbols();
  const Node& node = query.node;
  const std::string_view auto_pad = node.string("auto_pad");
  const Extent stride = window_setting(node, "strides", i, 1);
  Extent margin{-1};  // the count is (extent + stride + margin) / stride
  if (!auto_pad.starts_with("SAME")) {
    if (node.integer("ceil_mode", 0) != 0) return {};
    const Extent gaps = symbols.sum(taps, {-1}).times(window_setting(node, "dilations", i, 1));
    const Extent padding = auto_pad == "VALID" ? Extent{0}
                                               : symbols.sum(window_setting(node, "pads", i, 0),
                                                             window_setting(node, "pads", axes + i, 0));
    margin = symbols.sum(margin, symbols.difference(padding, gaps));
  }
  const Extent travel = symbols.sum(query.shape(0).at(2 + i), symbols.sum(stride, margin), true);
  return symbols.quotient(travel, stride);
}

/// The result of sliding a window with these spatial extents.
[[gnu::noinline]] inline Extents windowed(const ShapeQuery& query, const Extent& channels,
                                          const Extents& window) {
  if (window.size() == 0) return query.rank_of(0);
  Extents result = Extents::of({query.shape(0).at(0), channels});
  for (std::size_t i = 0; i < window.size(); ++i)
    result.push_back(window_count(query, window[i], i, window.size()));
  return result;
}

[[gnu::noinline]] inline Extents convolved(const ShapeQuery& query, std::size_t weights_input) {
  const Extents weights = query.shape(weights_input);
  return windowed(query, weights.at(0), weights.part(2));
}

inline Extents conv_shape(const ShapeQuery& query) { return convolved(query, 1); }
inline Extents qlinear_conv_shape(const ShapeQuery& query) { return convolved(query, 3); }

/// The residual, input 3, may be larger than the convolution.
inline Extents fused_conv_shape(const ShapeQuery& query) {
  const Extents result = convolved(query, 1);
  return query.node.input(3) != nullptr ? query.broadcast(result, query.shape(3)) : result;
}

inline Extents conv_transpose_shape(const ShapeQuery& query) {
  Extents result = query.rank_of(1);
  if (result.size() < 2) return {};
  result[0] = query.shape(0).at(0);
  result[1] = query.shape(1)[1].times({query.node.integer("group", 1)});
  return result;
}

inline Extents pool_shape(const ShapeQuery& query) {
  return windowed(query, query.shape(0).at(1), numbers_as_extents(query.node.integers("kernel_shape")));
}

inline Extents global_pool_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  for (std::size_t axis = 2; axis < result.size(); ++axis) result[axis] = {1};
  return result;
}

/// Follows sizes, and constant scales that are whole numbers, where they are given for every axis.
inline Extents resize_shape(const ShapeQuery& query) {
  const Node& node = query.node;
  Extents result = query.rank_of(0);
  if (node.attribute("axes") != nullptr || node.string("keep_aspect_ratio_policy", "stretch") != "stretch")
    return result;
  const NodeArg* const given = node.input(node.opset < 11 ? 1 : 2);
  const Tensor* const scales = given != nullptr ? given->constant() : nullptr;
  if (scales == nullptr || scales->type() != ElementType::float32 || scales->size() != result.size()) {
    const bool by_sizes = (given == nullptr || query.shape(2).product().is(0)) && query.list(3).size() != 0;
    return by_sizes ? query.list(3) : result;
  }
  for (std::size_t axis = 0; axis < result.size(); ++axis) {
    const float scale = scales->elements<float>()[axis];
    if (scale >= 1 && scale <= 1024 && scale == std::floor(scale))
      result[axis] = query.shape(0)[axis].times({static_cast<std::int64_t>(scale)});
  }
  return result;
}

}  // namespace tyke::detail::shape_rules
