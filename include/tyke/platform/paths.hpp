#pragma once

#include <cstddef>
#include <string>

#include "tyke/platform/files.hpp"

namespace tyke::detail {

using os::real_path;

/// With its final slash.
inline std::string folder_of(const std::string& path) {
  const std::size_t slash = path.find_last_of(os::separators);
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

inline std::string file_name_of(const std::string& path) {
  return path.substr(path.find_last_of(os::separators) + 1);
}

/// The file that writing to `path` reaches, which need not exist yet. Paths to one file give the same text.
inline std::string destination_of(std::string path) {
  constexpr int most_links = 40;
  for (int link = 0; link < most_links; ++link) {
    const std::string target = os::link_target(path);
    if (target.empty()) break;
    path = (os::is_absolute(target) ? "" : folder_of(path)) + target;
  }
  const std::string folder = real_path(folder_of(path));
  return folder.empty() ? path : folder + (folder.ends_with('/') ? "" : "/") + file_name_of(path);
}

}  // namespace tyke::detail
