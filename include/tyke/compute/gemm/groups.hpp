#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/context.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Items sorted by their group, so that each group's weights are read once, by one product.
class ItemsByGroup {
 public:
  /// `groups[i]`, which is below `group_count`, is that of item i.
  static Result<ItemsByGroup> sort(Context& context, std::span<const std::int64_t> groups,
                                   std::size_t group_count) {
    ItemsByGroup sorted;
    TYKE_ASSIGN(sorted.items_, context.scratch<std::size_t>(groups.size()));
    TYKE_ASSIGN(sorted.starts_, context.scratch<std::size_t>(group_count + 1));
    std::fill_n(sorted.starts_, group_count + 1, 0);
    for (const std::int64_t group : groups) ++sorted.starts_[group];
    for (std::size_t group = 0; group < group_count; ++group)
      sorted.starts_[group + 1] += sorted.starts_[group];
    for (std::size_t item = groups.size(); item-- > 0;) sorted.items_[--sorted.starts_[groups[item]]] = item;
    return sorted;
  }

  /// In ascending order.
  std::span<const std::size_t> operator[](std::size_t group) const {
    return {items_ + starts_[group], items_ + starts_[group + 1]};
  }

 private:
  std::size_t* items_ = nullptr;
  std::size_t* starts_ = nullptr;
};

}  // namespace tyke::detail::inline TYKE_ISA
