#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = activation(alpha * A B + bias + residual), with the broadcasting of MatMul and Add.
struct tyke_FusedMatMul {
  static constexpr OpId id{"FusedMatMul", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  detail::FusedProductSettings settings{};

  void attributes(AttributeReader& read) { settings.read_from(read); }

  struct State {
    detail::Matrix packed_b;
  };

  template <class T>
  Status prepare(Preparer& preparer, State& state) const {
    return detail::prepare_product<T>(preparer, settings.trans_b, state.packed_b);
  }

  Status plan(Planner& planner) const {
    return detail::plan_product(planner, settings.trans_a, settings.trans_b, {2, 3});
  }

  template <class T>
  Status run(Context& context, const State& state, Out<T> y) const {
    return detail::run_product<T>(context, settings.product(context, y, state.packed_b));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
