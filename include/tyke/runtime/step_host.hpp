#pragma once

// Runs a program: each step's kernel gets its memory, values and subgraphs from a `StepHost`.

#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tyke/core/copy_elements.hpp"
#include "tyke/core/text_bytes.hpp"
#include "tyke/core/value_host.hpp"
#include "tyke/platform/float_mode.hpp"
#include "tyke/runtime/cache.hpp"
#include "tyke/runtime/failures.hpp"
#include "tyke/runtime/run_state.hpp"
#include "tyke/runtime/value_checks.hpp"

namespace tyke::detail {

inline Status run_steps(RunState& state, const Routine& routine);

class StepHost final : Host, ValueHost, StopSignal {
 public:
  StepHost(RunState& state, const Step& step) : state_(state), step_(step) {}

  /// `views` has room for the step's arguments.
  Status run(TensorView* views) {
    const std::span<TensorView> inputs(views, step_.inputs.size());
    const std::span<TensorView> outputs(views + inputs.size(), step_.outputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = input_tensor(i).view();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i].type = step_.output_types[i].element;
      outputs[i].shape = {0};
      outputs[i].data = nullptr;
    }
    Call call{inputs,
              outputs,
              step_.version,
              this,
              &state_.scratch,
              state_.executor,
              state_.watchdog.armed() ? static_cast<StopSignal*>(this) : nullptr};
    const Status status = compute(call);
    if (stopped_.load(std::memory_order_relaxed)) return state_.watchdog.failure();
    if (state_.observer) TYKE_TRY(state_.observer(step_, call, status));
    if (!status.ok()) return status;
    for (std::size_t i = 0; i < outputs.size(); ++i) TYKE_TRY(check_output(i));
    return new_strings_.empty() ? Status() : count_strings();
  }

 private:
  const Tensor& input_tensor(std::size_t index) const { return state_.values[step_.inputs[index]].tensor(); }

  Status compute(Call& call) {
    if (step_.function) return call_function(call);
    if (step_.appends_rows) return append_rows(call);
    if (!step_.flushes_denormals) return execute(step_.kernel, call);
    const FloatModeScope mode(FloatMode::flushing());
    return execute(step_.kernel, call);
  }

  /// Concat's kernel takes what is not one cache and its new rows.
  [[gnu::noinline]] Status append_rows(Call& call) {
    const std::optional<Shape> whole = with_more_rows(call.inputs[0].shape, call.inputs[1].shape);
    if (!whole) {
      TYKE_ASSIGN(const Tensor dense, without_room(state_, input(0)));
      const TensorView operands[] = {dense.view(), call.inputs[1]};
      call.inputs = operands;
      return execute(step_.kernel, call);
    }
    TYKE_TRY(call.extend(0, 0, *whole, true));
    const std::size_t room = state_.values[step_.outputs[0]].room();
    if (call.outputs[0].data != call.inputs[0].data)
      copy_cache_rows(call.inputs[0], input(0).room(), call.outputs[0], room, 0);
    copy_cache_rows(call.inputs[1], 0, call.outputs[0], room, call.inputs[0].shape.extent(2));
    return {};
  }

  Status call_function(Call& call) {
    const Scratch::Scope scope(state_.scratch);
    Context context(call);
    return step_.function(context);
  }

  Status check_output(std::size_t index) const {
    const ValueType type = step_.output_types[index];
    Value& value = state_.values[step_.outputs[index]];
    if (type.known() && !has_kind(value, type)) {
      return fail_long(Code::run_failed, "output {} is {}, but must be {}", index, describe(value), type);
    }
    const bool new_list = value.kind() == Value::Kind::sequence && !value.tensor().owner();
    return new_list ? state_.count_heap(value, value.items().size_bytes()) : Status();
  }

  /// A string tensor, with its share of the memory limit once the kernel has filled it.
  struct Strings {
    Tensor tensor;
    std::shared_ptr<void> counted;
  };

  [[gnu::noinline]] Result<Tensor> make_strings(const Shape& shape) {
    TYKE_ASSIGN(const Tensor tensor, state_.make_tensor(ElementType::string, shape));
    if (new_strings_.size() == new_strings_.capacity())
      std::erase_if(new_strings_, [](const std::weak_ptr<Strings>& each) { return each.expired(); });
    const auto strings = std::make_shared<Strings>(Strings{tensor, nullptr});
    new_strings_.emplace_back(strings);
    return Tensor(tensor.view(), strings);
  }

  Result<Tensor> new_tensor(ElementType type, const Shape& shape) {
    return type == ElementType::string ? make_strings(shape) : state_.make_tensor(type, shape);
  }

  [[gnu::noinline]] Status count_strings() const {
    for (const std::weak_ptr<Strings>& each : new_strings_) {
      const std::shared_ptr<Strings> strings = each.lock();
      if (!strings) continue;
      const std::uint64_t bytes = strings->tensor.byte_size() + text_bytes(strings->tensor.view());
      TYKE_ASSIGN(strings->counted, state_.pool->take(0, bytes));
    }
    return {};
  }

  bool raised() override {
    if (state_.watchdog.expired()) stopped_.store(true, std::memory_order_relaxed);
    return stopped_.load(std::memory_order_relaxed);
  }

  /// An input that nobody will read again, and whose memory fits this output.
  const Value* overwritable(const TensorView& output) const {
    if (output.type == ElementType::string) return nullptr;  // their text was counted as it is
    for (std::uint32_t rest = step_.may_overwrite; rest != 0; rest &= rest - 1) {
      const Value& value = input(static_cast<std::size_t>(std::countr_zero(rest)));
      const Tensor& tensor = value.tensor();
      if (tensor.owner().use_count() == 1 && tensor.type() == output.type && tensor.shape() == output.shape)
        return &value;
    }
    return nullptr;
  }

  /// The host's memory for an output. If an input lies there, each element must keep its place.
  const Tensor* destination(const Call& call, std::size_t index) const {
    const Tensor* const given =
        state_.destinations.empty() ? nullptr : state_.destinations[step_.outputs[index]];
    if (given == nullptr || given->size() < call.outputs[index].size()) return nullptr;
    const auto would_move = [&](const TensorView& input) {
      return input.data == given->data() && input.shape != call.outputs[index].shape;
    };
    return std::ranges::none_of(call.inputs, would_move) ? given : nullptr;
  }

  Status extend(Call& call, std::size_t index, std::size_t past, bool only_appends) override {
    const Slot slot = step_.outputs[index];
    TensorView& output = call.outputs[index];
    if (!state_.program.may_have_room(slot) || output.size() == 0 ||
        (!state_.destinations.empty() && state_.destinations[slot] != nullptr))
      return allocate(call, index);
    TYKE_ASSIGN(state_.values[slot], extended_cache(state_, only_appends ? input(past) : Value(), output));
    output.data = state_.values[slot].tensor().view().data;
    return {};
  }

  std::size_t room_of(const Call& call, const TensorView& argument) const override {
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      if (&call.inputs[i] == &argument) return input(i).room();
    }
    for (std::size_t i = 0; i < call.outputs.size(); ++i) {
      if (&call.outputs[i] == &argument) return state_.values[step_.outputs[i]].room();
    }
    return 0;
  }

  Status allocate(Call& call, std::size_t index) override {
    TensorView& output = call.outputs[index];
    Value& value = state_.values[step_.outputs[index]];
    if (const Tensor* const given = destination(call, index)) {
      value = Tensor({output.type, output.shape, given->view().data}, given->owner());
    } else if (const Value* const dead = index == 0 ? overwritable(output) : nullptr) {
      value = *dead;
    } else {
      TYKE_ASSIGN(value, new_tensor(output.type, output.shape));
    }
    output.data = value.tensor().view().data;
    return {};
  }

  /// Weights and borrowed inputs last through the run, whether or not a view holds them.
  bool lasts_anyway(std::size_t index) const {
    return !input_tensor(index).owner() || state_.program.initial[step_.inputs[index]].has_value();
  }

  Status alias(Call& call, std::size_t index, std::size_t from, std::size_t offset) override {
    const Tensor& source = input_tensor(from);
    TensorView& output = call.outputs[index];
    std::size_t hidden_bytes = input(from).hidden_bytes();
    if (const std::size_t left_out = source.size() - output.size(); left_out != 0) {
      hidden_bytes += byte_size(output.type, left_out);
      if (packed_types.contains(output.type) || (is_wasteful(output, hidden_bytes) && !lasts_anyway(from))) {
        TYKE_TRY(allocate(call, index));
        copy_elements(source.view(), offset, output);
        return {};
      }
    }
    TYKE_TRY(check_rank(output.shape, state_.limits.rank));
    output.data = static_cast<std::byte*>(source.view().data) + byte_size(output.type, offset);
    state_.values[step_.outputs[index]] = Value::part(Tensor(output, source.owner()), hidden_bytes);
    return {};
  }

  ValueHost* values() override { return this; }

  const Value& input(std::size_t index) const override {
    return state_.values[index < step_.inputs.size() ? step_.inputs[index] : omitted_slot];
  }
  Value take_input(std::size_t index) override {
    if (index >= step_.may_take.size() || !step_.may_take[index]) return input(index);
    Value& slot = state_.values[step_.inputs[index]];
    Value taken = slot;
    // What stays behind has no elements, but can still be described if the step fails.
    if (taken.kind() == Value::Kind::tensor) slot = Tensor({taken.element_type(), taken.tensor().shape()});
    if (taken.kind() == Value::Kind::sequence) slot = Value::sequence(taken.element_type(), {});
    return taken;
  }
  ValueType input_type(std::size_t index) const override {
    const NodeArg* const value = step_.node->input(index);
    return value != nullptr ? value->value_type() : ValueType();
  }
  ValueType output_type(std::size_t index) const override {
    return index < step_.outputs.size() ? step_.output_types[index] : ValueType();
  }

  Status set_output(std::size_t index, Value value) override {
    if (output_type(index).known()) state_.values[step_.outputs[index]] = std::move(value);
    return {};
  }

  Result<Tensor> make_tensor(ElementType type, const Shape& shape) override {
    TYKE_TRY(checked_count(shape).status());
    return new_tensor(type, shape);
  }

  Status check_room(std::uint64_t bytes) override { return state_.pool->check(bytes); }

  const Routine& routine_of(const Subgraph& subgraph) const {
    return state_.program.routines[step_.subgraphs[subgraph.index]];
  }

  Status run_subgraph(const Subgraph& subgraph, std::span<const Value> inputs,
                      std::span<Value> outputs) override {
    return run_routine(routine_of(subgraph), inputs, outputs, {});
  }

  Status hand_to_subgraph(const Subgraph& subgraph, std::span<Value> inputs,
                          std::span<Value> outputs) override {
    return run_routine(routine_of(subgraph), inputs, outputs, inputs);
  }

  /// `given_up` is emptied once the routine has its inputs.
  Status run_routine(const Routine& routine, std::span<const Value> inputs, std::span<Value> outputs,
                     std::span<Value> given_up) {
    if (inputs.size() != routine.inputs.size() || outputs.size() != routine.outputs.size()) {
      return invalid("its subgraph has {} inputs and {} outputs, but must have {} and {}",
                     routine.inputs.size(), routine.outputs.size(), inputs.size(), outputs.size());
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!has_kind(inputs[i], routine.input_types[i])) {
        return fail_long(Code::run_failed, "input {} of its subgraph is {}, but must be {}", i,
                         describe(inputs[i]), routine.input_types[i]);
      }
      state_.values[routine.inputs[i]] = inputs[i];
    }
    for (Value& value : given_up) value.clear();
    TYKE_TRY(run_steps(state_, routine));
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = state_.values[routine.outputs[i]];
    for (const Slot slot : routine.left_over) state_.values[slot].clear();
    return {};
  }

  bool has_steady_condition(const Subgraph& body) const override { return routine_of(body).steady_condition; }

  Status check_trips(std::uint64_t count) const override {
    if (count <= state_.limits.trips - state_.trips) return {};
    return fail(Code::run_failed, "{} more trips, after {}, would pass the limit of {} loop trips", count,
                state_.trips, state_.limits.trips);
  }

  Status count_trip() override {
    if (state_.trips == state_.limits.trips)
      return fail(Code::run_failed, "passed the limit of {} loop trips", state_.limits.trips);
    ++state_.trips;
    return state_.watchdog.check();
  }

  RunState& state_;
  const Step& step_;
  std::atomic<bool> stopped_{false};
  std::vector<std::weak_ptr<Strings>> new_strings_;
};

inline Status run_profiled(RunState& state, const Step& step, TensorView* views) {
  const double before = state.profiled_seconds;
  const auto start = std::chrono::steady_clock::now();
  TYKE_TRY(StepHost(state, step).run(views));
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  NodeTime& time = (*state.profile)[step.number];
  time.seconds += seconds - (state.profiled_seconds - before);
  ++time.calls;
  state.profiled_seconds = before + seconds;
  return {};
}

/// The routine's inputs must be in their slots, where its outputs then are.
inline Status run_steps(RunState& state, const Routine& routine) {
  TensorView* const views = state.views.data() + routine.first_view;
  const bool outermost = &routine == state.program.routines.data();
  for (const Step& step : routine.steps) {
    TYKE_TRY(state.watchdog.check());
    if (!outermost || state.needs(step)) {
      const Status status =
          state.profile != nullptr ? run_profiled(state, step, views) : StepHost(state, step).run(views);
      if (!status.ok()) return failure_of(state, step, status);
    }
    for (const Slot slot : step.last_reads) state.values[slot].clear();
    if (outermost) state.scratch.settle();
  }
  return {};
}

}  // namespace tyke::detail
