#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tyke/runtime/engine.hpp"

namespace tyke {

/// An input by name.
struct NamedValue {
  std::string name;
  Value value;
};

/// Runs a session with buffers of its own, for one thread at a time. Runs through different runners share no
/// lock and no buffer. It keeps the session's model alive.
class SessionRunner {
 public:
  /// As `Session::run_into`.
  Status run_into(std::span<const Value> values, std::span<Value> results, const RunOptions& options = {}) {
    TYKE_TRY(engine_->check_counts(values.size(), results.size()));
    return engine_->run_keeping(state_, {values, engine_->input_positions()}, results, options);
  }

 private:
  friend class Session;
  explicit SessionRunner(std::shared_ptr<const detail::Engine> engine) : engine_(std::move(engine)) {}

  std::shared_ptr<const detail::Engine> engine_;
  std::unique_ptr<detail::RunState> state_;
};

/// A model that is ready to run. It never changes, so any number of threads can run it at once, and it works
/// again after a failed run. Copies share everything.
///
/// Results may share memory with the session's weights or with inputs that own theirs: read them, or clone
/// them.
class Session {
 public:
  /// Checks and optimises the model, finds each node's kernel and packs the weights. If kernels are missing,
  /// the failure lists them all. The registry is not needed afterwards.
  static Result<Session> create(Model model, const KernelRegistry& kernels,
                                const SessionOptions& options = {}) {
    return detail::catching_out_of_memory([&]() -> Result<Session> {
      auto engine = std::make_shared<detail::Engine>(std::move(model), options);
      TYKE_TRY(detail::load_for_session(*engine, kernels, options));
      return Session(std::move(engine));
    });
  }

  /// The graph's inputs that have no initializer.
  std::span<const NodeArg* const> inputs() const { return engine_->inputs(); }
  std::span<const NodeArg* const> outputs() const { return graph().outputs(); }

  /// The graph as it runs: optimised, and without the weights that kernels have packed.
  const Graph& graph() const { return engine_->model().graph; }

  /// Takes a value for each of `inputs()` and sets one for each of `outputs()`. Once the session has seen
  /// these shapes it allocates nothing, if `results` holds the last run's or they are gone. A failure empties
  /// them.
  Status run_into(std::span<const Value> values, std::span<Value> results,
                  const RunOptions& options = {}) const {
    TYKE_TRY(engine_->check_counts(values.size(), results.size()));
    return engine_->run({values, engine_->input_positions()}, results, options);
  }

  /// Takes a value for each of `inputs()`, in order.
  Result<std::vector<Value>> run(std::span<const Value> values, const RunOptions& options = {}) const {
    std::vector<Value> results(outputs().size());
    TYKE_TRY(run_into(values, results, options));
    return results;
  }
  Result<std::vector<Value>> run(std::initializer_list<Value> values, const RunOptions& options = {}) const {
    return run(std::span<const Value>(values.begin(), values.size()), options);
  }

  /// Takes inputs by name. It may also override an input that has an initializer, and leave out an optional
  /// one.
  Result<std::vector<Value>> run_named(std::span<const NamedValue> named,
                                       const RunOptions& options = {}) const {
    std::vector<Value> values;
    std::vector<std::size_t> positions;
    std::vector<bool> given(graph().inputs().size());
    for (const NamedValue& input : named) {
      TYKE_ASSIGN(const std::size_t position, position_of(input.name));
      if (given[position])
        return detail::fail_long(Code::bad_argument, "input '{}' is given twice", input.name);
      given[position] = true;
      positions.push_back(position);
      values.push_back(input.value);
    }
    for (const std::size_t position : engine_->input_positions()) {
      const NodeArg& input = *graph().inputs()[position];
      if (given[position] || input.type().kind() == TypeInfo::Kind::optional) continue;
      return detail::fail_long(Code::bad_argument, "input '{}' ({}) is missing", input.name(),
                               to_string(input.type()));
    }
    std::vector<Value> results(outputs().size());
    TYKE_TRY(engine_->run({values, positions}, results, options));
    return results;
  }
  Result<std::vector<Value>> run_named(std::initializer_list<NamedValue> named,
                                       const RunOptions& options = {}) const {
    return run_named(std::span<const NamedValue>(named.begin(), named.size()), options);
  }

  SessionRunner runner() const { return SessionRunner(engine_); }

  /// Frees the buffers and scratch that the session keeps for later runs, as after one unusually large run.
  /// Any thread may call it at any time. Results stay valid, and runs in flight keep their memory.
  void release_buffers() const { engine_->release_idle_states(); }

 private:
  explicit Session(std::shared_ptr<detail::Engine> engine) : engine_(std::move(engine)) {}

  Result<std::size_t> position_of(const std::string& name) const {
    if (const std::optional<std::size_t> position = engine_->find_input(name)) return *position;
    std::string names;
    for (const NodeArg* input : inputs())
      names += detail::formatted("{}'{}'", names.empty() ? "" : ", ", input->name());
    return detail::fail_long(Code::bad_argument, "the model has no input '{}'; it takes {}", name,
                             names.empty() ? "none" : names);
  }

  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace tyke
