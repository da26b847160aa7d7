#pragma once

#include <cstddef>

#include "tyke/compute/move/strided_copy.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Broadcasts the input against a shape, as NumPy does two arrays.
struct Expand {
  static constexpr OpId id{"Expand"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  using Plan = detail::StridedCopy;

  static Status plan(Planner& planner, Plan& copy) {
    const Shape& input = planner.shape(0);
    TYKE_ASSIGN(const Dims extents, planner.integers(1));
    TYKE_ASSIGN(const Shape shape, detail::broadcast_shapes(Shape(extents), input));
    TYKE_TRY(detail::checked_count(shape).status());
    const std::size_t added = shape.rank() - input.rank();
    copy.add_dense(shape.count(0, added), 0);
    for (std::size_t axis = 0; axis < input.rank(); ++axis) {
      copy.add_dense(shape.extent(added + axis), input[axis] == 1 ? 0 : detail::dense_stride(input, axis));
    }
    return copy.plan_output(planner, shape);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> input, Out<T> output) {
    detail::copy_strided(context, detail::mover_of<T>, input.data(), output.data(), copy);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
