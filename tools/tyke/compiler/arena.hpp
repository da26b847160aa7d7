#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace tyke::cli {

/// Hands out ranges of a block of memory that does not exist yet, each in the lowest gap that it fits.
class Arena {
 public:
  Arena() { add_gap(0, SIZE_MAX); }

  /// The offset of `bytes`, which is not 0.
  std::size_t take(std::size_t bytes) {
    // Gaps of one size are in order of offset, so only the first of each size is looked at. There are few
    // sizes: n different ones need an arena of about n * n / 2 alignment units.
    Gap lowest{0, SIZE_MAX};
    for (auto gap = by_size_.lower_bound({bytes, 0}); gap != by_size_.end();
         gap = by_size_.upper_bound({gap->first, SIZE_MAX})) {
      if (gap->second < lowest.second) lowest = *gap;
    }
    const auto [size, offset] = lowest;
    remove_gap(by_offset_.find(offset));
    if (size > bytes) add_gap(offset + bytes, size - bytes);
    peak_ = std::max(peak_, offset + bytes);
    return offset;
  }

  void give_back(std::size_t offset, std::size_t bytes) {
    std::size_t end = offset + bytes;
    if (const auto after = by_offset_.find(end); after != by_offset_.end()) {
      end += after->second;
      remove_gap(after);
    }
    if (const auto later = by_offset_.lower_bound(offset); later != by_offset_.begin()) {
      if (const auto before = std::prev(later); before->first + before->second == offset) {
        offset = before->first;
        remove_gap(before);
      }
    }
    add_gap(offset, end - offset);
  }

  /// The size that the block needs.
  std::size_t peak() const { return peak_; }

 private:
  using Gap = std::pair<std::size_t, std::size_t>;  ///< A size and an offset.
  using SizeAtOffset = std::map<std::size_t, std::size_t>;

  void add_gap(std::size_t offset, std::size_t bytes) {
    by_offset_.emplace(offset, bytes);
    by_size_.emplace(bytes, offset);
  }

  void remove_gap(SizeAtOffset::const_iterator gap) {
    by_size_.erase({gap->second, gap->first});
    by_offset_.erase(gap);
  }

  SizeAtOffset by_offset_;
  std::set<Gap> by_size_;
  std::size_t peak_ = 0;
};

}  // namespace tyke::cli
