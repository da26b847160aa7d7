#pragma once

#include "tyke/graph/inline_functions.hpp"
#include "tyke/graph/passes/lift_constants.hpp"
#include "tyke/graph/passes/pass.hpp"
#include "tyke/graph/resolve.hpp"

namespace tyke {

/// Runs the chosen passes over a model and its subgraphs, and leaves it resolved. It need not be resolved
/// before. Whatever the choice, Constant nodes become initializers.
[[gnu::cold]] inline Result<PassReport> optimize(Model& model, const PassContext& context = {}) {
  PassReport report;
  if (context.passes.contains(Pass::inline_functions)) {
    TYKE_ASSIGN(report[Pass::inline_functions], inline_functions(model, context.resolve, context.keep));
  }
  TYKE_TRY(resolve(model, context.resolve));
  for (Graph* graph : graphs_in(model.graph)) TYKE_TRY(detail::lift_constants(*graph));
  return report;
}

}  // namespace tyke
