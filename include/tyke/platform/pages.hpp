#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace tyke::detail {

/// Asks the system to back this memory with huge pages, where it has them.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  ::madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

/// Maps the pages of memory that is about to be written, all at once. That is quicker than a fault for each.
inline void populate_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_POPULATE_WRITE)
  constexpr std::uintptr_t page = 4096;
  const std::size_t before = reinterpret_cast<std::uintptr_t>(memory) % page;
  void* const first = static_cast<std::byte*>(memory) - before;
  if (bytes >= (std::size_t{2} << 20)) prefer_huge_pages(first, before + bytes);
  ::madvise(first, before + bytes, MADV_POPULATE_WRITE);
#endif
}

}  // namespace tyke::detail
