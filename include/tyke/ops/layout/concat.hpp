#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Joins tensors along `axis`.
struct Concat {
  static constexpr OpId id{"Concat"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t axis = 1;

  void attributes(AttributeReader& read) { read("axis", axis); }

  struct Plan {
    std::size_t axis;
  };

  Status plan(Planner& planner, Plan& plan) const {
    Shape shape = planner.shape(0);
    TYKE_ASSIGN(plan.axis, detail::normalize_axis(axis, shape.rank()));
    std::int64_t total = 0;
    std::size_t first_filled = 0;
    for (std::size_t i = 0; i < planner.input_count(); ++i) {
      const Shape& part = planner.shape(i);
      if (part.rank() == shape.rank()) shape[plan.axis] = part[plan.axis];
      if (part != shape) {
        return invalid("cannot join shapes {} and {} along axis {}", planner.shape(0), part, plan.axis);
      }
      total += part[plan.axis];
      if (static_cast<std::uint64_t>(total) > detail::max_elements) return invalid("the output is too large");
      if (part[plan.axis] == total) first_filled = i;
    }
    shape[plan.axis] = total;
    return planner.shape(first_filled) == shape ? planner.alias(0, first_filled, shape)
                                                : planner.output(0, shape);
  }

  template <class T>
  static void run(Context& context, const Plan& plan) {
    join(context, detail::mover_of<T>, plan.axis);
  }

 private:
  [[gnu::noinline]] static void join(Context& context, const detail::Mover& mover, std::size_t along) {
    const Out<> output = context.output(0);
    const std::size_t rows = output.shape().count(0, along);
    const auto pitch = static_cast<std::ptrdiff_t>(output.shape().count(along));
    void* target = output.data();
    for (std::size_t i = 0; i < context.input_count(); ++i) {
      const In<> part = context.input(i);
      const std::size_t length = part.shape().count(along);
      detail::copy_matrix(context, mover, part.data(), target,
                          {rows, static_cast<std::ptrdiff_t>(length), pitch}, length);
      target = mover.at(target, length);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
