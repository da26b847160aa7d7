#pragma once

#include <type_traits>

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
    detail::Matrix packed_b{.format = nullptr};  // names no format, so that none is linked for it
  };

  template <class T>
  Status prepare(Preparer& preparer, State& state) const {
    return detail::prepare_product<T>(preparer, transB, state.packed_b);
  }

  Status plan(Planner& planner) const {
    const Shape& a = planner.shape(0);
    const Shape& b = planner.shape(1);
    if (a.rank() != 2 || b.rank() != 2 || a[transA ? 0 : 1] != b[transB ? 1 : 0]) {
      return invalid("shapes {} and {} are not matrices that multiply with transA {} and transB {}", a, b,
                     int{transA}, int{transB});
    }
    const Shape shape{a[transA ? 1 : 0], b[transB ? 0 : 1]};
    if (planner.has_input(2) && !detail::broadcasts_to(planner.shape(2), shape)) {
      return invalid("C of shape {} does not broadcast to {}", planner.shape(2), shape);
    }
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context, const State& state, In<T> a, In<T> b, In<T> c, Out<T> y) const {
    const detail::TensorProduct product{a,
                                        b,
                                        y,
                                        state.packed_b,
                                        beta != 0 ? c.view() : detail::omitted_tensor,
                                        detail::omitted_tensor,
                                        transA,
                                        transB,
                                        alpha,
                                        beta};
    if constexpr (detail::multiplies_compactly<T>) {
      detail::multiply_matrices_compactly(context, product);
      return {};
    } else if constexpr (std::is_same_v<detail::Compute<T>, float>) {
      return detail::multiply_float_matrices(context, product, detail::matrix_format_for<T>(y.type()));
    } else {
      return detail::run_product<T>(context, product);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
