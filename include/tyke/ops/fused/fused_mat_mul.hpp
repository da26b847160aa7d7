#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = activation(alpha * A B + bias + residual), with the broadcasting of MatMul and Add.
struct tyke_FusedMatMul {
  static constexpr OpId id{"FusedMatMul", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  float alpha = 1;
  bool trans_a = false;
  bool trans_b = false;
  detail::Activation activation{};

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("trans_a", trans_a);
    read("trans_b", trans_b);
    detail::read_activation(read, activation);
  }

  struct State {
    detail::Matrix packed_b;
  };

  template <class T>
  Status prepare(Preparer& preparer, State& state) const {
    return detail::prepare_product<T>(preparer, trans_b, state.packed_b);
  }

  Status plan(Planner& planner) const { return detail::plan_product(planner, trans_a, trans_b); }

  template <class T>
  Status run(Context& context, const State& state, In<T> a, In<T> b, In<T> bias, In<T> residual,
             Out<T> y) const {
    return detail::run_product<T>(
        context, {a, b, y, state.packed_b, bias, residual, trans_a, trans_b, alpha, 1, activation});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
