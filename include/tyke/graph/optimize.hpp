#pragma once

#include <cstddef>
#include <vector>

#include "tyke/graph/inline_functions.hpp"
#include "tyke/graph/pass.hpp"
#include "tyke/graph/passes/fold_constants.hpp"
#include "tyke/graph/passes/fold_shapes.hpp"
#include "tyke/graph/passes/fusions.hpp"
#include "tyke/graph/passes/lift_constants.hpp"
#include "tyke/graph/passes/merge_duplicates.hpp"
#include "tyke/graph/passes/remove_dead_code.hpp"
#include "tyke/graph/passes/remove_no_ops.hpp"
#include "tyke/graph/passes/translate_contrib.hpp"
#include "tyke/graph/passes/unpack_gguf.hpp"
#include "tyke/graph/resolve.hpp"

namespace tyke {
namespace detail {

/// Runs the passes over a resolved model.
class Optimizer {
 public:
  Optimizer(Model& model, const PassContext& context, PassReport& report)
      : model_(model), context_(context), report_(report), facts_(model.graph) {}

  Status run() {
    TYKE_TRY(remove_dead());
    rewrite(model_.graph);
    return remove_dead();
  }

 private:
  using Rewrite = bool (*)(Rewriter&, Node&);

  Rewriter rewriter(Graph& graph) { return {model_, graph, context_, facts_, growth_left_}; }
  bool enabled(Pass pass) const { return context_.passes.contains(pass); }

  [[gnu::noinline]] bool attempt(Pass pass, Rewrite rewrite_node, Rewriter& r, NodeIndex index) {
    Node* const node = r.graph.node(index);
    const bool changed = node != nullptr && enabled(pass) && rewrite_node(r, *node);
    report_[pass] += changed ? 1 : 0;
    return changed;
  }

  void rewrite(Graph& graph) {
    Rewriter r = rewriter(graph);
    simplify(r);
    for (const FusionEntry& each : fusions_) report_[each.pass] += apply_everywhere(r, each);
    for (const Node* node : graph.nodes()) {
      if (context_.keep && !node->subgraphs().empty() && context_.keep(*node)) continue;
      for (Graph* subgraph : node->subgraphs()) rewrite(*subgraph);
    }
  }

  /// These passes feed each other, so they take turns on each node.
  void simplify(Rewriter& r) {
    DuplicateMerger duplicates;
    for (const NodeIndex index : r.node_order()) {
      attempt(Pass::fuse_matmul, unpack_gguf, r, index);
      if (r.graph.node(index) == nullptr || attempt(Pass::fold_constants, fold_constants, r, index)) continue;
      ShapeRules(facts_, *r.graph.node(index)).apply();
      attempt(Pass::remove_no_ops, remove_no_ops, r, index);
      attempt(Pass::fold_shapes, fold_shapes, r, index);
      Node* const node = r.graph.node(index);
      if (node != nullptr && enabled(Pass::merge_duplicates) && duplicates.merge(r, *node))
        ++report_[Pass::merge_duplicates];
    }
  }

  /// What a subgraph no longer reads becomes dead in the graph around it only once that is linked again.
  Status remove_dead() {
    for (bool again = enabled(Pass::remove_dead_code); again;) {
      again = false;
      const std::vector<Graph*> graphs = graphs_in(model_.graph);
      if (graphs.size() > 1) TYKE_TRY(Linker(context_.resolve, true).link_root(model_.graph));
      for (std::size_t i = graphs.size(); i-- > 0;) {
        Rewriter r = rewriter(*graphs[i]);
        const std::size_t removed = remove_dead_code(r);
        report_[Pass::remove_dead_code] += removed;
        again = again || (removed != 0 && i != 0);
      }
    }
    return {};
  }

  Model& model_;
  const PassContext& context_;
  PassReport& report_;
  ShapeFacts facts_;
  std::vector<FusionEntry> fusions_ = portable_fusions();
  std::size_t growth_left_ = growth_allowance;
};

/// Before IR version 4 each initializer had to be listed as an input, and those that passes make are not.
inline void unlist_initializers(Model& model) {
  if (model.ir_version >= 4) return;
  model.ir_version = 4;
  std::vector<NodeArg*> inputs;
  for (NodeArg* input : model.graph.inputs()) {
    if (input->initializer() == nullptr) inputs.push_back(input);
  }
  model.graph.set_inputs(inputs);
}

}  // namespace detail

/// Runs the chosen passes over a model and its subgraphs, and leaves it resolved. It need not be resolved
/// before. Whatever the choice, Constant nodes become initializers.
inline Result<PassReport> optimize(Model& model, const PassContext& context = {}) {
  PassReport report;
  if (context.passes.contains(Pass::inline_functions)) {
    TYKE_ASSIGN(report[Pass::inline_functions], inline_functions(model, context.resolve, context.keep));
  }
  TYKE_TRY(resolve(model, context.resolve));
  detail::unlist_initializers(model);
  for (Graph* graph : graphs_in(model.graph)) TYKE_TRY(detail::lift_constants(*graph));
  if (context.passes.without(Pass::inline_functions) == PassSet::none()) return report;

  TYKE_ASSIGN(report[Pass::translate_contrib], detail::translate_contrib(model, context));
  TYKE_TRY(detail::Optimizer(model, context, report).run());
  TYKE_TRY(detail::resolve_again(model, context));
  return report;
}

}  // namespace tyke
