#pragma once

#include <cstddef>
#include <span>

#include "tyke/core/tensor_view.hpp"

namespace tyke::detail {

/// A stack of temporary memory over a buffer aligned to `buffer_alignment`.
class Scratch {
 public:
  /// Serves a request that lies past the buffer's end, `offset` bytes up the stack.
  using Overflow = Result<void*> (*)(Scratch& scratch, std::size_t offset, std::size_t bytes);

  explicit Scratch(std::span<std::byte> buffer = {}, Overflow overflow = nullptr)
      : buffer_(buffer), overflow_(overflow) {}

  /// Aligned, uninitialised memory that lasts until the innermost `Scope` ends.
  [[gnu::noinline]] Result<void*> take(std::size_t count, std::size_t element_bytes) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, element_bytes, &bytes) || bytes / 8 > max_elements) {
      return fail(Code::run_failed, "out of memory: cannot allocate scratch for {} elements", count);
    }
    bytes = round_up(std::max<std::size_t>(bytes, 1), buffer_alignment);
    void* memory = nullptr;
    if (used_ + bytes <= buffer_.size()) {
      memory = buffer_.data() + used_;
    } else if (overflow_ != nullptr) {
      TYKE_ASSIGN(memory, overflow_(*this, used_, bytes));
    } else {
      return fail(Code::run_failed, "needs {} bytes of scratch, but has {}", used_ + bytes, buffer_.size());
    }
    used_ += bytes;
    peak_ = std::max(peak_, used_);
    return memory;
  }

  /// The most that was in use at once.
  std::size_t peak() const { return peak_; }

  /// Gives back, when it ends, all that was taken during its life.
  class Scope {
   public:
    explicit Scope(Scratch& scratch) : scratch_(scratch), used_(scratch.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { scratch_.used_ = used_; }

   private:
    Scratch& scratch_;
    std::size_t used_;
  };

 protected:
  std::size_t capacity() const { return buffer_.size(); }

  /// Starts afresh on another buffer. Nothing may be in use.
  void reset(std::span<std::byte> buffer) {
    buffer_ = buffer;
    peak_ = 0;
  }

 private:
  std::span<std::byte> buffer_;
  Overflow overflow_;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

}  // namespace tyke::detail
