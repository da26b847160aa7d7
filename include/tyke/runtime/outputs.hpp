#pragma once

// Hands a run's results to the host.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "tyke/core/copy_elements.hpp"
#include "tyke/core/text_bytes.hpp"
#include "tyke/runtime/cache.hpp"

namespace tyke::detail {

inline const void* end_of(const Tensor& tensor) {
  return static_cast<const char*>(tensor.data()) + tensor.byte_size();
}

/// The host's output buffers that share memory with a tensor.
[[gnu::noinline]] inline std::span<const Tensor* const> buffers_under(const RunState& state,
                                                                      const Tensor& tensor) {
  constexpr std::less<const void*> before;
  const auto end = state.host_buffers.end();
  const auto first = std::partition_point(state.host_buffers.begin(), end, [&](const Tensor* buffer) {
    return !before(tensor.data(), end_of(*buffer));
  });
  return {first, std::find_if(first, end,
                              [&](const Tensor* buffer) { return !before(buffer->data(), end_of(tensor)); })};
}

/// Keeps kernels from computing into the buffers that an input lies in, but for a cache's own `successor`.
inline void protect_input(RunState& state, const Value& input, std::span<const Tensor> buffers,
                          Slot successor = omitted_slot) {
  for (const Value& item : input.items()) protect_input(state, item, buffers);
  const std::vector<Slot>& outputs = state.program.routines.front().outputs;
  for (const Tensor* buffer : buffers_under(state, input.tensor())) {
    const Slot output = outputs[static_cast<std::size_t>(buffer - buffers.data())];
    if (output != successor || buffer->data() != input.tensor().data()) state.destinations[output] = nullptr;
  }
}

/// Lets kernels compute straight into the host's buffers, but for one that shares memory with an input: that
/// is filled when the run has ended.
inline Status bind_destinations(RunState& state, std::span<NodeArg* const> outputs,
                                std::span<const Tensor> buffers) {
  if (buffers.size() != outputs.size()) {
    return fail(Code::bad_argument, "there are {} output buffers, but the model has {} outputs",
                buffers.size(), outputs.size());
  }
  const Routine& main = state.program.routines.front();
  state.destinations.resize(state.values.size());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const Tensor& buffer = buffers[i];
    if (!buffer.view()) continue;
    if (ValueType{buffer.type()} != outputs[i]->value_type() ||
        (buffer.data() == nullptr && buffer.size() != 0)) {
      return fail_long(Code::bad_argument, "output '{}' is {}, but its buffer holds {}", outputs[i]->name(),
                       outputs[i]->value_type(),
                       buffer.data() != nullptr ? name_of(buffer.type()) : "nothing");
    }
    if (buffer.data() != nullptr) state.destinations[main.outputs[i]] = &buffer;
    if (buffer.size() != 0) state.host_buffers.push_back(&buffer);
  }
  constexpr std::less<const void*> before;
  std::vector<const Tensor*>& sorted = state.host_buffers;
  std::ranges::sort(sorted, before, [](const Tensor* buffer) { return buffer->data(); });
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (!before(sorted[i]->data(), end_of(*sorted[i - 1]))) continue;
    const auto later = static_cast<std::size_t>(std::max(sorted[i - 1], sorted[i]) - buffers.data());
    return fail_long(Code::bad_argument, "the buffer of output '{}' overlaps another",
                     outputs[later]->name());
  }
  const std::vector<Slot>& successors = state.program.successors;
  for (const Slot slot : main.inputs)
    protect_input(state, state.values[slot], buffers, successors.empty() ? omitted_slot : successors[slot]);
  return {};
}

/// Fills in `wanted` for the outputs at these positions.
[[gnu::noinline]] inline Status want_only(RunState& state, std::span<const std::size_t> positions) {
  const Routine& main = state.program.routines.front();
  state.wanted.assign(state.values.size(), false);
  for (const std::size_t position : positions) {
    if (position >= main.outputs.size())
      return fail(Code::bad_argument, "there is no output {}; the model has {}", position,
                  main.outputs.size());
    state.wanted[main.outputs[position]] = true;
  }
  for (auto step = main.steps.rbegin(); step != main.steps.rend(); ++step) {
    if (!state.needs(*step)) continue;
    for (const auto* slots : {&step->inputs, &step->captures}) {
      for (const Slot slot : *slots) state.wanted[slot] = slot != omitted_slot;
    }
  }
  return {};
}

/// A result needs a copy if it only borrows its elements, is a small part of a weight, or lies in one of the
/// host's buffers, which are about to be filled.
inline bool needs_copy(const RunState& state, const Value& value) {
  const Tensor& tensor = value.tensor();
  return !tensor.owner() || is_wasteful(tensor.view(), value.hidden_bytes()) ||
         (!state.host_buffers.empty() && !buffers_under(state, tensor).empty());
}

/// The value, with a copy of each tensor that `needs_copy`.
inline Result<Value> detach(RunState& state, const Value& value) {
  if (value.kind() == Value::Kind::sequence) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      TYKE_ASSIGN(items.emplace_back(), detach(state, item));
    }
    return Value::sequence(value.element_type(), std::move(items));
  }
  if (value.kind() != Value::Kind::tensor || !needs_copy(state, value)) return value;
  TYKE_ASSIGN(const Tensor copy, state.make_tensor(value.element_type(), value.tensor().shape()));
  Value held(copy);
  if (copy.type() == ElementType::string)
    TYKE_TRY(state.count_heap(held, copy.byte_size() + text_bytes(value.tensor().view())));
  copy_elements(value.tensor().view(), 0, copy.view());
  return held;
}

inline Status collect_outputs(RunState& state, std::span<NodeArg* const> declared, const RunOptions& options,
                              std::span<Value> outputs) {
  const Routine& main = state.program.routines.front();
  const std::span<const Tensor> buffers = options.output_buffers;
  std::vector<bool>& asked = state.asked_outputs;
  asked.assign(outputs.size(), options.only_outputs.empty());
  for (const std::size_t position : options.only_outputs) asked[position] = true;
  const auto buffer_of = [&](std::size_t i) {
    return i < buffers.size() && asked[i] && buffers[i].view() ? &buffers[i] : nullptr;
  };
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!asked[i]) continue;
    const Value& value = state.values[main.outputs[i]];
    const Tensor* const buffer = buffer_of(i);
    if (buffer != nullptr && buffer->size() < value.tensor().size()) {
      return fail_long(Code::bad_argument, "output '{}' has shape {}, but its buffer holds only {} elements",
                       declared[i]->name(), value.tensor().shape(), buffer->size());
    }
    const bool in_place = buffer != nullptr && buffer->data() == value.tensor().data();
    if (value.room() != 0 && buffer == nullptr) {
      outputs[i] = value.as_cache();
    } else if (value.room() != 0) {
      TYKE_ASSIGN(outputs[i], without_room(state, value));
    } else if (in_place || (value.kind() == Value::Kind::tensor && !needs_copy(state, value))) {
      outputs[i] = value;
    } else {
      TYKE_ASSIGN(outputs[i], detach(state, value));
    }
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor* const buffer = buffer_of(i);
    if (buffer == nullptr || buffer->data() == outputs[i].tensor().data()) continue;
    const TensorView target{buffer->type(), outputs[i].tensor().shape(), buffer->view().data};
    copy_elements(outputs[i].tensor().view(), 0, target);
    outputs[i] = Tensor(target, buffer->owner());
  }
  return {};
}

}  // namespace tyke::detail
