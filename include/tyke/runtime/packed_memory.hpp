#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>

#include "tyke/core/tensor.hpp"
#include "tyke/platform/pages.hpp"

namespace tyke::detail {

/// Memory for what kernels prepare. A large model's comes from blocks of huge pages, which are several times
/// quicker to touch first and need fewer address translations when weights stream.
class PackedMemory {
 public:
  [[gnu::noinline]] Result<std::shared_ptr<void>> allocate(std::size_t bytes) {
    total_ += bytes;
    if (total_ < 2 * huge_page || bytes == 0 || bytes > max_elements) return allocate_bytes(bytes);
    bytes = round_up(bytes, buffer_alignment);
    if (bytes > size_ - used_ &&
        !start_block(round_up(std::max(bytes, std::min(2 * total_, largest_block)), huge_page))) {
      return allocate_bytes(bytes);
    }
    used_ += bytes;
    return std::shared_ptr<void>(block_, static_cast<std::byte*>(block_.get()) + used_ - bytes);
  }

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20;
  static constexpr std::size_t largest_block = 32 * huge_page;

  /// What is left of a block is never touched, and so takes no memory.
  bool start_block(std::size_t bytes) {
    constexpr std::align_val_t alignment{huge_page};
    void* const memory = ::operator new(bytes, alignment, std::nothrow);
    if (memory == nullptr) return false;
    block_.reset(memory, [](void* block) { ::operator delete(block, alignment); });
    prefer_huge_pages(memory, bytes);
    size_ = bytes;
    used_ = 0;
    return true;
  }

  std::shared_ptr<void> block_;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
  std::size_t total_ = 0;
};

}  // namespace tyke::detail
