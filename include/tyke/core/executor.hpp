#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/core/function_ref.hpp"

namespace tyke {

/// Runs a kernel's tasks on threads. A host can supply its own.
class Executor {
 public:
  using Task = FunctionRef<void(std::size_t index, std::size_t worker)>;

  /// How many tasks can run at once; at least 1, and constant.
  virtual std::size_t concurrency() const = 0;

  /// Calls `task` for each index in [0, count) and returns when all have finished. `worker` is below
  /// `concurrency()`, and differs between tasks of this call that run at the same time. Several threads may
  /// call this at once; tasks never do.
  virtual void run(std::size_t count, Task task) = 0;

 protected:
  ~Executor() = default;
};

namespace detail {

using RangeTask = FunctionRef<void(std::size_t begin, std::size_t end, std::size_t worker)>;

/// Covers [0, count) with ranges, on one thread unless the work repays waking others.
[[gnu::noinline]] inline void parallel_for(Executor* executor, std::size_t count, std::size_t item_cost,
                                           RangeTask task) {
  constexpr std::size_t least_cost_of_a_range = 16384;
  constexpr std::size_t ranges_per_worker = 4;  // evens out workers that start late or are interrupted
  const std::size_t workers = executor != nullptr ? executor->concurrency() : 1;
  const std::size_t least_items =
      std::max<std::size_t>(least_cost_of_a_range / std::max<std::size_t>(item_cost, 1), 1);
  std::size_t ranges = std::min(count / least_items, workers * ranges_per_worker);
  if (workers == 1 || ranges <= 1) {
    if (count != 0) task(0, count, 0);
    return;
  }
  if (ranges > workers) ranges -= ranges % workers;
  const auto start = [&](std::size_t range) {
    return range * (count / ranges) + std::min(range, count % ranges);
  };
  executor->run(ranges,
                [&](std::size_t range, std::size_t worker) { task(start(range), start(range + 1), worker); });
}

}  // namespace detail
}  // namespace tyke
