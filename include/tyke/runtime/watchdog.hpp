#pragma once

#include <atomic>
#include <chrono>

#include "tyke/runtime/options.hpp"

namespace tyke::detail {

/// Ends work that is cancelled or out of time.
class Watchdog {
 public:
  Watchdog() = default;
  Watchdog(const Limits& limits, const std::atomic<bool>* cancel)
      : cancel_(cancel), allowed_(limits.time), start_(has_deadline() ? Clock::now() : Clock::time_point()) {}

  bool armed() const { return cancel_ != nullptr || has_deadline(); }
  bool expired() const { return (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed)) || late(); }
  Status check() const { return expired() ? failure() : Status(); }

  /// Why it has expired.
  [[gnu::noinline]] Status failure() const {
    return fail(Code::run_failed, late() ? "passed the time limit of {} ms" : "cancelled", allowed_.count());
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool has_deadline() const { return allowed_.count() > 0; }
  bool late() const {
    return has_deadline() && std::chrono::floor<std::chrono::milliseconds>(Clock::now() - start_) >= allowed_;
  }

  const std::atomic<bool>* cancel_ = nullptr;
  std::chrono::milliseconds allowed_{0};
  Clock::time_point start_;
};

}  // namespace tyke::detail
