#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The value of `position` in a sequence of `length` items, counted from the end if it is negative.
/// With `may_be_end`, the position after the last item is valid too. An omitted one is the last valid
/// position.
[[gnu::noinline]] inline Result<std::size_t> sequence_position(const TensorView& position, std::size_t length,
                                                               bool may_be_end) {
  const auto count = static_cast<std::int64_t>(length);
  std::int64_t given = may_be_end ? count : -1;
  if (position) {
    TYKE_ASSIGN(given, integer_scalar(position));
  }
  if (given < -count || given > count || (given == count && !may_be_end)) {
    return fail(Code::run_failed, "position {} is out of range for a sequence of {} tensors", given, length);
  }
  return static_cast<std::size_t>(given < 0 ? given + count : given);
}

}  // namespace tyke::detail::inline TYKE_ISA
