#pragma once

// What the program and the drop-in layers ask about their process. Windows gets answers that do no harm.

#if !defined(_WIN32)
#include <pthread.h>
#include <unistd.h>
#endif

#include <cstdint>

namespace tyke::detail {

#if defined(_WIN32)
inline bool errors_go_to_a_terminal() { return false; }
inline std::uint64_t machine_memory_bytes() { return UINT64_MAX; }
inline void call_in_each_forked_child(void (* /*function*/)()) {}
#else
inline bool errors_go_to_a_terminal() { return ::isatty(STDERR_FILENO) != 0; }

inline std::uint64_t machine_memory_bytes() {
  return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

inline void call_in_each_forked_child(void (*function)()) { ::pthread_atfork(nullptr, nullptr, function); }
#endif

}  // namespace tyke::detail
