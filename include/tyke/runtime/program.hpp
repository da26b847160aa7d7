#pragma once

// A model ready to run. Each value of each graph has a slot; a subgraph reads its captures in their own
// slots.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tyke/core/kernel.hpp"
#include "tyke/core/value.hpp"
#include "tyke/graph/attribute_views.hpp"
#include "tyke/registry/kernel_registry.hpp"

namespace tyke::detail {

using Slot = std::uint32_t;

/// Stands for every omitted argument, and never holds a value.
inline constexpr Slot omitted_slot = 0;

/// One node with its kernel.
struct Step {
  [[gnu::noinline]] Step() = default;
  [[gnu::noinline]] Step(Step&&) = default;
  [[gnu::noinline]] ~Step() = default;

  const Node* node = nullptr;
  std::size_t number = 0;  ///< Among all the steps of the program.
  int version = 0;
  std::uint32_t may_overwrite =
      0;  ///< A bit for each input that ends here and whose memory output 0 may take.
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  std::vector<Slot> captures;    ///< What its subgraphs read from outside.
  std::vector<Slot> last_reads;  ///< Emptied after the step.
  std::vector<bool> may_take;    ///< For each input, whether it ends here and the step reads it nowhere else.
  bool deterministic = false;
  bool flushes_denormals = false;
  bool appends_rows = false;  ///< It is a Concat that extends a cache.
  std::vector<ValueType> output_types;
  std::vector<std::size_t> subgraphs;  ///< Indices into `Program::routines`.

  PreparedKernel kernel;
  KernelFunction function;  ///< Used if there is no kernel.
  AttributeViews attributes;
  std::vector<std::shared_ptr<void>> kept;  ///< The kernel's instance, and what it prepared.
};

/// One graph.
struct Routine {
  std::vector<Step> steps;
  std::vector<Slot> inputs;  ///< All, also those that have an initializer.
  std::vector<ValueType> input_types;
  std::vector<Slot> outputs;
  std::vector<Slot> left_over;    ///< Still filled at the end: its inputs and the outputs that it makes.
  bool steady_condition = false;  ///< As `ValueHost::has_steady_condition`.
  std::size_t first_view = 0;     ///< Where its steps' arguments go among a run's views.
};

struct Program {
  std::vector<Routine> routines;  ///< The main graph first.
  std::vector<Value> initial;     ///< What each slot holds between runs: its initializer, or nothing.
  std::vector<bool> roomy;  ///< By slot, whether it may hold a cache with spare rows. Empty if none may.
  /// By the slot of an input, that of the output which may be computed over it. Empty if there is none.
  std::vector<Slot> successors;
  std::size_t view_count = 0;
  std::size_t step_count = 0;

  bool may_have_room(Slot slot) const { return !roomy.empty() && roomy[slot]; }
};

}  // namespace tyke::detail
