#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tyke/runtime/bind_step.hpp"
#include "tyke/runtime/cache_flow.hpp"
#include "tyke/runtime/data_flow.hpp"
#include "tyke/runtime/packed_forms.hpp"
#include "tyke/runtime/packed_memory.hpp"
#include "tyke/runtime/partition.hpp"
#include "tyke/runtime/watchdog.hpp"

namespace tyke::detail {

/// Turns a resolved model into a `Program`, which refers to its nodes. A weight that every reader has packed
/// is taken out of the model.
class ProgramBuilder final : Keeper {
 public:
  /// Without `retain`, kernels run as in a direct call: they pack no weights and overwrite no input.
  ProgramBuilder(const Partition& partition, const SessionOptions& options, const Watchdog& watchdog,
                 bool retain)
      : partition_(partition), options_(options), watchdog_(watchdog), retain_(retain) {}

  Result<Program> build(Graph& graph) {
    TYKE_TRY(partition_.check_complete(graph));
    program_.initial.emplace_back();
    facts_.emplace_back();
    TYKE_TRY(add_routine(graph));
    LastReads::mark(program_);
    for (Routine& routine : program_.routines) {
      for (Step& step : routine.steps) {
        TYKE_TRY(watchdog_.check());
        if (const Status status = bind(step); !status.ok()) return within(describe(*step.node), status);
      }
    }
    mark_steady_conditions(program_);
    mark_caches(program_, options_.grow_caches, [&](const Step& step) { return built_in_.contains(&step); });
    return std::move(program_);
  }

 private:
  struct SlotFacts {
    Graph* graph = nullptr;
    NodeArg* value = nullptr;
    std::size_t readers = 0;  ///< That need the elements.
  };

  [[gnu::noinline]] Slot slot_of(Graph& graph, NodeArg* value) {
    if (!value->exists()) return omitted_slot;
    while (value->outer() != nullptr) value = value->outer();
    const auto [place, added] = slots_.try_emplace(value, static_cast<Slot>(facts_.size()));
    if (added) {
      facts_.push_back({&graph, value});
      if (value->initializer() != nullptr) weight_bytes_ += value->initializer()->tensor.byte_size();
      program_.initial.push_back(value->initializer() != nullptr ? Value(value->initializer()->tensor)
                                                                 : Value());
    }
    return place->second;
  }

  Slot read(Graph& graph, NodeArg* value) {
    const Slot slot = slot_of(graph, value);
    ++facts_[slot].readers;
    return slot;
  }

  Status add_routine(Graph& graph) {
    const std::size_t index = program_.routines.size();
    program_.routines.emplace_back();
    Routine routine;
    for (NodeArg* input : graph.inputs()) {
      routine.left_over.push_back(routine.inputs.emplace_back(slot_of(graph, input)));
      routine.input_types.push_back(input->value_type());
    }
    std::size_t most_arguments = 0;
    for (const Node* node : graph.nodes()) {
      Result<Step> step = make_step(*node);
      if (!step.ok()) return within(describe(*node), step.status());
      step->number = program_.step_count++;
      for (NodeArg* input : node->inputs()) step->inputs.push_back(read(graph, input));
      for (NodeArg* captured : node->implicit_inputs()) step->captures.push_back(slot_of(graph, captured));
      for (NodeArg* output : node->outputs()) step->outputs.push_back(slot_of(graph, output));
      for (Graph* subgraph : node->subgraphs()) {
        step->subgraphs.push_back(program_.routines.size());
        TYKE_TRY(add_routine(*subgraph));
      }
      most_arguments = std::max(most_arguments, step->inputs.size() + step->outputs.size());
      routine.steps.push_back(*std::move(step));
    }
    for (NodeArg* output : graph.outputs()) {
      routine.outputs.push_back(read(graph, output));
      if (output->producer() != nullptr) routine.left_over.push_back(routine.outputs.back());
    }
    routine.first_view = std::exchange(program_.view_count, program_.view_count + most_arguments);
    program_.routines[index] = std::move(routine);
    return {};
  }

  Status bind(Step& step) {
    const Partition::Owner owner = partition_.owner_of(*step.node);
    if (owner.kernel == nullptr) {
      TYKE_ASSIGN(step.function, owner.provider->compile(*step.node));
      return step.function ? Status()
                           : fail(Code::bad_argument, "provider '{}' made no kernel", owner.provider->name());
    }
    for (std::size_t i = 0; i < std::min<std::size_t>(step.inputs.size(), 32); ++i) {
      const bool ends_here = std::ranges::find(step.last_reads, step.inputs[i]) != step.last_reads.end();
      if (retain_ && ends_here && owner.kernel->def.may_overwrite(i))
        step.may_overwrite |= std::uint32_t{1} << i;
    }
    // A value that the kernel also reads at another position must stay as it is.
    for (std::size_t i = 0; i < step.inputs.size() && step.may_overwrite != 0; ++i) {
      for (std::size_t k = 0; k < std::min<std::size_t>(step.inputs.size(), 32); ++k) {
        if (step.inputs[k] == step.inputs[i] && !owner.kernel->def.may_overwrite(i)) {
          step.may_overwrite &= ~(std::uint32_t{1} << k);
        }
      }
    }
    step.deterministic = owner.kernel->def.deterministic();
    step.flushes_denormals =
        options_.flush_denormals && !owner.kernel->custom && traits_of(*step.node).multiplies;
    if (!owner.kernel->custom && retain_) built_in_.insert(&step);
    step_ = &step;
    released_.clear();
    TYKE_TRY(bind_kernel(step, *owner.kernel, retain_ ? this : nullptr, options_.executor));
    for (const std::size_t input : released_) drop_reader(step.inputs[input]);
    return {};
  }

  void drop_reader(Slot slot) {
    if (--facts_[slot].readers != 0) return;
    const Tensor& weight = program_.initial[slot].tensor();
    program_.initial[slot] = Tensor({weight.type(), weight.shape()});
    facts_[slot].graph->remove_initializer(*facts_[slot].value);
  }

  Result<void*> allocate(std::size_t bytes) override {
    // Readers that need a weight in different forms each pack one, so a small model could ask for any amount.
    constexpr std::uint64_t usual_growth = 4;
    packed_bytes_ += bytes;
    if (packed_bytes_ - std::min(packed_bytes_, usual_growth * weight_bytes_) > options_.limits.memory) {
      return fail(Code::run_failed, "copies of shared weights pass the memory limit of {} bytes",
                  options_.limits.memory);
    }
    TYKE_ASSIGN(const std::shared_ptr<void> memory, packed_.allocate(bytes));
    return step_->kept.emplace_back(memory).get();
  }

  void release_constant(std::size_t input) override {
    if (std::ranges::find(released_, input) == released_.end()) released_.push_back(input);
  }

  const void* recall(const PackingKey& key) override { return forms_.find(key); }
  void remember(const PackingKey& key, const void* packed) override { forms_.add(key, packed); }

  const Partition& partition_;
  const SessionOptions& options_;
  const Watchdog& watchdog_;
  bool retain_;
  Program program_;
  std::unordered_map<const NodeArg*, Slot> slots_;
  std::vector<SlotFacts> facts_;
  std::unordered_set<const Step*> built_in_;
  Step* step_ = nullptr;
  std::vector<std::size_t> released_;
  PackedMemory packed_;
  PackedForms forms_;
  std::uint64_t weight_bytes_ = 0;
  std::uint64_t packed_bytes_ = 0;
};

}  // namespace tyke::detail
