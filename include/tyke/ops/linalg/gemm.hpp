#pragma once

#include <type_traits>

#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = alpha * A B + beta * C for a matrix B. Since opset 29, A may be a vector or a stack of matrices.
/// C is not read if beta is 0.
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
    if (planner.version() < 29 && planner.shape(0).rank() != 2)
      return invalid("before opset 29 A must be a matrix, but has shape {}", planner.shape(0));
    return detail::plan_gemm(planner, transA, transB);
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
    if (a.shape().rank() != 2) return detail::run_product<T>(context, product);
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
