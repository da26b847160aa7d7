#pragma once

#include <cstddef>

#include "tyke/core/executor.hpp"
#include "tyke/platform/float_mode.hpp"

namespace tyke::detail {

/// Runs tasks on another executor, each in the `FloatMode` of the thread that gave them.
class ModeSharingExecutor final : public Executor {
 public:
  explicit ModeSharingExecutor(Executor& workers) : workers_(workers) {}

  std::size_t concurrency() const override { return workers_.concurrency(); }

  void run(std::size_t count, Task task) override {
    const FloatMode mode = FloatMode::current();
    workers_.run(count, [&](std::size_t index, std::size_t worker) {
      const FloatModeScope scope(mode);
      task(index, worker);
    });
  }

 private:
  Executor& workers_;
};

}  // namespace tyke::detail
