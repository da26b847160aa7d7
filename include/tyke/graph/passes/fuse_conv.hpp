#pragma once

#include <optional>

#include "tyke/graph/passes/epilogue.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// activation(Conv + residual), where either may be missing.
struct FuseConv {
  Any residual;
  Pattern conv = anchor(result_of({OpName::Conv, OpName::tyke_FusedConv}).where(is_fusable_float));
  MaybeActivated activated{either({conv + residual, conv})};

  Pattern pattern() const { return activated.pattern(); }

  std::optional<Replacement> replace(const Match& match) const {
    const Node& node = *match.node(conv);
    if (node.input(3) != nullptr || node.attribute("activation") != nullptr) return std::nullopt;
    return activated.added_to(
        {OpName::tyke_FusedConv,
         {node.input(0), node.input(1), node.input(2), match[residual], node.input(4), node.input(5)},
         node.attributes},
        match);
  }
};

}  // namespace tyke::detail
