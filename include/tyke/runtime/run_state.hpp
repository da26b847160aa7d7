#pragma once

#include <atomic>
#include <chrono>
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

namespace tyke::detail {

/// Ends work that is cancelled or out of time.
class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;

  Watchdog() = default;
  Watchdog(const Limits& limits, const std::atomic<bool>* cancel)
      : cancel_(cancel),
        allowed_(limits.time),
        start_(allowed_.count() > 0 ? Clock::now() : Clock::time_point()) {}

  Status check() const {
    if (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed))
      return fail(Code::run_failed, "cancelled");
    if (allowed_.count() <= 0 ||
        std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start_) < allowed_)
      return {};
    return fail(Code::run_failed, "passed the time limit of {} ms", allowed_.count());
  }

 private:
  const std::atomic<bool>* cancel_ = nullptr;
  std::chrono::milliseconds allowed_{0};
  Clock::time_point start_;
};

/// All that one run in flight changes. It is used again, with its memory, by a later run.
struct RunState {
  [[gnu::cold]] RunState(const Program& code, const Limits& allowed, Executor* threads, bool recycle)
      : program(code),
        limits(allowed),
        executor(threads),
        pool(std::make_shared<BufferPool>(limits.memory, recycle)),
        scratch([this](std::size_t bytes) { return pool->check(bytes); }),
        values(program.initial),
        views(program.view_count) {}
  RunState(const RunState&) = delete;
  RunState& operator=(const RunState&) = delete;

  Status check_rank(const Shape& shape) const {
    if (shape.rank() <= limits.rank) return {};
    return fail(Code::run_failed, "shape {} passes the rank limit of {}", shape, limits.rank);
  }

  /// The shape must have passed `checked_count`.
  Result<Tensor> make_tensor(ElementType type, const Shape& shape) {
    TYKE_TRY(check_rank(shape));
    const std::size_t bytes = byte_size(type, shape.count());
    if (type == ElementType::string) {
      TYKE_TRY(pool->check(bytes));
      return Tensor::allocate(type, shape);
    }
    TYKE_ASSIGN(std::shared_ptr<void> memory, pool->take(bytes));
    void* const data = memory.get();
    return Tensor({type, shape, data}, std::move(memory));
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
  std::vector<NodeTime>* profile = nullptr;
  double profiled_seconds = 0;
  std::function<Status(const Step&, const Call&, const Status&)> observer;  ///< Sees each step's outcome.
};

}  // namespace tyke::detail
