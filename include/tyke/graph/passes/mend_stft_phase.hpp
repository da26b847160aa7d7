#pragma once

#include <numbers>
#include <optional>

#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// PyTorch gives a negative real number the angle pi, but exports `angle` in a form that gives it -pi.
/// Vocoders were trained on the former, and meet it in the first and middle bins of an STFT. This is the one
/// rewrite that changes what a model means: see "The phase of an STFT" in docs/behaviour.md.
struct MendStftPhase {
  Any any_real, any_imaginary;
  AnyNumber zero, up, down;
  Pattern real = any_real.where(is_cut_from_stft);
  Pattern imaginary = any_imaginary.where(is_cut_from_stft);
  Pattern angle = result_of(OpName::Atan, {imaginary / real});
  Pattern above = result_of(OpName::Greater, {imaginary, zero});
  Pattern turned_up = angle + up;
  Pattern turned_down = angle - down;
  Pattern is_left = result_of(OpName::Less, {real, 0});

  Pattern pattern() const {
    const Pattern turned = result_of(OpName::Where, {above, turned_up, turned_down});
    return shared(result_of(OpName::Where, {is_left, turned, angle}));
  }

  /// Turns down where the imaginary part is below 0, in place of up where it is above.
  std::optional<Replacement> replace(const Match& match) const {
    const ElementType type = element_type_of_value(match.result());
    const auto is_pi = [&](const AnyNumber& turn) {
      return is_about(*match.number(turn), std::numbers::pi, type);
    };
    if (match.number(zero) != 0 || !is_pi(up) || !is_pi(down)) return std::nullopt;
    Rewriter& r = match.rewriter();
    const Node& where = match.last();
    Node& below = r.add_node(Replacement::like(*match.node(is_left), {match[imaginary], match[zero]}), where);
    Node& turned =
        r.add_node(Replacement::like(where, {below.output(), match[turned_down], match[turned_up]}), where);
    return Replacement::like(where, {match[is_left], turned.output(), match[angle]});
  }

 private:
  /// Whether only nodes that move or pick elements lie between the value and an STFT.
  static bool is_cut_from_stft(const Rewriter&, const NodeArg& value) {
    constexpr int most_moves = 8;
    const Node* node = value.producer();
    for (int moves = 0; moves < most_moves && node != nullptr && !is_op(*node, OpName::STFT); ++moves) {
      const Traits traits = traits_of(*node);
      const bool moves_only =
          traits.view || is_op(*node, OpName::Cast) || (traits.exact && !traits.elementwise);
      node = moves_only ? node->input(0)->producer() : nullptr;
    }
    return node != nullptr && is_op(*node, OpName::STFT);
  }
};

}  // namespace tyke::detail
