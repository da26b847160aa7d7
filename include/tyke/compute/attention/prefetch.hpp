#pragma once

// The rows of a head are short and far apart, which hardware prefetchers do not follow.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/attention/heads.hpp"
#include "tyke/compute/gemm/tile.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Fetches rows of one head into the cache, a few at each `step`, while other work goes on.
class RowPrefetcher {
 public:
  RowPrefetcher() = default;

  /// Spreads up to `count` rows from `first` on over `steps` steps.
  RowPrefetcher(const Heads& heads, std::size_t batch, std::size_t head, std::size_t first, std::size_t count,
                std::size_t steps)
      : address_(reinterpret_cast<std::uintptr_t>(heads.row(batch, head, first))),
        stride_(heads.row_stride * heads.element_bytes),
        bytes_(heads.size * heads.element_bytes),
        left_(heads.element_stride == 1 ? std::min(count, heads.length - first) : 0),
        share_(std::min(ceil_div(left_, steps), most_rows_in_a_step)) {}

  void step() {
    for (std::size_t row = 0; row < share_ && left_ != 0; ++row, --left_, address_ += stride_) {
      for (std::size_t offset = 0; offset < bytes_; offset += cache_line_bytes)
        prefetch_line(address_ + offset);
    }
  }

 private:
  static constexpr std::size_t most_rows_in_a_step = 2;  // more would wait for each other

  std::uintptr_t address_ = 0;
  std::size_t stride_ = 0;
  std::size_t bytes_ = 0;
  std::size_t left_ = 0;
  std::size_t share_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
