#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Fills `order` with 0 to `count`, so that the first `wanted` are the places of the highest scores, highest
/// first. NaN is lowest, and of equal scores the first wins.
[[gnu::noinline]] inline void rank_scores(const float* scores, std::size_t count, std::size_t wanted,
                                          std::int64_t* order) {
  std::iota(order, order + count, std::int64_t{0});
  std::partial_sort(order, order + wanted, order + count, [scores](std::int64_t a, std::int64_t b) {
    if (std::isnan(scores[a]) != std::isnan(scores[b])) return std::isnan(scores[b]);
    return scores[a] > scores[b] || (!(scores[a] < scores[b]) && a < b);
  });
}

}  // namespace tyke::detail::inline TYKE_ISA
