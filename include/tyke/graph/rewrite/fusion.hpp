#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>

#include "tyke/graph/rewrite/match.hpp"

namespace tyke::detail {

/// A struct that states an expression to find, and what takes its place. `replace` gives nothing where a
/// condition cannot be proved, and the search then goes on to other matches.
template <class Rule>
concept FusionRule = requires(const Rule& rule, const Match& match) {
  { rule.pattern() } -> std::convertible_to<Pattern>;
  { rule.replace(match) } -> std::same_as<std::optional<Replacement>>;
};

/// Replaces the longest match around `start` for which there is a replacement, and a kernel if that is one of
/// tyke's operators. The last matched node becomes the replacement, under the name of `start`.
inline bool replace_match(Rewriter& r, const Pattern& pattern, Node& start,
                          FunctionRef<std::optional<Replacement>(const Match&)> replace) {
  return Match::find(r, pattern, start, [&](const Match& match) {
    std::optional<Replacement> replacement = replace(match);
    if (!replacement) return false;
    if (!newest_schema(replacement->op).standard() &&
        !r.has_kernel(replacement->op, element_type_of_value(replacement->inputs[0])))
      return false;
    stand_for(match.last(), &start != &match.last() ? start : *match.nodes().back(), match.last());
    if (!start.name.empty()) match.last().name = start.name;
    r.become(match.last(), std::move(*replacement));
    return true;
  });
}

/// A rewrite, and the pass that switches it.
struct FusionEntry {
  Pass pass;
  std::function<bool(Rewriter&, Node& start)> apply;  ///< Says whether it changed the graph.
};

template <FusionRule Rule>
FusionEntry fusion(Pass pass) {
  const Rule rule{};
  return {pass, [rule, pattern = Pattern(rule.pattern())](Rewriter& r, Node& start) {
            return replace_match(r, pattern, start, [&](const Match& match) { return rule.replace(match); });
          }};
}

/// Tries a fusion at each node of the graph in turn, if its pass is on. It gives the number of rewrites.
inline std::size_t apply_everywhere(Rewriter& r, const FusionEntry& rewrite) {
  if (!r.context.passes.contains(rewrite.pass)) return 0;
  std::size_t count = 0;
  for (const NodeIndex index : r.node_order()) {
    if (Node* const node = r.graph.node(index); node != nullptr && rewrite.apply(r, *node)) ++count;
  }
  return count;
}

}  // namespace tyke::detail
