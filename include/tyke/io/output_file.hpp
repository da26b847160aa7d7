#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "tyke/core/message.hpp"

namespace tyke {
namespace detail {

/// A file that appears whole at `commit`, or not at all. A device or pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path) : path_(std::move(path)) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }

  std::size_t size() const { return size_; }

  [[gnu::cold]] Status write(std::string_view bytes) {
    if (descriptor_ < 0) TYKE_TRY(open());
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return failure();
      bytes.remove_prefix(static_cast<std::size_t>(count));
      size_ += static_cast<std::size_t>(count);
    }
    return {};
  }

  [[gnu::cold]] Status commit() {
    TYKE_TRY(write({}));
    if (::close(std::exchange(descriptor_, -1)) != 0) return failure();
    if (!temporary_.empty() && std::rename(temporary_.c_str(), path_.c_str()) != 0) return failure();
    temporary_.clear();
    return {};
  }

 private:
  Status failure() const {
    return fail_long(Code::run_failed, "cannot write '{}': {}", path_, std::strerror(errno));
  }

  Status open() {
    struct stat facts{};
    const bool exists = ::stat(path_.c_str(), &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) {
      descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
      return descriptor_ < 0 ? failure() : Status();
    }
    const std::string folder = path_.substr(0, path_.rfind('/') + 1);
    for (int attempt = 0;; ++attempt) {
      const std::string name = formatted("{}.tyke-{}-{}.tmp", folder, ::getpid(), attempt);
      descriptor_ =
          ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? facts.st_mode & 0777 : 0666);
      if (descriptor_ >= 0) {
        temporary_ = name;
        return {};
      }
      if (errno != EEXIST) return failure();
    }
  }

  std::string path_;
  std::string temporary_;
  int descriptor_ = -1;
  std::size_t size_ = 0;
};

}  // namespace detail

/// Writes a file whole or not at all: a failure leaves what was at `path` before.
inline Status write_file(const std::string& path, std::string_view bytes) {
  detail::OutputFile file(path);
  TYKE_TRY(file.write(bytes));
  return file.commit();
}

}  // namespace tyke
