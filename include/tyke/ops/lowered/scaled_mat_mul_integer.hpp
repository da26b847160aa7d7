#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/scaled_product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = activation(scale * float(MatMulInteger(A, B, a_zero, b_zero)) + bias + residual), with the
/// broadcasting of Mul and Add. Its sums never wrap, since it also stands for float products of dequantised
/// bytes. Only lowering makes it.
struct tyke_ScaledMatMulInteger {
  static constexpr OpId id{"ScaledMatMulInteger", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  bool trans_b = false;
  detail::Activation activation{};

  void attributes(AttributeReader& read) {
    read("trans_b", trans_b);
    detail::read_activation(read, activation);
  }

  using State = detail::ByteWeights;

  Status prepare(Preparer& preparer, State& weights) const { return weights.pack(preparer, 1, trans_b); }

  Status plan(Planner& planner) const {
    TYKE_TRY(detail::check_parameters(planner, 2, 0, "a_zero"));
    TYKE_TRY(detail::check_parameters(planner, 3, 1, "b_zero", trans_b));
    return detail::plan_product(planner, false, trans_b, {4, 5, 6});
  }

  Status run(Context& context, const State& weights, In<> a, In<> b, In<> a_zero, In<> b_zero,
             In<float> scale, In<float> bias, In<float> residual, Out<float> y) const {
    return detail::ScaledByteProduct{a, b,        a_zero, b_zero,  scale,     bias,
                                     y, residual, false,  trans_b, activation}
        .run(context, weights);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
