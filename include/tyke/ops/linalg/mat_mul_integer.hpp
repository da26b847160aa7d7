#pragma once

#include <cstddef>

#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/quantized_product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = (A - a_zero_point) (B - b_zero_point), exactly.
struct MatMulInteger {
  static constexpr OpId id{"MatMulInteger"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  struct State {
    detail::PackedBytes packed_b;
  };

  static Status prepare(Preparer& preparer, State& state) {
    return detail::pack_byte_weights(preparer, 1, state.packed_b);
  }

  static Status plan(Planner& planner) {
    TYKE_TRY(detail::check_parameters(planner, 2, 0, "a_zero_point"));
    TYKE_TRY(detail::check_parameters(planner, 3, 1, "b_zero_point"));
    return detail::plan_product(planner, false, false);
  }

  static Status run(Context& context, const State& state, In<> a, In<> b, In<> a_zero, In<> b_zero,
                    Out<int32> y) {
    const detail::ProductStacks stacks =
        detail::quantized_stacks(a.shape(), b.shape(), y.shape(), a_zero.size() == 1);
    const detail::ByteTensorProduct product{a, b, a_zero, b_zero, state.packed_b, stacks};
    for (std::size_t index = 0; index < stacks.y.count() && !context.stopped(); ++index) {
      TYKE_TRY(product.multiply(
          context, index,
          detail::StoreIntegers{y.data() + stacks.y.offset(stacks.y, index), stacks.y.columns}));
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
