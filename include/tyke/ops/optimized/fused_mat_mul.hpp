#pragma once

#include <cstddef>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = alpha * A B. `transBatch` first moves an operand's first axis behind its other batch axes, and `trans`
/// then swaps its last two.
struct com_microsoft_FusedMatMul {
  static constexpr OpId id{"FusedMatMul", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  using State = detail::Matrix;
  float alpha = 1;
  bool transA = false;
  bool transB = false;
  bool transBatchA = false;
  bool transBatchB = false;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("transA", transA);
    read("transB", transB);
    read("transBatchA", transBatchA);
    read("transBatchB", transBatchB);
  }

  template <class T>
  Status prepare(Preparer& preparer, State& packed_b) const {
    return transBatchB ? Status() : detail::prepare_product<T>(preparer, transB, packed_b);
  }

  Status plan(Planner& planner) const {
    const Shape& a = planner.shape(0);
    const Shape& b = planner.shape(1);
    if ((transBatchA || transBatchB) && (a.rank() < 3 || a.rank() != b.rank()))
      return invalid("transBatch needs operands of one rank above 2, not of shapes {} and {}", a, b);
    TYKE_ASSIGN(const Shape shape, detail::product_shape(transBatchA ? batch_first(a) : a,
                                                         transBatchB ? batch_first(b) : b, transA, transB));
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context, const State& packed_b, In<T> a, In<T> b, Out<T> y) const {
    const detail::Mover& mover = detail::mover_for<T>(a.type());
    TYKE_ASSIGN(const TensorView left, transBatchA ? with_batch_first(context, mover, a) : a.view());
    TYKE_ASSIGN(const TensorView right, transBatchB ? with_batch_first(context, mover, b) : b.view());
    return detail::run_product<T>(context, {.a = left,
                                            .b = right,
                                            .y = y,
                                            .packed_b = packed_b,
                                            .trans_a = transA,
                                            .trans_b = transB,
                                            .alpha = alpha});
  }

 private:
  static Shape batch_first(const Shape& shape) {
    Shape moved(shape.axes(1, shape.rank() - 1));
    moved.push_back(shape[0]);
    moved.push_back(shape.back());
    return moved;
  }

  [[gnu::noinline]] static Result<TensorView> with_batch_first(Context& context, const detail::Mover& mover,
                                                               const TensorView& tensor) {
    const std::size_t last = tensor.shape.rank() - 1;
    TYKE_ASSIGN(std::byte* const memory,
                context.scratch<std::byte>(detail::byte_size(tensor.type, tensor.size())));
    detail::StridedCopy copy;
    copy.add_dense(tensor.shape.count(1, last), detail::dense_stride(tensor.shape, last - 1));
    copy.add_dense(tensor.shape.extent(0), detail::dense_stride(tensor.shape, 0));
    copy.add_dense(tensor.shape.extent(last), 1);
    detail::copy_strided(context, mover, tensor.data, memory, copy);
    return TensorView{tensor.type, batch_first(tensor.shape), memory};
  }
};

/// Its former name.
struct com_microsoft_TransposeMatMul {
  static constexpr OpId id{"TransposeMatMul", "com.microsoft"};
  using Kernel = com_microsoft_FusedMatMul;
};

}  // namespace tyke::ops::inline TYKE_ISA
