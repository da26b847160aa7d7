#pragma once

// Hands a run's results to the host.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "tyke/core/copy_elements.hpp"
#include "tyke/core/text_bytes.hpp"
#include "tyke/runtime/run_state.hpp"

namespace tyke::detail {

[[gnu::cold, gnu::noinline]] inline bool overlaps(const Value& value, const Tensor& buffer) {
  const auto end = [](const Tensor& tensor) {
    return static_cast<const char*>(tensor.data()) + tensor.byte_size();
  };
  constexpr std::less<const void*> before;
  return (before(value.tensor().data(), end(buffer)) && before(buffer.data(), end(value.tensor()))) ||
         std::ranges::any_of(value.items(), [&](const Value& item) { return overlaps(item, buffer); });
}

/// Lets kernels compute straight into the host's buffers, but for one that shares memory with an input: that
/// is filled when the run has ended.
[[gnu::cold]] inline Status bind_destinations(RunState& state, std::span<NodeArg* const> outputs,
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
    if (std::ranges::any_of(buffers.first(i), [&](const Tensor& other) { return overlaps(other, buffer); })) {
      return fail_long(Code::bad_argument, "the buffer of output '{}' overlaps another", outputs[i]->name());
    }
    const bool shared =
        std::ranges::any_of(main.inputs, [&](Slot slot) { return overlaps(state.values[slot], buffer); });
    if (!shared && buffer.data() != nullptr) state.destinations[main.outputs[i]] = &buffer;
  }
  return {};
}

/// The value, with a copy of each tensor that only borrows its elements or that lies in one of `buffers`.
[[gnu::cold]] inline Result<Value> detach(RunState& state, const Value& value,
                                          std::span<const Tensor> buffers) {
  if (value.kind() == Value::Kind::sequence) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      TYKE_ASSIGN(items.emplace_back(), detach(state, item, buffers));
    }
    return Value::sequence(value.element_type(), std::move(items));
  }
  const auto holds = [&](const Tensor& buffer) { return overlaps(value, buffer); };
  if (value.kind() != Value::Kind::tensor || (value.tensor().owner() && std::ranges::none_of(buffers, holds)))
    return value;
  TYKE_ASSIGN(const Tensor copy, state.make_tensor(value.element_type(), value.tensor().shape()));
  Value held(copy);
  if (copy.type() == ElementType::string)
    TYKE_TRY(state.count_heap(held, copy.byte_size() + text_bytes(value.tensor().view())));
  copy_elements(value.tensor().view(), 0, copy.view());
  return held;
}

inline Status collect_outputs(RunState& state, std::span<NodeArg* const> declared,
                              std::span<const Tensor> buffers, std::span<Value> outputs) {
  const Routine& main = state.program.routines.front();
  const auto buffer_of = [&](std::size_t i) {
    return i < buffers.size() && buffers[i].view() ? &buffers[i] : nullptr;
  };
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Value& value = state.values[main.outputs[i]];
    const Tensor* const buffer = buffer_of(i);
    if (buffer != nullptr && buffer->size() < value.tensor().size()) {
      return fail_long(Code::bad_argument, "output '{}' has shape {}, but its buffer holds only {} elements",
                       declared[i]->name(), value.tensor().shape(), buffer->size());
    }
    const bool in_place = buffer != nullptr && buffer->data() == value.tensor().data();
    if (in_place || (buffers.empty() && value.kind() == Value::Kind::tensor && value.tensor().owner())) {
      outputs[i] = value;
    } else {
      TYKE_ASSIGN(outputs[i], detach(state, value, buffers));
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
