#pragma once

#include <algorithm>
#include <unordered_map>

#include "tyke/graph/fuse.hpp"
#include "tyke/runtime/kernel_lookup.hpp"
#include "tyke/runtime/provider.hpp"

namespace tyke::detail {

/// Who runs each node: the provider that has it, or else the CPU's kernel.
class Partition {
 public:
  /// A kernel from the registry, or if there is none the provider that compiles one.
  struct Owner {
    const Registration* kernel = nullptr;
    Provider* provider = nullptr;
  };

  explicit Partition(const KernelRegistry& kernels) : kernels_(kernels) {}

  /// Gives a provider what it wants of the nodes that no earlier one has. The graphs must be resolved.
  Status offer(Model& model, Graph& graph, Provider& provider) {
    for (const IndexedSubGraph& part : provider.claim(graph)) {
      const auto taken = [&](NodeIndex index) {
        return index < graph.index_limit() &&
               (graph.node(index) == nullptr || is_claimed(*graph.node(index)));
      };
      if (std::ranges::any_of(part.nodes, taken)) continue;
      TYKE_ASSIGN(const Node* const node, fuse(model, graph, part));
      owners_[node] = {find_kernel(kernels_, *node, provider.name()), &provider};
    }
    for (const Node* node : graph.nodes()) {
      const Registration* const kernel = find_kernel(kernels_, *node, provider.name());
      if (kernel != nullptr) owners_.try_emplace(node, Owner{kernel, &provider});
      if (is_claimed(*node)) continue;
      for (Graph* subgraph : node->subgraphs()) TYKE_TRY(offer(model, *subgraph, provider));
    }
    return {};
  }

  bool is_claimed(const Node& node) const { return owners_.contains(&node); }

  Owner owner_of(const Node& node) const {
    const auto claimed = owners_.find(&node);
    return claimed != owners_.end() ? claimed->second : Owner{find_kernel(kernels_, node)};
  }

  /// Lists every node that nobody can run.
  Status check_complete(Graph& root) const {
    MissingKernels missing;
    for (const Graph* graph : graphs_in(root)) {
      for (const Node* node : graph->nodes()) {
        if (!is_claimed(*node) && find_kernel(kernels_, *node) == nullptr)
          explain_missing(kernels_, *node, missing);
      }
    }
    return missing.status(kernels_.settings());
  }

 private:
  const KernelRegistry& kernels_;
  std::unordered_map<const Node*, Owner> owners_;
};

}  // namespace tyke::detail
