#pragma once

#include <cstddef>
#include <functional>

#include "tyke/core/log.hpp"
#include "tyke/graph/node.hpp"

namespace tyke {

struct ResolveOptions {
  /// Refuses what tyke runs although the standard does not have it, such as narrow floats beyond the spec.
  bool strict = false;

  /// How deep subgraphs may nest, and function calls.
  std::size_t max_depth = 32;

  /// How many nodes inlining functions may add. A large node counts as several.
  std::size_t max_inlined = 500'000;

  /// How much memory the sparse tensors may take once they are dense.
  std::size_t max_dense_bytes = std::size_t{1} << 31;

  /// Called for each node that the spec table does not describe, once its inputs have their types. If it
  /// knows the operator it checks the node and calls `infer_type` on its outputs; otherwise it does nothing.
  std::function<Status(Node&)> infer_custom{};

  /// Is told, as a warning, of all that `strict` would refuse.
  Log log{};
  /// Reads an opset that is newer than tyke knows as the newest known one, with a warning. An operator whose
  /// meaning has changed since then gives its old results.
  bool allow_newer_opset = false;
};

}  // namespace tyke
