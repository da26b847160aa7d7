#pragma once

#include <cstdint>

#include "tyke/ops/layout/blocks.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Spreads channels over squares of `blocksize` pixels a side.
struct DepthToSpace {
  static constexpr OpId id{"DepthToSpace"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  /// Whether the output's channel varies fastest in the input's (DCR) or slowest (CRD).
  enum class Mode : std::uint8_t { dcr, crd };

  std::int64_t blocksize = 1;
  Mode mode = Mode::dcr;

  void attributes(AttributeReader& read) {
    read("blocksize", blocksize);
    read("mode", mode, "DCR|CRD");
  }

  using Plan = detail::StridedCopy;

  Status plan(Planner& planner, Plan& copy) const {
    const Shape& x = planner.shape(0);
    const std::int64_t side = blocksize;
    TYKE_TRY(detail::check_blocks(x, side));
    Shape shape{x[0], x[1] / (side * side), 0, 0};
    if (x[1] % (side * side) != 0 || __builtin_mul_overflow(x[2], side, &shape[2]) ||
        __builtin_mul_overflow(x[3], side, &shape[3])) {
      return invalid("the channels of shape {} do not fill blocks of size {}", x, side);
    }
    if (mode == Mode::dcr) {
      return detail::plan_blocks(planner, {x[0], side, side, shape[1], x[2], x[3]}, {0, 3, 4, 1, 5, 2}, shape,
                                 copy);
    }
    return detail::plan_blocks(planner, {x[0], shape[1], side, side, x[2], x[3]}, {0, 1, 4, 2, 5, 3}, shape,
                               copy);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> input, Out<T> output) {
    detail::copy_strided(context, detail::transposer_of<T>, input.data(), output.data(), copy);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
