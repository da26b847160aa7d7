#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tyke/core/out_of_memory.hpp"
#include "tyke/runtime/idle_states.hpp"
#include "tyke/runtime/mode_sharing_executor.hpp"
#include "tyke/runtime/outputs.hpp"
#include "tyke/runtime/pipeline.hpp"
#include "tyke/runtime/program_builder.hpp"
#include "tyke/runtime/thread_pool.hpp"

namespace tyke::detail {

/// What the copies of a `Session` share. After `load` only the list of idle run states changes.
class Engine {
 public:
  /// Values for the graph's inputs at `positions`.
  struct Feeds {
    std::span<const Value> values;
    std::span<const std::size_t> positions;
  };

  [[gnu::noinline]] ~Engine() = default;
  [[gnu::noinline]] Engine(Model model, SessionOptions options)
      : model_(std::move(model)), options_(std::move(options)) {}

  /// Without `retain` the steps are what direct calls would be: not lowered, with nothing packed.
  Status load(const KernelRegistry& kernels, const PassContext& context, bool retain = true) {
    if (options_.executor == nullptr && options_.threads != 1) {
      own_pool_ = std::make_unique<ThreadPool>(options_.threads);
      options_.executor = own_pool_.get();
    }
    if (options_.executor != nullptr) options_.executor = &workers_.emplace(*options_.executor);
    const FloatModeScope mode(FloatMode::exact());
    const Watchdog watchdog(options_.limits, options_.cancel);
    Partition partition(kernels);
    TYKE_TRY(prepare_model(model_, context, options_, partition, retain));
    TYKE_TRY(watchdog.check());
    const std::span<NodeArg* const> all = model_.graph.inputs();
    for (std::size_t position = 0; position < all.size(); ++position) {
      position_of_input_.try_emplace(all[position], static_cast<Slot>(position));
      if (all[position]->initializer() != nullptr) continue;
      inputs_.push_back(all[position]);
      positions_.push_back(position);
    }
    TYKE_ASSIGN(program_, ProgramBuilder(partition, options_, watchdog, retain).build(model_.graph));
    for (const NodeArg* input : inputs_) {
      if (input->value_type().known()) continue;
      return fail_long(
          input->has_type() && input->type().element != ElementType::undefined ? Code::unsupported
                                                                               : Code::invalid_model,
          "input '{}' has type {}, which no operator takes", input->name(), to_string(input->type()));
    }
    return {};
  }

  const Model& model() const { return model_; }
  const Program& program() const { return program_; }
  std::span<NodeArg* const> inputs() const { return inputs_; }
  std::span<const std::size_t> input_positions() const { return positions_; }

  /// The position among the graph's inputs of one that a host may feed.
  std::optional<std::size_t> find_input(const std::string& name) const {
    const auto found = position_of_input_.find(model_.graph.find_arg(name));
    if (found == position_of_input_.end() || found->first->constant() != nullptr) return std::nullopt;
    // Before IR version 4 weights were listed as inputs, and a packed one no longer has its initializer.
    const bool is_packed =
        found->first->initializer() == nullptr && !std::ranges::binary_search(positions_, found->second);
    return is_packed ? std::nullopt : std::optional<std::size_t>(found->second);
  }

  std::unique_ptr<RunState> make_state() const {
    return std::make_unique<RunState>(program_, options_.limits, options_.executor, true);
  }

  Status run(Feeds feeds, std::span<Value> outputs, const RunOptions& options) {
    return catching_out_of_memory([&] {
      std::unique_ptr<RunState> state = idle_.take();
      const Status status = run_keeping(state, feeds, outputs, options);
      if (state) idle_.put(std::move(state));
      return status;
    });
  }

  /// Makes a state if `kept` is null. A failed allocation leaves it null, since it may be in any condition.
  Status run_keeping(std::unique_ptr<RunState>& kept, Feeds feeds, std::span<Value> outputs,
                     const RunOptions& options) const {
    return catching_out_of_memory([&] {
      std::unique_ptr<RunState> state = kept ? std::move(kept) : make_state();
      const Status status = run_with(*state, feeds, outputs, options);
      kept = std::move(state);
      return status;
    });
  }

  /// Whether a call has a value for each input and each output.
  Status check_counts(std::size_t given, std::size_t results) const {
    if (given == inputs_.size() && results == model_.graph.outputs().size()) return {};
    return fail(Code::bad_argument, "the model has {} inputs and {} outputs, but the call has {} and {}",
                inputs_.size(), model_.graph.outputs().size(), given, results);
  }

  void release_idle_states() { idle_.clear(); }

  /// Leaves the state ready for another run, whatever the result.
  Status run_with(RunState& state, Feeds feeds, std::span<Value> outputs, const RunOptions& options) const {
    const FloatModeScope mode(FloatMode::exact());
    const Status status = compute(state, feeds, outputs, options);
    if (status.ok()) {
      for (const Slot slot : program_.routines.front().left_over) state.values[slot] = program_.initial[slot];
    } else {
      state.values = program_.initial;
      std::ranges::fill(outputs, Value());
    }
    return status;
  }

 private:
  Status compute(RunState& state, Feeds feeds, std::span<Value> outputs, const RunOptions& options) const {
    const Routine& main = program_.routines.front();
    const Graph& graph = model_.graph;
    for (std::size_t i = 0; i < feeds.values.size(); ++i) {
      const Slot slot = main.inputs[feeds.positions[i]];
      TYKE_TRY(check_input(feeds.values[i].cached(), *graph.inputs()[feeds.positions[i]], state.limits.rank));
      Value& fed = state.values[slot] = feeds.values[i].cached();
      if (fed.room() != 0 && !program_.may_have_room(slot)) {
        TYKE_ASSIGN(fed, without_room(state, fed));
      }
      // Kernels do arithmetic on an empty tensor's address too, so it needs one.
      if (const Tensor& given = fed.tensor(); fed.kind() == Value::Kind::tensor && given.data() == nullptr) {
        TYKE_ASSIGN(fed, state.make_tensor(given.type(), given.shape()));
      }
    }
    state.destinations.clear();
    state.host_buffers.clear();
    if (!options.output_buffers.empty())
      TYKE_TRY(bind_destinations(state, graph.outputs(), options.output_buffers));
    state.wanted.clear();
    if (!options.only_outputs.empty()) TYKE_TRY(want_only(state, options.only_outputs));
    for (Value& earlier : outputs) earlier.clear();  // its memory can serve this run
    state.pool->start_run();
    state.watchdog = Watchdog(state.limits, options.cancel);
    state.trips = 0;
    state.profile = options.profile;
    if (state.profile != nullptr) start_profile(*state.profile);
    const Status status = run_steps(state, main);
    if (status.code() == Code::invalid_model) return blame(state, status);
    return status.ok() ? collect_outputs(state, graph.outputs(), options, outputs) : status;
  }

  Status blame(const RunState& state, const Status& refusal) const {
    std::vector<Value> given;
    for (const Slot slot : program_.routines.front().inputs) given.push_back(state.values[slot]);
    return blame_inputs(model_.graph, given, *state.failed_node, refusal);
  }

  void start_profile(std::vector<NodeTime>& profile) const {
    profile.resize(program_.step_count);
    for (const Routine& routine : program_.routines) {
      for (const Step& step : routine.steps) profile[step.number].node = step.node;
    }
  }

  Model model_;
  SessionOptions options_;
  std::unique_ptr<ThreadPool> own_pool_;
  std::optional<ModeSharingExecutor> workers_;
  std::vector<NodeArg*> inputs_;
  std::vector<std::size_t> positions_;
  std::unordered_map<const NodeArg*, Slot> position_of_input_;
  Program program_;
  IdleStates idle_;
};

/// From src/loading.cpp, in the library of kernels.
Status precompiled_load(Engine& engine, const KernelRegistry& kernels, const SessionOptions& options);

/// Loads an engine as a session needs it.
inline Status load_for_session(Engine& engine, const KernelRegistry& kernels, const SessionOptions& options) {
#if defined(TYKE_DETAIL_PRECOMPILED_LOADING)
  return precompiled_load(engine, kernels, options);
#else
  return engine.load(kernels, pass_context(kernels, options));
#endif
}

}  // namespace tyke::detail
