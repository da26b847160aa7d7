#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/ops/layout/arguments.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Repeats the whole input along each axis.
struct Tile {
  static constexpr OpId id{"Tile"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  using Plan = detail::StridedCopy;

  static Status plan(Planner& planner, Plan& copy) {
    const Shape& input = planner.shape(0);
    TYKE_ASSIGN(const Dims repeats,
                planner.has_input(2) ? repeats_on_one_axis(planner) : planner.integers(1));
    if (repeats.size() != input.rank()) return invalid("repeats {} do not fit shape {}", repeats, input);
    Shape shape = input;
    for (std::size_t axis = 0; axis < input.rank(); ++axis) {
      if (repeats[axis] < 0 || __builtin_mul_overflow(input[axis], repeats[axis], &shape[axis])) {
        return invalid("cannot repeat shape {} {} times", input, repeats);
      }
    }
    TYKE_ASSIGN(const std::size_t count, detail::checked_count(shape));
    for (std::size_t axis = 0; count != 0 && axis < input.rank(); ++axis) {
      copy.add_dense(static_cast<std::size_t>(repeats[axis]), 0);
      copy.add_dense(input.extent(axis), detail::dense_stride(input, axis));
    }
    return copy.plan_output(planner, shape);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> input, Out<T> output) {
    detail::copy_strided(context, detail::mover_of<T>, input.data(), output.data(), copy);
  }

 private:
  /// Before opset 6 the inputs are a count and an axis, both of the data's type.
  static Result<Dims> repeats_on_one_axis(Planner& planner) {
    TYKE_ASSIGN(const std::int64_t tiles, detail::whole_number(planner.values(1)));
    TYKE_ASSIGN(const std::int64_t given, detail::whole_number(planner.values(2)));
    TYKE_ASSIGN(const std::size_t axis, detail::normalize_axis(given, planner.shape(0).rank()));
    Dims repeats;
    repeats.resize(planner.shape(0).rank(), 1);
    repeats[axis] = tiles;
    return repeats;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
