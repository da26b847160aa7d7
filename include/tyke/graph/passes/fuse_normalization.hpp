#pragma once

// LayerNormalization and RMSNormalization as exporters spell them out. Both have the core
// d / sqrt(mean(d^2) + epsilon); in the first, d is x - mean(x).

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// How many last axes a ReduceMean averages and keeps; 0 for any other node.
[[gnu::cold]] inline std::size_t last_axes_averaged(const Rewriter& r, const Node* mean) {
  if (!r.matches(mean, "ReduceMean") || mean->integer("keepdims", 1) == 0) return 0;
  const Extents axes = list_argument(*mean, "axes", 1, r.facts);
  Extents shape = r.facts.shape(mean->input(0));
  if (!shape) {
    if (std::any_of(axes.begin(), axes.end(), [](const Extent& axis) { return axis.factor >= 0; })) return 0;
    shape = Extents::of_size(Extents::capacity);
  }
  const unsigned bits = axis_bits(axes, shape);
  return bits != 0 && bits + (1U << (shape.size() - axes.size())) == 1U << shape.size() ? axes.size() : 0;
}

struct Normalization {
  Node* last = nullptr;
  NodeArg* x = nullptr;
  std::size_t axes = 0;
  float epsilon = 0;
};

/// Matches the core, at its Div or Mul.
[[gnu::cold]] inline std::optional<Normalization> match_root_mean_square(const Rewriter& r, Node& node) {
  const auto power_of = [&](const NodeArg* value, double exponent) {
    const Node* const power = r.producer(value, "Pow");
    return power != nullptr && r.scalar(power->input(1), power->input(0)) == exponent ? power->input(0)
                                                                                      : nullptr;
  };
  const auto radicand_of = [&](const NodeArg* value) {
    const Node* const root = r.producer(value, "Sqrt");
    return root != nullptr ? root->input(0) : power_of(value, 0.5);
  };
  const auto inverse_radicand_of = [&](const NodeArg* value) {
    const Node* const inverse = r.producer(value, "Reciprocal Div");
    if (inverse == nullptr) return power_of(value, -0.5);
    if (inverse->op_type == "Reciprocal") return radicand_of(inverse->input(0));
    return r.scalar(inverse->input(0), inverse->input(1)) == 1 ? radicand_of(inverse->input(1)) : nullptr;
  };
  if (!r.matches(&node, "Div Mul")) return std::nullopt;
  const bool divides = node.op_type == "Div";
  const std::size_t side = !divides && inverse_radicand_of(node.input(0)) != nullptr ? 0 : 1;
  const Node* const sum =
      r.producer(divides ? radicand_of(node.input(1)) : inverse_radicand_of(node.input(side)), "Add");
  if (sum == nullptr) return std::nullopt;

  NodeArg* const x = node.input(1 - side);
  const NodeArg* const mean = sum->input(sum->input(0)->constant() != nullptr ? 1 : 0);
  const std::size_t axes = last_axes_averaged(r, mean->producer());
  const auto number = r.scalar(other_input(*sum, mean), x);
  const auto epsilon = number ? as_attribute(*number, element_type_of_value(x)) : std::nullopt;
  if (axes == 0 || !epsilon) return std::nullopt;
  const NodeArg* const squares = mean->producer()->input(0);
  const Node* const product = r.producer(squares, "Mul");
  if (product != nullptr ? product->input(0) != x || product->input(1) != x : power_of(squares, 2) != x)
    return std::nullopt;
  return Normalization{&node, x, axes, *epsilon};
}

/// Takes in a following Mul or Add whose other input varies only along the normalised axes, and gives that
/// input.
[[gnu::cold]] inline NodeArg* absorb_parameter(const Rewriter& r, Normalization& found, std::string_view op) {
  Node* const next = r.sole_consumer(found.last->output(), op);
  NodeArg* const parameter = next != nullptr ? other_input(*next, found.last->output()) : nullptr;
  const Extents shape = r.facts.shape(parameter);
  const Extents x = r.facts.shape(found.x);
  if (!shape.all_numbers() || shape.size() > found.axes) return nullptr;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (x && x.from_end(i).is_number() && !shape.from_end(i).is(1) &&
        !shape.from_end(i).equals(x.from_end(i)))
      return nullptr;
  }
  found.last = next;
  return parameter;
}

[[gnu::cold]] inline bool fuse_normalization(Rewriter& r, Normalization found, std::string_view op) {
  if (!r.can_fuse(op, found.x)) return false;
  NodeArg* scale = absorb_parameter(r, found, "Mul");
  NodeArg* const bias = op == "LayerNormalization" ? absorb_parameter(r, found, "Add") : nullptr;
  if (scale == nullptr) {
    const Result<Tensor> one = number_tensor(element_type_of_value(found.x), 1, {1});
    if (!one.ok()) return false;
    scale = r.add_constant(*found.last->output(), *one);
  }
  r.become(*found.last, "tyke", op, {found.x, scale, bias});
  found.last->set_attribute({"axis", -static_cast<std::int64_t>(found.axes)});
  found.last->set_attribute({"epsilon", found.epsilon});
  return true;
}

[[gnu::cold]] inline bool fuse_layer_norm(Rewriter& r, Node& node) {
  std::optional<Normalization> found = match_root_mean_square(r, node);
  const Node* const centred = found ? r.producer(found->x, "Sub") : nullptr;
  const Node* const mean = centred != nullptr ? centred->input(1)->producer() : nullptr;
  if (mean == nullptr || last_axes_averaged(r, mean) != found->axes || mean->input(0) != centred->input(0))
    return false;
  found->x = centred->input(0);
  return fuse_normalization(r, *found, "LayerNormalization");
}

[[gnu::cold]] inline bool fuse_rms_norm(Rewriter& r, Node& node) {
  const std::optional<Normalization> found = match_root_mean_square(r, node);
  return found && fuse_normalization(r, *found, "RMSNormalization");
}

}  // namespace tyke::detail
