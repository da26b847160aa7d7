#pragma once

#include <unistd.h>

#include <climits>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>

namespace tyke::detail {

/// The absolute path with its links resolved; empty if there is no such file.
inline std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(::realpath(path.c_str(), nullptr), std::free);
  return resolved ? resolved.get() : "";
}

/// With its final slash.
inline std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

inline std::string file_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// The file that writing to `path` reaches, which need not exist yet. Paths to one file give the same text.
inline std::string destination_of(std::string path) {
  constexpr int most_links = 40;
  std::string target(PATH_MAX, '\0');
  for (int link = 0; link < most_links; ++link) {
    const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
    if (length <= 0) break;
    path =
        (target.front() == '/' ? "" : folder_of(path)) + target.substr(0, static_cast<std::size_t>(length));
  }
  const std::string folder = real_path(folder_of(path));
  return folder.empty() ? path : folder + (folder == "/" ? "" : "/") + file_name_of(path);
}

}  // namespace tyke::detail
