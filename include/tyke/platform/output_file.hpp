#pragma once

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tyke/core/message.hpp"
#include "tyke/platform/interrupts.hpp"
#include "tyke/platform/paths.hpp"

namespace tyke::detail {

/// A file that appears whole at `commit`, or not at all: it is written under a temporary name, and renamed. A
/// link stays, and the file that it leads to is replaced. A device or pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path) : path_(std::move(path)), destination_(destination_of(path_)) {
    // What a link in /proc leads to may have no name to rename to.
    const os::FileFacts facts = os::facts_of(destination_, false);
    permissions_ = facts.permissions;
    direct_ = facts.kind != os::FileKind::missing ? facts.kind != os::FileKind::regular
                                                  : os::facts_of(path_, true).kind != os::FileKind::missing;
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (descriptor_ >= 0) os::close_file(descriptor_);
    if (!temporary_.empty()) os::remove_file(temporary_);
  }

  std::size_t size() const { return size_; }

  /// The file that `commit` replaces, as `destination_of` spells it; empty for a device or pipe.
  std::string destination() const { return direct_ ? "" : destination_; }

  Status write(std::string_view bytes) {
    constexpr std::size_t chunk = std::size_t{16} << 20;  // so that an interrupt is noticed soon
    if (descriptor_ < 0) TYKE_TRY(open());
    while (!bytes.empty()) {
      TYKE_TRY(check_interrupt());
      const std::ptrdiff_t count = os::write_some(descriptor_, bytes.data(), std::min(bytes.size(), chunk));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) return failure();
      bytes.remove_prefix(static_cast<std::size_t>(count));
      size_ += static_cast<std::size_t>(count);
    }
    return {};
  }

  /// Ends the writing. After it a full disk can no longer make `commit` fail.
  Status close() {
    if (closed_) return {};
    TYKE_TRY(write({}));
    if (!os::close_file(std::exchange(descriptor_, -1))) return failure();
    closed_ = true;
    return check_interrupt();
  }

  Status commit() {
    TYKE_TRY(close());
    if (!temporary_.empty() && !os::replace_file(temporary_, destination_)) return failure();
    temporary_.clear();
    delay_.reset();
    return {};
  }

 private:
  Status failure(int error = errno) const {
    return fail_long(Code::run_failed, "cannot write '{}': {}", path_, std::strerror(error));
  }
  Status check_interrupt() const { return InterruptDelay::interrupted() ? failure(EINTR) : Status(); }

  Status open() {
    TYKE_TRY(check_interrupt());
    if (direct_) {
      descriptor_ = os::open_device(path_);
      return descriptor_ < 0 ? failure() : Status();
    }
    static constinit std::atomic<unsigned> files_made{0};
    delay_.emplace();
    while (true) {
      const std::string name =
          formatted("{}.tyke-{}-{}.tmp", folder_of(destination_), os::process_number(), files_made++);
      descriptor_ = os::create_file(name, permissions_);
      if (descriptor_ >= 0) {
        temporary_ = name;
        return {};
      }
      if (errno != EEXIST) return failure();
    }
  }

  std::string path_;
  std::string destination_;
  std::string temporary_;
  std::optional<InterruptDelay> delay_;  // while the temporary file exists
  unsigned permissions_ = 0666;
  bool direct_ = false;
  bool closed_ = false;
  int descriptor_ = -1;
  std::size_t size_ = 0;
};

}  // namespace tyke::detail
