#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "tyke/core/message.hpp"

namespace tyke::detail {

/// A regular file, mapped into memory for reading.
class InputFile {
 public:
  InputFile() = default;
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() {
    if (mapping_ != nullptr) ::munmap(mapping_, size_);
    close();
  }

  /// `code` is the failure for a file that is missing or cannot be opened.
  static Result<std::shared_ptr<InputFile>> open(const std::string& path, Code code = Code::bad_argument) {
    const auto refuse = [&](Code reason, const char* why) {
      return fail_long(reason, "cannot read '{}': {}", path, why);
    };
    auto file = std::make_shared<InputFile>();
    file->descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // a FIFO must not block
    struct stat facts{};
    if (file->descriptor_ < 0 || ::fstat(file->descriptor_, &facts) != 0)
      return refuse(code, std::strerror(errno));
    if (!S_ISREG(facts.st_mode))
      return refuse(code, S_ISDIR(facts.st_mode) ? "it is a folder" : "it is no regular file");
    file->size_ = static_cast<std::size_t>(facts.st_size);
    if (file->size_ == 0) return file;
    void* const mapping = ::mmap(nullptr, file->size_, PROT_READ, MAP_PRIVATE, file->descriptor_, 0);
    if (mapping == MAP_FAILED) return refuse(Code::run_failed, std::strerror(errno));
    file->mapping_ = static_cast<char*>(mapping);
    return file;
  }

  std::string_view bytes() const { return {mapping_, size_}; }

  /// Copies a part of `bytes()` without touching the mapping, whose pages would count as the process's
  /// memory.
  Status copy(std::string_view part, void* target) const {
    for (std::size_t done = 0; done < part.size();) {
      const auto offset = static_cast<off_t>(part.data() + done - mapping_);
      const ssize_t count =
          ::pread(descriptor_, static_cast<char*>(target) + done, part.size() - done, offset);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0)
        return fail(Code::run_failed, "reading a file failed: {}",
                    count < 0 ? std::strerror(errno) : "it shrank");
      done += static_cast<std::size_t>(count);
    }
    return {};
  }

  /// Gives back the memory of the pages that a part of `bytes()` touches. They can still be read.
  void release(std::string_view part) const {
    if (part.empty()) return;
    const std::size_t skew =
        static_cast<std::size_t>(part.data() - mapping_) % static_cast<std::size_t>(::getpagesize());
    ::madvise(mapping_ + (part.data() - mapping_) - skew, part.size() + skew, MADV_DONTNEED);
  }

  /// Ends `copy`, and keeps the mapping.
  void close() {
    if (descriptor_ >= 0) ::close(descriptor_);
    descriptor_ = -1;
  }

 private:
  int descriptor_ = -1;
  char* mapping_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace tyke::detail
