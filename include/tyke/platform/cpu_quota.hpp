#pragma once

// How much CPU time a Linux container gives its processes.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace tyke::detail {

/// The start of a small file; empty if there is none.
inline std::string start_of_file(const std::string& path) {
  std::string text(4096, '\0');
  std::FILE* const file = std::fopen(path.c_str(), "r");
  text.resize(file != nullptr ? std::fread(text.data(), 1, text.size(), file) : 0);
  if (file != nullptr) std::fclose(file);
  return text;
}

/// The cores, rounded up, that "QUOTA PERIOD" allows. A quota of "max" or -1 is none, and gives SIZE_MAX.
inline std::size_t cores_in_quota(const std::string& text) {
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);
  const long long period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? static_cast<std::size_t>((quota - 1) / period + 1) : SIZE_MAX;
}

/// The tightest quota of this process's control group and those above it, or SIZE_MAX. Tests give a `root`.
inline std::size_t cores_by_quota(const std::string& root = "") {
  const std::string groups = root + "/sys/fs/cgroup";
  std::size_t cores = cores_in_quota(start_of_file(groups + "/cpu/cpu.cfs_quota_us") +
                                     start_of_file(groups + "/cpu/cpu.cfs_period_us"));

  const std::string lines = "\n" + start_of_file(root + "/proc/self/cgroup");
  const std::size_t line = lines.find("\n0::");  // that of the second version
  std::string group =
      line != std::string::npos ? lines.substr(line + 4, lines.find('\n', line + 1) - line - 4) : "";
  while (true) {
    cores = std::min(cores, cores_in_quota(start_of_file(groups + group + "/cpu.max")));
    const std::size_t slash = group.rfind('/');
    if (slash == std::string::npos) return cores;
    group.resize(slash);
  }
}

}  // namespace tyke::detail
