#pragma once

#if !defined(_WIN32)
#include <sys/resource.h>
#endif

#include <cstdint>
#include <fstream>
#include <string>

namespace tyke::detail {

/// The most memory that this process has had resident, or 0 on Windows.
inline std::uint64_t peak_resident_bytes() {
  // On Linux `getrusage` also counts the process that started this one.
  std::ifstream status("/proc/self/status");
  std::uint64_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kilobytes) return kilobytes * 1024;
  }
#if defined(_WIN32)
  return 0;
#else
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
#if defined(__APPLE__)
  return static_cast<std::uint64_t>(usage.ru_maxrss);
#else
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
#endif
#endif
}

}  // namespace tyke::detail
