#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "tyke/core/scratch.hpp"
#include "tyke/core/tensor.hpp"

namespace tyke::detail {

/// Scratch on the heap. What does not fit is allocated apart, and `settle` then makes one buffer for it all.
class GrowingScratch : public Scratch {
 public:
  /// Says whether the scratch may grow to so many bytes.
  using Permit = std::function<Status(std::size_t bytes)>;

  explicit GrowingScratch(Permit permit = {}) : Scratch({}, overflow), permit_(std::move(permit)) {}

  /// Call while nothing is in use.
  void settle() {
    if (extras_.empty()) return;
    extras_.clear();
    buffer_.reset();
    const std::size_t bytes = peak() + peak() / 4;  // with room for a cache that grows at each step
    const Result<std::shared_ptr<void>> larger = allocate_bytes(bytes);
    if (larger.ok()) buffer_ = *larger;
    reset({static_cast<std::byte*>(buffer_.get()), larger.ok() ? bytes : 0});
  }

 private:
  struct Extra {
    std::size_t offset;
    std::size_t bytes;
    std::shared_ptr<void> memory;
  };

  static Result<void*> overflow(Scratch& scratch, std::size_t offset, std::size_t bytes) {
    auto& self = static_cast<GrowingScratch&>(scratch);
    std::vector<Extra>& extras = self.extras_;
    // Those that reach past this offset belong to scopes that have ended.
    while (!extras.empty() && extras.back().offset + extras.back().bytes > offset) extras.pop_back();
    if (self.permit_) TYKE_TRY(self.permit_(offset + bytes));
    TYKE_ASSIGN(std::shared_ptr<void> memory, allocate_bytes(bytes));
    extras.push_back({offset, bytes, std::move(memory)});
    return extras.back().memory.get();
  }

  Permit permit_;
  std::shared_ptr<void> buffer_;
  std::vector<Extra> extras_;
};

}  // namespace tyke::detail
