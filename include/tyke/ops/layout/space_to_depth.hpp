#pragma once

#include <cstdint>

#include "tyke/ops/layout/blocks.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Moves squares of `blocksize` pixels a side into the channels.
struct SpaceToDepth {
  static constexpr OpId id{"SpaceToDepth"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  /// Whether the input's channel varies fastest in the output's (DCR) or slowest (CRD).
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
    Shape shape{x[0], 0, x[2] / side, x[3] / side};
    if (x[2] % side != 0 || x[3] % side != 0 || __builtin_mul_overflow(x[1], side * side, &shape[1])) {
      return invalid("shape {} does not divide into blocks of size {}", x, side);
    }
    const Shape order = mode == Mode::dcr ? Shape{0, 3, 5, 1, 2, 4} : Shape{0, 1, 3, 5, 2, 4};
    return detail::plan_blocks(planner, {x[0], x[1], shape[2], side, shape[3], side}, order, shape, copy);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> input, Out<T> output) {
    detail::copy_strided(context, detail::transposer_of<T>, input.data(), output.data(), copy);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
