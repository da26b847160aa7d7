#pragma once

#if !defined(_WIN32)

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include "tyke/platform/file_facts.hpp"

namespace tyke::detail::os {

inline constexpr const char* separators = "/";

// Each of these three gives a descriptor, or -1.

inline int open_to_read(const std::string& path) {
  return ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // a FIFO must not block
}
inline int open_device(const std::string& path) { return ::open(path.c_str(), O_WRONLY | O_CLOEXEC); }

/// Fails if the file exists.
inline int create_file(const std::string& path, unsigned permissions) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
}

inline bool close_file(int descriptor) { return ::close(descriptor) == 0; }

inline FileFacts facts_from(const struct stat& facts) {
  const FileKind kind = S_ISREG(facts.st_mode)   ? FileKind::regular
                        : S_ISDIR(facts.st_mode) ? FileKind::folder
                                                 : FileKind::other;
  return {kind, static_cast<std::uint64_t>(facts.st_size), facts.st_mode & 0777U};
}

inline FileFacts facts_of(int descriptor) {
  struct stat facts{};
  return ::fstat(descriptor, &facts) == 0 ? facts_from(facts) : FileFacts{};
}

inline FileFacts facts_of(const std::string& path, bool follow_link) {
  struct stat facts{};
  const int failed = follow_link ? ::stat(path.c_str(), &facts) : ::lstat(path.c_str(), &facts);
  return failed == 0 ? facts_from(facts) : FileFacts{};
}

// Each of these two gives the number of bytes that it moved, or -1.

inline std::ptrdiff_t read_at(int descriptor, std::size_t offset, void* target, std::size_t bytes) {
  return ::pread(descriptor, target, bytes, static_cast<off_t>(offset));
}
inline std::ptrdiff_t write_some(int descriptor, const void* source, std::size_t bytes) {
  return ::write(descriptor, source, bytes);
}

/// Null after a failure. The mapping outlives the descriptor.
inline char* map_file(int descriptor, std::size_t bytes) {
  void* const mapping = ::mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
  return mapping != MAP_FAILED ? static_cast<char*>(mapping) : nullptr;
}
inline void unmap_file(char* mapping, std::size_t bytes) { ::munmap(mapping, bytes); }

/// Gives back the memory of the pages that a part of a mapping touches. They can still be read.
inline void drop_pages([[maybe_unused]] char* mapping, [[maybe_unused]] std::size_t offset,
                       [[maybe_unused]] std::size_t bytes) {
#if !defined(__wasm__)
  const std::size_t skew = offset % static_cast<std::size_t>(::getpagesize());
  ::madvise(mapping + offset - skew, bytes + skew, MADV_DONTNEED);
#endif
}

inline void remove_file(const std::string& path) { ::unlink(path.c_str()); }
inline bool replace_file(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

/// The absolute path with its links resolved; empty if there is no such file.
inline std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(::realpath(path.c_str(), nullptr), std::free);
  return resolved ? resolved.get() : "";
}

/// What a link holds; empty for anything else.
inline std::string link_target(const std::string& path) {
  std::string target(PATH_MAX, '\0');
  const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
  target.resize(length > 0 ? static_cast<std::size_t>(length) : 0);
  return target;
}

inline bool is_absolute(const std::string& path) { return path.starts_with('/'); }
inline int process_number() { return ::getpid(); }

}  // namespace tyke::detail::os

#endif
