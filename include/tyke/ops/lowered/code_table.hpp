#pragma once

#include <cstddef>

#include "tyke/compute/simd/byte_lanes.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = table[X], where a code's bits are its index.
struct tyke_CodeTable {
  static constexpr OpId id{"CodeTable", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr std::size_t in_place_input = 0;

  static Status plan(Planner& planner) {
    if (planner.shape(1) != Shape{256})
      return invalid("the table has shape {}, but needs 256 entries", planner.shape(1));
    return planner.output(0, planner.shape(0));
  }

  static void run(Context& context, In<uint8> x, In<uint8> table, Out<uint8> y) {
    constexpr std::size_t block = 1024;
    context.parallel_for(
        detail::ceil_div(x.size(), block), block / 8, [&](std::size_t begin, std::size_t end, std::size_t) {
          detail::look_up_bytes(table.data(), x.data() + begin * block, y.data() + begin * block,
                                std::min(end * block, x.size()) - begin * block);
        });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
