#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "tyke/core/executor.hpp"
#include "tyke/platform/threads.hpp"

namespace tyke {

/// An `Executor` whose caller works too. Its threads start at first use, spin briefly between jobs, since the
/// next node's is usually microseconds away, and then sleep. While it is busy other callers work alone.
/// In the child of a `fork` it starts new threads.
class ThreadPool final : public Executor {
 public:
  static constexpr std::size_t max_threads = detail::has_threads ? 1024 : 1;

  /// `threads` counts the caller; 0 means one for each available core.
  explicit ThreadPool(std::size_t threads = 0)
      : shares_(std::min(threads != 0 ? threads : detail::available_cores(), max_threads)) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    if (owner_ != 0 && owner_ != detail::process_id()) forget_threads();
    stopping_ = true;
    publish(generation_step);
    for (std::thread& thread : threads_) thread.join();
  }

  std::size_t concurrency() const override { return shares_.size(); }

  void run(std::size_t count, Task task) override {
    if (count <= 1 || shares_.size() == 1 || busy_.exchange(true, std::memory_order_acquire)) {
      for (std::size_t index = 0; index < count; ++index) task(index, 0);
      return;
    }
    if (owner_ != detail::process_id()) start_threads();
    for (std::size_t worker = 0; worker < shares_.size(); ++worker) {
      shares_[worker].next.store(count * worker / shares_.size(), std::memory_order_relaxed);
      shares_[worker].end = count * (worker + 1) / shares_.size();
    }
    task_ = &task;
    publish(generation_step + open);
    work(0);
    state_.fetch_sub(open);
    for (unsigned spins = 0; (state_.load(std::memory_order_acquire) & (open - 1)) != 0; ++spins)
      relax(spins);
    busy_.store(false, std::memory_order_release);
  }

 private:
  /// The indices that one worker takes first, so that from job to job it meets data that its cache holds.
  struct alignas(128) Share {
    std::atomic<std::size_t> next{0};
    std::size_t end = 0;
  };

  // `state_` holds the job's number, whether workers may still join it, and how many are in it.
  static constexpr std::uint32_t open = 1U << 11;
  static constexpr std::uint32_t generation_step = open << 1;
  static constexpr std::chrono::microseconds spin_time{500};

  /// Yields now and then, in case the thread that is waited for needs this core.
  static void relax(unsigned spins) {
    if (spins % 256 == 255) std::this_thread::yield();
    detail::pause_spinning();
  }

  /// If the system refuses a thread, the others take its shares.
  void start_threads() {
    if (owner_ != 0) forget_threads();
    owner_ = detail::process_id();
#if defined(__cpp_exceptions)
    try {
#endif
      while (threads_.size() + 1 < shares_.size())
        threads_.emplace_back(&ThreadPool::serve, this, threads_.size() + 1);
#if defined(__cpp_exceptions)
    } catch (const std::exception&) {
      return;
    }
#endif
  }

  /// The child of a `fork` has none of the threads, but its copies of the mutex and the condition variable
  /// still count them. Joining those threads or destroying these would wait for ever, so new objects
  /// overwrite them.
  void forget_threads() {
    for (std::thread& thread : threads_) std::construct_at(&thread);
    threads_.clear();
    std::construct_at(&mutex_);
    std::construct_at(&wake_);
    sleepers_ = 0;
    state_ = 0;
  }

  void publish(std::uint32_t change) {
    state_.fetch_add(change);
    if (sleepers_.load() == 0) return;
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }

  void work(std::size_t worker) {
    for (std::size_t step = 0; step < shares_.size(); ++step) {
      Share& share = shares_[(worker + step) % shares_.size()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::size_t index = share.next.fetch_add(1, std::memory_order_relaxed);
        if (index < share.end) (*task_)(index, worker);
      }
    }
  }

  std::uint32_t await_job_after(std::uint32_t generation) {
    const auto arrived = [&] { return state_.load() / generation_step != generation || stopping_.load(); };
    const auto start = std::chrono::steady_clock::now();
    for (unsigned spins = 1; !arrived(); ++spins) {
      relax(spins);
      if (spins % 64 != 0 || std::chrono::steady_clock::now() - start < spin_time) continue;
      std::unique_lock lock(mutex_);
      ++sleepers_;
      wake_.wait(lock, arrived);
      --sleepers_;
    }
    return state_.load();
  }

  void serve(std::size_t worker) {
    for (std::uint32_t generation = 0; !stopping_.load();) {
      std::uint32_t state = await_job_after(generation);
      while ((state & open) != 0 && !state_.compare_exchange_weak(state, state + 1)) {
      }
      generation = state / generation_step;
      if ((state & open) == 0) continue;
      work(worker);
      state_.fetch_sub(1, std::memory_order_release);
    }
  }

  std::vector<Share> shares_;
  std::vector<std::thread> threads_;
  const Task* task_ = nullptr;
  std::atomic<std::uint32_t> state_{0};
  std::atomic<std::uint32_t> sleepers_{0};
  std::atomic<bool> busy_{false};
  std::atomic<bool> stopping_{false};
  int owner_ = 0;  // the process that started the threads
  std::mutex mutex_;
  std::condition_variable wake_;
};

}  // namespace tyke
