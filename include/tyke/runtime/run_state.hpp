#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tyke/core/growing_scratch.hpp"
#include "tyke/runtime/buffer_pool.hpp"
#include "tyke/runtime/options.hpp"
#include "tyke/runtime/program.hpp"
#include "tyke/runtime/value_checks.hpp"
#include "tyke/runtime/watchdog.hpp"

namespace tyke::detail {

/// Whether a view would keep so much more memory alive than it shows that it had better be a copy. A quarter
/// of a tensor, such as one gate of an LSTM, stays a view, and so does any part of a small one.
inline bool is_wasteful(const TensorView& view, std::size_t hidden_bytes) {
  const std::size_t negligible =
      view.type == ElementType::string ? 0 : 1024;  // a string may be of any length
  return hidden_bytes > negligible && hidden_bytes > 3 * byte_size(view.type, view.size());
}

/// All that one run in flight changes. It is used again, with its memory, by a later run.
struct RunState {
  RunState(const Program& code, const Limits& allowed, Executor* threads, bool recycle)
      : program(code),
        limits(allowed),
        executor(threads),
        pool(std::make_shared<BufferPool>(limits.memory, recycle)),
        scratch([this](std::size_t bytes) { return pool->check(bytes); }),
        values(program.initial),
        views(program.view_count) {}
  RunState(const RunState&) = delete;
  RunState& operator=(const RunState&) = delete;
  ~RunState() { pool->stop_recycling(); }  // results may outlive it, and they keep the pool alive

  /// The shape must have passed `checked_count`.
  Result<Tensor> make_tensor(ElementType type, const Shape& shape) {
    TYKE_TRY(check_rank(shape, limits.rank));
    const std::size_t bytes = byte_size(type, shape.count());
    if (type == ElementType::string) {
      TYKE_TRY(pool->check(bytes));
      return Tensor::allocate(type, shape);
    }
    TYKE_ASSIGN(std::shared_ptr<void> memory, pool->take(bytes));
    void* const data = memory.get();
    return Tensor({type, shape, data}, std::move(memory));
  }

  /// Counts bytes that are not the pool's towards the memory limit, while the value lives.
  [[gnu::noinline]] Status count_heap(Value& value, std::uint64_t bytes) {
    TYKE_ASSIGN(std::shared_ptr<void> token, pool->take(0, bytes));
    value.hold(std::move(token));
    return {};
  }

  bool needs(const Step& step) const {
    return wanted.empty() || std::ranges::any_of(step.outputs, [&](Slot slot) { return wanted[slot]; });
  }

  const Program& program;
  Limits limits;
  Executor* executor;
  std::shared_ptr<BufferPool> pool;
  GrowingScratch scratch;
  std::vector<Value> values;  ///< By slot.
  std::vector<TensorView> views;

  // Of the current run.
  Watchdog watchdog;
  std::uint64_t trips = 0;
  std::vector<const Tensor*>
      destinations;  ///< By slot, the host's memory to compute into; empty if none is given.
  std::vector<const Tensor*> host_buffers;  ///< The output buffers that have elements, by address.
  std::vector<bool> wanted;  ///< By slot, whether an output that was asked for needs it. Empty if all are.
  std::vector<bool> asked_outputs;  ///< By position.
  std::vector<NodeTime>* profile = nullptr;
  double profiled_seconds = 0;
  const Node* failed_node = nullptr;  ///< After a failed step: its node, or the outermost that holds it.
  std::function<Status(const Step&, const Call&, const Status&)> observer;  ///< Sees each step's outcome.
};

}  // namespace tyke::detail
