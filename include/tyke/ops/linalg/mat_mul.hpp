#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The product of numpy.matmul. Narrow floats are summed in float, and integers wrap.
struct MatMul {
  static constexpr OpId id{"MatMul"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  struct State {
    detail::Matrix packed_b;
  };

  template <class T>
  static Status prepare(Preparer& preparer, State& state) {
    return detail::prepare_product<T>(preparer, false, state.packed_b);
  }

  static Status plan(Planner& planner) { return detail::plan_product(planner, false, false); }

  template <class T>
  static Status run(Context& context, const State& state, In<T> a, In<T> b, Out<T> y) {
    return detail::run_product<T>(context, {.a = a, .b = b, .y = y, .packed_b = state.packed_b});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
