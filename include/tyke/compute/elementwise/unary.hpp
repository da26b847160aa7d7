#pragma once

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/compute/math/math.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Drives an operator that is a formula of one element: `op(x)`, on a batch if it takes one.
template <class Op>
struct Unary {
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  Op op{};

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  template <class T>
  void run(Context& context, In<T> x, Out<> y) const {
    map_elements<T>(context, op, y, x);
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
