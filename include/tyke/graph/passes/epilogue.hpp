#pragma once

// Parts of the patterns for what follows a convolution or a matrix product. A fused kernel does that work
// while its result is still in registers.

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/rewrite/match.hpp"

namespace tyke::detail {

inline constexpr OpSet activation_operators{
    OpName::Relu,        OpName::Clip,      OpName::LeakyRelu, OpName::Sigmoid,   OpName::Tanh,
    OpName::HardSigmoid, OpName::HardSwish, OpName::Gelu,      OpName::tyke_Gelu, OpName::Swish};

/// x, perhaps followed by an activation that the fused kernels have.
class MaybeActivated {
 public:
  explicit MaybeActivated(const Pattern& x)
      : function_(result_of(activation_operators, {x})),
        gate_(result_of({OpName::Sigmoid, OpName::HardSigmoid}, {x})),
        ramp_(result_of(OpName::Clip, {x + 3})),
        pattern_(either({function_, x * gate_, x * ramp_ / 6, x * (ramp_ / 6), x})) {}

  const Pattern& pattern() const { return pattern_; }

  /// `fused` with the attributes that name the matched activation; nothing if they cannot.
  std::optional<Replacement> added_to(Replacement fused, const Match& match) const {
    std::optional<Named> named = Named{};
    if (const Node* const function = match.node(function_))
      named = name_function(match.rewriter(), *function);
    if (const Node* const gate = match.node(gate_)) named = name_gate(*gate);
    if (const Node* const ramp = match.node(ramp_)) {
      const std::optional<Named> clip = name_clip(match.rewriter(), *ramp);
      if (!clip || clip->parameters != std::vector<float>{0, 6}) return std::nullopt;
      named = Named{"HardSwish"};
    }
    if (!named) return std::nullopt;
    if (!named->name.empty()) fused.attributes.emplace_back("activation", named->name);
    if (!named->parameters.empty())
      fused.attributes.emplace_back("activation_params", std::move(named->parameters));
    return fused;
  }

  /// As the attributes `activation` and `activation_params`.
  struct Named {
    std::string_view name{};
    std::vector<float> parameters{};
  };

  /// Of a node that is one of the `activation_operators`.
  static std::optional<Named> name_function(const Rewriter& r, const Node& node) {
    const std::string_view name = node.schema->name();
    switch (op_of(*node.schema)) {
      case OpName::Clip:
        return name_clip(r, node);
      case OpName::LeakyRelu:
        return Named{name, {node.floating("alpha", 0.01F)}};
      case OpName::Swish:
        return Named{name, {node.floating("alpha", 1)}};
      case OpName::HardSigmoid:
        return Named{name, {node.floating("alpha", 0.2F), node.floating("beta", 0.5F)}};
      default:
        break;
    }
    const std::string_view approximation = node.string("approximate", "none");
    if (approximation == "tanh") return Named{"GeluTanh"};
    return approximation == "none" ? std::optional(Named{name}) : std::nullopt;
  }

 private:
  /// Both bounds must be constants that a float holds.
  static std::optional<Named> name_clip(const Rewriter& r, const Node& clip) {
    std::vector<float> bounds;
    for (std::size_t i = 0; i < 2; ++i) {
      const Attribute* const given = clip.attribute(i == 0 ? "min" : "max");
      const auto number =
          given != nullptr ? std::optional<double>(given->floating) : r.scalar(clip.input(i + 1), nullptr);
      if (!number || as_attribute(*number, ElementType::float32) != *number) return std::nullopt;
      bounds.push_back(static_cast<float>(*number));
    }
    return bounds[0] <= bounds[1] ? std::optional(Named{"Clip", bounds}) : std::nullopt;
  }

  /// x * Sigmoid(x) is Swish, and x * HardSigmoid(x) may be HardSwish.
  static std::optional<Named> name_gate(const Node& gate) {
    if (is_op(gate, OpName::Sigmoid)) return Named{"Swish"};
    const ElementType type = element_type_of_value(gate.output());
    const bool is_hard_swish =
        is_about(gate.floating("alpha", 0), 1.0 / 6, type) && gate.floating("beta", 0.5F) == 0.5F;
    return is_hard_swish ? std::optional(Named{"HardSwish"}) : std::nullopt;
  }

  Pattern function_;
  Pattern gate_;
  Pattern ramp_;
  Pattern pattern_;
};

/// x, perhaps plus one term, and then perhaps plus another.
inline Pattern maybe_plus(const Pattern& x, const Pattern& first, const Pattern& second) {
  return either({x + first + second, x + first, x});
}

}  // namespace tyke::detail
