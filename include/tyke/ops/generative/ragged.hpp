#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Checks the offsets at which the sequences of a ragged batch start, with the number of all tokens after
/// them. Gives the length of the longest.
inline Result<std::size_t> longest_sequence(In<int32> offsets, std::size_t tokens) {
  std::int64_t longest = 0;
  bool ordered = offsets[0] == 0 && static_cast<std::size_t>(offsets[offsets.size() - 1]) == tokens;
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    ordered = ordered && offsets[i] >= offsets[i - 1];
    longest = std::max(longest, std::int64_t{offsets[i]} - offsets[i - 1]);
  }
  if (!ordered) return fail(Code::run_failed, "the offsets of the sequences must rise from 0 to {}", tokens);
  return static_cast<std::size_t>(longest);
}

/// The number of sequences that such offsets describe.
inline Result<std::int64_t> count_sequences(const Shape& offsets) {
  if (offsets.rank() != 1 || offsets[0] < 1)
    return invalid("the offsets of the sequences have shape {}, but must be a list", offsets);
  return offsets[0] - 1;
}

}  // namespace tyke::detail::inline TYKE_ISA
