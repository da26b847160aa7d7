#include "tyke/platform/cpu_quota.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace {

/// The cores by quota on a system that has just these files.
std::size_t cores_with(const std::map<std::string, std::string>& files) {
  const auto root = std::filesystem::temp_directory_path() / ("tyke-quota-" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const std::size_t cores = tyke::detail::cores_by_quota(root.string());
  std::filesystem::remove_all(root);
  return cores;
}

TEST_CASE("a container's CPU quota limits the cores") {
  CHECK(cores_with({}) == SIZE_MAX);
  CHECK(cores_with({{"sys/fs/cgroup/cpu.max", "max 100000\n"}}) == SIZE_MAX);
  CHECK(cores_with({{"sys/fs/cgroup/cpu.max", "150000 100000\n"}}) == 2);
  CHECK(cores_with({{"sys/fs/cgroup/cpu.max", "1000 100000\n"}}) == 1);
  CHECK(cores_with({{"proc/self/cgroup", "1:name=systemd:/\n0::/pod/job\n"},
                    {"sys/fs/cgroup/pod/cpu.max", "300000 100000\n"},
                    {"sys/fs/cgroup/pod/job/cpu.max", "800000 100000\n"}}) == 3);
  for (const auto& [quota, cores] : {std::pair{"-1\n", SIZE_MAX}, {"400000\n", 4}}) {
    CHECK(cores_with({{"sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota},
                      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}) == cores);
  }
}

}  // namespace
