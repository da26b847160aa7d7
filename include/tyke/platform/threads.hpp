#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>

#if defined(__linux__)
#include <sched.h>
#endif
#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#include <unistd.h>
#endif

#include "tyke/platform/cpu_quota.hpp"

namespace tyke::detail {

#if defined(__wasm__) && !defined(__wasm_atomics__)
inline constexpr bool has_threads = false;
#else
inline constexpr bool has_threads = true;
#endif

/// The cores that this thread may run on, and that its container's quota can keep busy.
inline std::size_t available_cores() {
#if defined(__linux__)
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    return std::min(static_cast<std::size_t>(CPU_COUNT(&cores)), cores_by_quota());
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

/// Tells the CPU that this thread is waiting in a loop.
inline void pause_spinning() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#endif
}

/// Differs between a process and its child by `fork`. Only the first call asks the system.
inline int process_id() {
#if defined(__unix__) || defined(__APPLE__)
  static constinit std::atomic<int> id{0};
  if (id.load(std::memory_order_relaxed) == 0) {
    if (::pthread_atfork(nullptr, nullptr, [] { id = ::getpid(); }) != 0) return ::getpid();
    id = ::getpid();
  }
  return id.load(std::memory_order_relaxed);
#else
  return 1;
#endif
}

}  // namespace tyke::detail
