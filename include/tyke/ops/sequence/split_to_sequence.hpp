#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tyke/compute/move/slices.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/room.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Cuts a tensor along `axis` into parts of one length, 1 by default, or of the listed lengths.
struct SplitToSequence {
  static constexpr OpId id{"SplitToSequence"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  std::int64_t axis = 0;
  bool keepdims = true;

  void attributes(AttributeReader& read) {
    read("axis", axis);
    read("keepdims", keepdims);
  }

  Status run(Context& context, In<> input, In<> split) const {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    TYKE_ASSIGN(const std::size_t along, detail::normalize_axis(axis, input.shape().rank()));
    if (split && split.shape().rank() > 1)
      return invalid("split has shape {}, but may have one axis", split.shape());
    const bool listed = split && split.shape().rank() == 1;
    std::int64_t chunk = 1;
    if (split && !listed) {
      TYKE_ASSIGN(chunk, detail::integer_scalar(split));
      if (chunk <= 0) return invalid("split is {}, but must be positive", chunk);
    }

    const std::int64_t extent = input.shape()[along];
    const auto count =
        listed ? split.size() : static_cast<std::size_t>(extent / chunk + (extent % chunk != 0 ? 1 : 0));
    TYKE_TRY(detail::check_room(context, count, sizeof(Value)));
    std::vector<Value> parts(count);
    std::int64_t done = 0;
    for (std::size_t i = 0; i < count; ++i) {
      std::int64_t length = std::min(chunk, extent - done);
      if (listed) {
        TYKE_ASSIGN(length, detail::integer_at(split, i));
      }
      if (length < 0 || length > extent - done) {
        return invalid("a part of length {} does not fit at {} in an axis of {}", length, done, extent);
      }
      const auto first = static_cast<std::size_t>(done);
      TYKE_ASSIGN(parts[i], split || keepdims ? detail::copy_of_range(*host, input, along, first,
                                                                      static_cast<std::size_t>(length))
                                              : detail::copy_of_position(*host, input, along, first));
      done += length;
    }
    if (done != extent) return invalid("split sums to {}, but the axis has {}", done, extent);
    return host->set_output(0, Value::sequence(input.type(), std::move(parts)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
