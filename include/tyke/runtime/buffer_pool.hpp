#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include "tyke/core/tensor_view.hpp"
#include "tyke/platform/pages.hpp"

namespace tyke::detail {

/// The memory of one run's tensors. A buffer comes back when its last tensor goes, from any thread and even
/// after the session, and the next request of its size class gets it while it is still in cache. A class only
/// ever serves itself, so a run finds every buffer here if any earlier one had its shapes. Nothing locks:
/// only one thread at a time may call the members, and buffers come back through an atomic list.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  /// Without `recycle`, buffers have their exact size and are freed when they come back.
  BufferPool(std::uint64_t limit, bool recycle) : limit_(limit), recycle_(recycle) {}
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool() { stop_recycling(); }

  /// Buffers that the host keeps from earlier runs stop counting towards the limit.
  void start_run() {
    collect();
    ++run_;
    in_use_ = 0;
  }

  /// Frees the idle buffers now, and those in use when they come back. Nothing may be taken afterwards.
  void stop_recycling() {
    stopped_ = true;
    free_returned();
    free_older_than(UINT64_MAX);
  }

  /// Fails if so many more bytes would pass the limit.
  Status check(std::uint64_t bytes) {
    collect();
    if (bytes <= limit_ && in_use_ <= limit_ - bytes) return {};
    return fail(Code::run_failed, "{} more bytes, with {} in use, would pass the memory limit of {} bytes",
                bytes, in_use_, limit_);
  }

  /// Aligned, uninitialised memory. While it is in use, so many bytes `elsewhere` count too.
  [[gnu::noinline]] Result<std::shared_ptr<void>> take(std::size_t bytes, std::uint64_t elsewhere = 0) {
    TYKE_ASSIGN(Block* const block, take_block(bytes, elsewhere));
    block->pool = shared_from_this();
    return std::shared_ptr<void>(block->data, [](void* /*data*/) {}, InBlock<char>{block});
  }

 private:
  struct alignas(buffer_alignment) Block {
    alignas(
        std::max_align_t) std::array<std::byte, 48> control;  // of the shared_ptr, which thus needs no heap
    std::shared_ptr<BufferPool> pool;
    Block* next;
    void* data;
    std::size_t size_class;
    std::size_t capacity;
    std::size_t populated;
    std::uint64_t counted;
    std::uint64_t run;
  };

  /// Puts a shared_ptr's control block in a `Block`, and gives that back when the last owner goes.
  template <class T>
  struct InBlock {
    using value_type = T;
    Block* block;

    explicit InBlock(Block* home) : block(home) {}
    template <class Other>
    InBlock(const InBlock<Other>& other) : block(other.block) {}

    T* allocate(std::size_t /*one*/) {
      static_assert(sizeof(T) <= sizeof block->control);
      return reinterpret_cast<T*>(block->control.data());
    }
    void deallocate(T* /*control*/, std::size_t /*one*/) {
      const std::shared_ptr<BufferPool> pool = std::move(block->pool);
      pool->give_back(block);
    }
    friend bool operator==(const InBlock&, const InBlock&) = default;
  };

  // Classes are powers of two, whose untouched pages cost nothing; from 64 MiB they are quarters of an
  // octave, to spare address space.
  static constexpr std::size_t last_whole_octave = 26;
  static constexpr std::size_t class_count = last_whole_octave + 4 * (64 - last_whole_octave) + 1;

  static std::pair<std::size_t, std::size_t> class_and_capacity(std::size_t bytes) {
    const auto octave = static_cast<std::size_t>(std::bit_width(std::max(bytes, buffer_alignment) - 1));
    if (octave <= last_whole_octave) return {octave, std::size_t{1} << octave};
    const std::size_t step = std::size_t{1} << (octave - 3);
    const std::size_t steps = ceil_div(bytes, step);  // 5 to 8
    return {last_whole_octave + 4 * (octave - last_whole_octave - 1) + steps - 4, steps * step};
  }

  Result<Block*> take_block(std::size_t bytes, std::uint64_t elsewhere) {
    const std::uint64_t counted = bytes + elsewhere + sizeof(Block);
    TYKE_TRY(check(counted));
    const auto [size_class, capacity] = class_and_capacity(bytes);
    Block* block = free_[size_class];
    if (block != nullptr) {
      free_[size_class] = block->next;
      idle_bytes_ -= block->capacity;
    } else {
      block = make_block(size_class, recycle_ ? capacity : bytes);
      if (block == nullptr) return fail(Code::run_failed, "out of memory: cannot allocate {} bytes", bytes);
    }
    if (bytes > block->populated && recycle_) populate(*block, bytes);
    block->counted = counted;
    block->run = run_;
    in_use_ += counted;
    return block;
  }

  /// Kernels prefetch where they will write, which is slow on pages that are not mapped yet. A huge buffer is
  /// left to faults, so that a run which is stopped has not waited for it.
  [[gnu::noinline]] static void populate(Block& block, std::size_t bytes) {
    constexpr std::size_t least = std::size_t{32} << 10;
    constexpr std::size_t most = std::size_t{64} << 20;
    const std::size_t fresh = bytes - block.populated;
    if (fresh < least || bytes > most) return;
    populate_pages(static_cast<std::byte*>(block.data) + block.populated, fresh);
    block.populated = bytes;
  }

  [[gnu::noinline]] Block* make_block(std::size_t size_class, std::size_t capacity) {
    // Shapes have changed. If much lies idle, drop what recent runs did not need.
    constexpr std::size_t much = std::size_t{256} << 20;
    constexpr std::uint64_t recent_runs = 4;
    if (idle_bytes_ > much && std::exchange(trimmed_in_run_, run_) != run_)
      free_older_than(run_ - std::min(run_, recent_runs));
    // Large buffers would all start at one offset in a page, and so compete for the same cache sets.
    const std::size_t stagger = capacity >= 65536 ? (made_++ * 11 % 64) * buffer_alignment : 0;
    const std::size_t bytes = sizeof(Block) + stagger + capacity;
    void* memory = ::operator new(bytes, std::align_val_t{buffer_alignment}, std::nothrow);
    if (memory == nullptr) {
      free_older_than(UINT64_MAX);
      memory = ::operator new(bytes, std::align_val_t{buffer_alignment}, std::nothrow);
      if (memory == nullptr) return nullptr;
    }
    auto* const block = new (memory) Block{};
    block->data = static_cast<std::byte*>(memory) + sizeof(Block) + stagger;
    block->size_class = size_class;
    block->capacity = capacity;
    return block;
  }

  static void free_block(Block* block) {
    block->~Block();
    ::operator delete(block, std::align_val_t{buffer_alignment});
  }

  [[gnu::noinline]] void free_older_than(std::uint64_t run) {
    for (Block*& first : free_) {
      for (Block** link = &first; *link != nullptr;) {
        if ((*link)->run < run) {
          idle_bytes_ -= (*link)->capacity;
          free_block(std::exchange(*link, (*link)->next));
        } else {
          link = &(*link)->next;
        }
      }
    }
  }

  /// From any thread.
  void give_back(Block* block) {
    block->next = returned_.load();
    while (!returned_.compare_exchange_weak(block->next, block)) {
    }
    if (stopped_) free_returned();
  }

  void free_returned() {
    for (Block* block = returned_.exchange(nullptr); block != nullptr;)
      free_block(std::exchange(block, block->next));
  }

  /// Takes in the buffers that have come back, the earliest first, so that the latest is the next to serve.
  void collect() {
    if (returned_.load(std::memory_order_relaxed) == nullptr) return;
    Block* earliest = nullptr;
    for (Block* latest = returned_.exchange(nullptr); latest != nullptr;) {
      Block* const block = std::exchange(latest, latest->next);
      block->next = std::exchange(earliest, block);
    }
    while (earliest != nullptr) {
      Block* const block = std::exchange(earliest, earliest->next);
      if (block->run == run_) in_use_ -= block->counted;
      if (recycle_) {
        block->next = std::exchange(free_[block->size_class], block);
        idle_bytes_ += block->capacity;
      } else {
        free_block(block);
      }
    }
  }

  std::atomic<Block*> returned_{nullptr};  // the latest first
  std::atomic<bool> stopped_{false};
  std::array<Block*, class_count> free_{};
  std::uint64_t limit_;
  std::uint64_t in_use_ = 0;
  std::uint64_t run_ = 0;
  std::uint64_t trimmed_in_run_ = 0;
  std::size_t made_ = 0;
  std::size_t idle_bytes_ = 0;
  bool recycle_;
};

}  // namespace tyke::detail
