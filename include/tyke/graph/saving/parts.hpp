#pragma once

// The parts from which tools/generators/extra_schemas/fused.py composes each fused operator's function.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/saving/function_writer.hpp"

namespace tyke::detail::saving {

/// `term` may be null.
inline NodeArg* plus(FunctionWriter& w, NodeArg* x, NodeArg* term) {
  return term != nullptr ? w.op("Add", {x, term}) : x;
}

/// x times the float attribute of this name.
inline NodeArg* scaled(FunctionWriter& w, NodeArg* x, std::string_view factor) {
  return w.times(x, w.node.floating(factor, 1));
}

/// x * scale + shift, in float. Both may be null.
inline NodeArg* rescaled(FunctionWriter& w, NodeArg* x, NodeArg* scale, NodeArg* shift) {
  if (scale == nullptr) return x;
  if (w.type == ElementType::float32) return plus(w, w.op("Mul", {x, scale}), shift);
  return w.cast(plus(w, w.op("Mul", {w.cast(x, ElementType::float32), scale}), shift), w.type);
}

/// The node's input `index`, with its last two axes swapped if the attribute `flag` is set.
inline NodeArg* flipped(FunctionWriter& w, NodeArg* x, std::size_t index, std::string_view flag) {
  if (w.node.integer(flag, 0) == 0) return x;
  std::vector<std::int64_t> order(w.shape_of(index, 2).size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order.back(), order[order.size() - 2]);
  return w.transposed(x, order);
}

inline NodeArg* convolution(FunctionWriter& w, NodeArg* x, NodeArg* weights, NodeArg* bias) {
  NodeArg* const result = w.op("Conv", {x, weights, bias}, w.node.attributes);
  result->producer()->remove_attribute("activation");
  result->producer()->remove_attribute("activation_params");
  return result;
}

inline NodeArg* spelt_gelu(FunctionWriter& w, NodeArg* x, bool by_tanh) {
  if (w.opset >= 20) return w.op("Gelu", {x}, {{"approximate", std::string_view(by_tanh ? "tanh" : "none")}});
  NodeArg* curve = nullptr;
  if (by_tanh) {
    NodeArg* const cubic = plus(w, x, w.times(w.op("Mul", {w.op("Mul", {x, x}), x}), 0.044715));
    curve = w.op("Tanh", {w.times(cubic, std::numbers::sqrt2 * std::numbers::inv_sqrtpi)});
  } else {
    curve = w.op("Erf", {w.op("Div", {x, w.number(std::numbers::sqrt2)})});
  }
  return w.times(w.op("Mul", {x, plus(w, curve, w.number(1))}), 0.5);
}

/// The form that the attribute `approximate` names.
inline NodeArg* gelu(FunctionWriter& w, NodeArg* x) {
  return spelt_gelu(w, x, w.node.string("approximate") == "tanh");
}

/// What the attributes `activation` and `activation_params` name.
inline NodeArg* activated(FunctionWriter& w, NodeArg* x) {
  const std::string_view name = w.node.string("activation");
  const Attribute* const given = w.node.attribute("activation_params");
  const auto parameter = [&](std::size_t i, float fallback) {
    return given != nullptr && i < given->floats.size() ? given->floats[i] : fallback;
  };
  if (name.empty()) return x;
  if (name.starts_with("Gelu")) return spelt_gelu(w, x, name == "GeluTanh");
  if (name == "Swish") return w.op("Mul", {x, w.op("Sigmoid", {w.times(x, parameter(0, 1))})});
  if (name == "HardSwish" && w.opset < 14)
    return w.op("Mul", {x, w.op("HardSigmoid", {x}, {{"alpha", 1.0F / 6}})});
  if (name == "HardSigmoid")
    return w.op(name, {x}, {{"alpha", parameter(0, 0.2F)}, {"beta", parameter(1, 0.5F)}});
  if (name == "LeakyRelu") return w.op(name, {x}, {{"alpha", parameter(0, 0.01F)}});
  if (name != "Clip") return w.op(name, {x});
  const float low = parameter(0, -std::numeric_limits<float>::infinity());
  const float high = parameter(1, std::numeric_limits<float>::infinity());
  return w.opset < 11 ? w.op(name, {x}, {{"min", low}, {"max", high}})
                      : w.op(name, {x, w.number(low), w.number(high)});
}

/// The mean over the axes from the attribute `axis` on.
inline NodeArg* mean(FunctionWriter& w, NodeArg* x) {
  const std::int64_t first = w.node.integer("axis", -1);
  const std::int64_t end = first < 0 ? 0 : std::ssize(w.shape_of(0, 1));
  std::vector<std::int64_t> axes;
  for (std::int64_t axis = first; axis < end && axes.size() <= max_rank; ++axis) axes.push_back(axis);
  return w.opset < 18 ? w.op("ReduceMean", {x}, {{"axes", axes}}) : w.op("ReduceMean", {x, w.list(axes)});
}

/// x over the root of its mean square plus the attribute `epsilon`.
inline NodeArg* normalized(FunctionWriter& w, NodeArg* x) {
  NodeArg* const variance = mean(w, w.op("Mul", {x, x}));
  return w.op("Div", {x, w.op("Sqrt", {plus(w, variance, w.number(w.node.floating("epsilon", 1e-5F)))})});
}

}  // namespace tyke::detail::saving
