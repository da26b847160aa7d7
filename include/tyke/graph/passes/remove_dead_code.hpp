#pragma once

#include <cstddef>
#include <vector>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Removes the nodes and initializers of a sorted graph that no output needs, and gives their number.
inline std::size_t remove_dead_code(Rewriter& r) {
  std::size_t removed = 0;
  const std::vector<Node*> nodes = r.graph.nodes();
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (!r.is_dead(*nodes[i])) continue;
    r.graph.remove_node(*nodes[i]);
    ++removed;
  }
  for (NodeArg* value : r.graph.initializers()) {
    if (Rewriter::is_needed(value) || value->is_graph_input()) continue;
    r.graph.remove_initializer(*value);
    ++removed;
  }
  return removed;
}

}  // namespace tyke::detail
