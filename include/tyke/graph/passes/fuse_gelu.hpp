#pragma once

#include <numbers>
#include <optional>
#include <string_view>

#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/fusion.hpp"
#include "tyke/graph/rewrite/polynomial.hpp"

namespace tyke::detail {

/// x / 2 * (1 + erf(x / sqrt 2)), and its approximation by the tanh of a cubic.
struct FuseGelu {
  Any x, argument;
  Pattern curve = anchor(result_of({OpName::Erf, OpName::Tanh}, {argument}).where(is_fusable_float));

  Pattern pattern() const {
    const Pattern gate = curve + 1;
    return either({shared(x * 0.5) * gate, x * gate * 0.5, x * (gate * 0.5)});
  }

  std::optional<Replacement> replace(const Match& match) const {
    constexpr double root_2_over_pi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    const bool by_tanh = is_op(*match.node(curve), OpName::Tanh);
    const Cubic wanted = by_tanh ? Cubic{0, root_2_over_pi, 0, root_2_over_pi * 0.044715}
                                 : Cubic{0, 1 / std::numbers::sqrt2, 0, 0};
    const std::optional<Cubic> found = as_cubic(match.rewriter(), match[argument], match[x]);
    if (!found || !is_about(*found, wanted, element_type_of_value(match[x]))) return std::nullopt;
    Replacement gelu{OpName::tyke_Gelu, {match[x]}};
    if (by_tanh) gelu.attributes.emplace_back("approximate", std::string_view("tanh"));
    return gelu;
  }
};

}  // namespace tyke::detail
