#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "tyke/core/message.hpp"
#include "tyke/platform/files.hpp"

namespace tyke::detail {

/// A regular file, mapped into memory for reading.
class InputFile {
 public:
  InputFile() = default;
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() {
    if (mapping_ != nullptr) os::unmap_file(mapping_, size_);
    close();
  }

  /// `code` is the failure for a file that is missing or cannot be opened.
  static Result<std::shared_ptr<InputFile>> open(const std::string& path, Code code = Code::bad_argument) {
    const auto refuse = [&](Code reason, const char* why) {
      return fail_long(reason, "cannot read '{}': {}", path, why);
    };
    auto file = std::make_shared<InputFile>();
    file->descriptor_ = os::open_to_read(path);
    const int error = errno;
    const os::FileFacts facts =
        file->descriptor_ >= 0 ? os::facts_of(file->descriptor_) : os::facts_of(path, true);
    if (facts.kind == os::FileKind::folder) return refuse(code, "it is a folder");
    if (file->descriptor_ < 0) return refuse(code, std::strerror(error));
    if (facts.kind != os::FileKind::regular) return refuse(code, "it is no regular file");
    if (facts.size > PTRDIFF_MAX)
      return refuse(Code::run_failed, "it is larger than this system's memory can be");
    file->size_ = static_cast<std::size_t>(facts.size);
    if (file->size_ == 0) return file;
    file->mapping_ = os::map_file(file->descriptor_, file->size_);
    if (file->mapping_ == nullptr) return refuse(Code::run_failed, std::strerror(errno));
    return file;
  }

  std::string_view bytes() const { return {mapping_, size_}; }

  /// Copies a part of `bytes()` without touching the mapping, whose pages would count as the process's
  /// memory.
  Status copy(std::string_view part, void* target) const {
    for (std::size_t done = 0; done < part.size();) {
      const std::ptrdiff_t count = os::read_at(descriptor_, offset_of(part) + done,
                                               static_cast<char*>(target) + done, part.size() - done);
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
    if (!part.empty()) os::drop_pages(mapping_, offset_of(part), part.size());
  }

  /// Ends `copy`, and keeps the mapping.
  void close() {
    if (descriptor_ >= 0) os::close_file(descriptor_);
    descriptor_ = -1;
  }

 private:
  std::size_t offset_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - mapping_);
  }

  int descriptor_ = -1;
  char* mapping_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace tyke::detail
