#pragma once

// Runs one node on stand-ins for its inputs, to learn its results' shapes.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tyke/graph/node.hpp"
#include "tyke/registry/kernel_registry.hpp"
#include "tyke/runtime/options.hpp"
#include "tyke/runtime/watchdog.hpp"

namespace tyke::cli::compiler {

struct Evaluation {
  /// A result that is a part of an input, as Reshape's is.
  struct View {
    std::size_t input;
    std::size_t offset;  ///< In bytes.
  };

  Status outcome;
  std::vector<Tensor> outputs;  ///< Empty ones for those that are omitted.
  std::vector<std::optional<View>> views;
  std::uint64_t shaping_inputs =
      0;  ///< A bit for each input whose values decided a shape. It is set on failure too.
  std::size_t scratch_bytes = 0;
  bool is_random = false;
  bool needs_heap = false;
};

/// Whether lowering made the node. Such operators are in no stored format.
bool is_lowered(const Node& node);

struct Evaluator {
  const KernelRegistry& kernels;
  Limits limits;
  detail::Watchdog watchdog;

  Result<Tensor> zeros(ElementType type, const Shape& shape) const;
  Result<Evaluation> evaluate(const Node& node, std::span<const Tensor> inputs) const;
};

}  // namespace tyke::cli::compiler
