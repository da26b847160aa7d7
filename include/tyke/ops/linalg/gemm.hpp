#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = alpha * A B + beta * C for two matrices. C is not read if beta is 0.
struct Gemm {
  static constexpr OpId id{"Gemm"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  float alpha = 1;
  float beta = 1;
  bool transA = false;
  bool transB = false;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
    read("transA", transA);
    read("transB", transB);
    if (read.version() < 7)
      read.ignore("broadcast");  // Exporters of the time left it out, and still broadcast.
  }

  struct State {
    detail::Matrix packed_b;
  };

  template <class T>
  Status prepare(Preparer& preparer, State& state) const {
    return detail::prepare_product<T>(preparer, transB, state.packed_b);
  }

  Status plan(Planner& planner) const {
    const Shape& a = planner.shape(0);
    const Shape& b = planner.shape(1);
    if (a.rank() != 2 || b.rank() != 2)
      return invalid("A and B must be matrices, not of shapes {} and {}", a, b);
    TYKE_ASSIGN(const Shape shape, detail::product_shape(a, b, transA, transB));
    if (planner.has_input(2) && !detail::broadcasts_to(planner.shape(2), shape)) {
      return invalid("C of shape {} does not broadcast to {}", planner.shape(2), shape);
    }
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context, const State& state, In<T> a, In<T> b, In<T> c, Out<T> y) const {
    return detail::run_product<T>(context, {.a = a,
                                            .b = b,
                                            .y = y,
                                            .packed_b = state.packed_b,
                                            .bias = beta != 0 ? c.view() : detail::omitted_tensor,
                                            .trans_a = transA,
                                            .trans_b = transB,
                                            .alpha = alpha,
                                            .beta = beta});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
