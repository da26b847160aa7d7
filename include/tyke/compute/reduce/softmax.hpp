#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/reduce/lines.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Before opset 13 a line spans every axis from `axis` on, and opset 1 allows that to be none.
[[gnu::noinline]] inline Status plan_softmax(Planner& planner, std::int64_t axis, Lines& lines) {
  const Shape& shape = planner.shape(0);
  if (planner.version() == 1 && axis == static_cast<std::int64_t>(shape.rank())) {
    lines = Lines::from(shape, shape.rank());
    return planner.output(0, shape);
  }
  TYKE_TRY(plan_lines(planner, axis, lines));
  if (planner.version() < 13) lines = {lines.outer, lines.length * lines.inner, 1};
  return {};
}

/// Drives an operator with Softmax's `axis`, and a formula `op(x, y, count)` for one line. `y` may be `x`.
template <class Op>
struct SoftmaxLike {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;
  using Plan = Lines;

  Op op{};

  void attributes(AttributeReader& read) {
    if (read.version() < 13) op.axis = 1;
    read("axis", op.axis);
  }

  Status plan(Planner& planner, Plan& lines) const { return plan_softmax(planner, op.axis, lines); }

  template <class T>
  Status run(Context& context, const Plan& lines, In<T> x, Out<T> y) const {
    using Number = Compute<T>;
    const auto line = [&](const Number* source, Number* target, std::size_t /*line*/) {
      op(source, target, lines.length);
    };
    return map_lines<Number>(context, lines, codec_for<T>(x.type()), x, y, line);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
