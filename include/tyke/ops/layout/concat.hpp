#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/core/joined_shape.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Joins tensors along `axis`. A part that is empty along it may have any other extents.
struct Concat {
  static constexpr OpId id{"Concat"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  std::int64_t axis = 1;

  void attributes(AttributeReader& read) { read("axis", axis); }

  struct Plan {
    std::size_t axis;
  };

  Status plan(Planner& planner, Plan& plan) const {
    const auto shape_of = [&](std::size_t i) -> const Shape& { return planner.shape(i); };
    detail::JoinedShape joined;
    TYKE_TRY(detail::join_shapes(planner.input_count(), shape_of, axis, joined));
    plan.axis = joined.axis;
    for (std::size_t i = 0; i < planner.input_count(); ++i) {
      if (planner.shape(i) == joined.shape) return planner.alias(0, i, joined.shape);
    }
    return planner.output(0, joined.shape);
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
      if (part.size() == 0) continue;
      const std::size_t length = part.shape().count(along);
      detail::copy_matrix(context, mover, part.data(), target,
                          {rows, static_cast<std::ptrdiff_t>(length), pitch}, length);
      target = mover.at(target, length);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
