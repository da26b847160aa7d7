#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tyke/runtime/run_state.hpp"

namespace tyke::detail {

/// The run states of a session that no run is using. Only runs that overlap take a lock.
class IdleStates {
 public:
  IdleStates() = default;
  IdleStates(const IdleStates&) = delete;
  IdleStates& operator=(const IdleStates&) = delete;
  ~IdleStates() { take_spare().reset(); }

  /// Null if there is none.
  std::unique_ptr<RunState> take() {
    std::unique_ptr<RunState> state = take_spare();
    if (state) return state;
    const std::scoped_lock lock(mutex_);
    if (others_.empty()) return state;
    state = std::move(others_.back());
    others_.pop_back();
    return state;
  }

  void put(std::unique_ptr<RunState> state) {
    state.reset(spare_.exchange(state.release()));
    if (!state) return;
    const std::scoped_lock lock(mutex_);
    others_.push_back(std::move(state));
  }

  void clear() {
    take_spare().reset();
    std::vector<std::unique_ptr<RunState>> released;  // and freed once the lock is open again
    const std::scoped_lock lock(mutex_);
    released.swap(others_);
  }

 private:
  std::unique_ptr<RunState> take_spare() { return std::unique_ptr<RunState>(spare_.exchange(nullptr)); }

  std::atomic<RunState*> spare_{nullptr};  // owned
  std::mutex mutex_;
  std::vector<std::unique_ptr<RunState>> others_;
};

}  // namespace tyke::detail
