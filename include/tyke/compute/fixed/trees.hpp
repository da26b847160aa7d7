#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyke/compute/math/basic.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

/// Decision trees on float features. Stored models rely on this layout.
struct Trees {
  /// Added to a link that leads to a leaf's first vote instead of a branch.
  static constexpr std::uint32_t leaf = std::uint32_t{1} << 31;

  struct Branch {
    float split;
    /// The feature times 16, plus a bit for each outcome that is true: less, equal, greater and missing.
    std::uint32_t test;
    std::uint32_t links[2];  ///< For false and for true.
  };

  struct Vote {
    std::uint32_t target;  ///< Times 2, plus 1 if the leaf has another vote.
    float weight;
  };

  enum class Aggregate : std::uint8_t { sum, min, max };

  std::size_t features;
  std::size_t targets;
  std::size_t count;
  const std::uint32_t* roots;
  const Branch* branches;
  const Vote* votes;

  /// Combines the votes for each of the rows. A target that gets none scores 0.
  template <Aggregate How>
  [[gnu::noinline]] void score(std::size_t rows, const float* x, float* y) const {
    for (; rows != 0; --rows, x += features, y += targets) {
      for (std::size_t i = 0; i < targets; ++i)
        y[i] = How == Aggregate::sum ? 0 : std::numeric_limits<float>::quiet_NaN();
      for (std::size_t tree = 0; tree < count; ++tree) {
        const Vote* vote = first_vote(roots[tree], x);
        do {
          float& score = y[vote->target / 2];
          const bool keeps = How == Aggregate::min ? score < vote->weight : score > vote->weight;
          score = How == Aggregate::sum ? score + vote->weight : keeps ? score : vote->weight;
        } while (vote++->target % 2 != 0);
      }
      for (std::size_t i = 0; How != Aggregate::sum && i < targets; ++i) y[i] = math::is_nan(y[i]) ? 0 : y[i];
    }
  }

 private:
  const Vote* first_vote(std::uint32_t link, const float* x) const {
    while (link < leaf) {
      const Branch& branch = branches[link];
      const float value = x[branch.test / 16];
      const unsigned outcome = value < branch.split    ? 1
                               : value > branch.split  ? 4
                               : value == branch.split ? 2
                                                       : 8;
      link = branch.links[(branch.test & outcome) != 0 ? 1 : 0];
    }
    return votes + (link - leaf);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA::fixed
