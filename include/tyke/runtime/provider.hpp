#pragma once

#include <string_view>
#include <vector>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/indexed_sub_graph.hpp"
#include "tyke/registry/kernel_registry.hpp"

namespace tyke {

/// Takes over parts of a model. Besides what it claims, it gets each node for which the session's registry
/// has a kernel defined with its name. A session keeps its providers alive.
class Provider {
 public:
  virtual ~Provider() = default;

  virtual std::string_view name() const = 0;

  /// The parts of a graph that it wants; asked of the main graph and of each subgraph. A part with a node
  /// that an earlier provider or part has taken is passed over. A part that cannot be fused fails the
  /// session.
  virtual std::vector<IndexedSubGraph> claim(const Graph& /*graph*/) { return {}; }

  /// The kernel for a node that it claimed. For a fused node, `node.body` holds the nodes that it replaced.
  virtual Result<KernelFunction> compile(const Node& /*node*/) {
    return fail(Code::bad_argument, "provider '{}' claims nodes but does not compile them", name());
  }
};

}  // namespace tyke
