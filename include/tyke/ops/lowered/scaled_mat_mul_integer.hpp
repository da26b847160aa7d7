#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/gemm/integer_slices.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/quantized_product.hpp"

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

  struct State {
    detail::PackedBytes packed_b;
    detail::ByteSlices sliced_b;  ///< In its place, if the sums could pass 32 bits.
  };

  Status prepare(Preparer& preparer, State& state) const {
    const TensorView* const weights = preparer.constant(1);
    if (weights == nullptr || weights->size() == 0) return {};
    const auto b = detail::MatrixStack::right(weights->shape, trans_b);
    if (b.rows <= detail::exact_byte_products)
      return detail::pack_byte_weights(preparer, 1, state.packed_b, trans_b);
    if (b.count() != 1 || b.columns == 1) return {};
    const auto pack = [&] {
      return detail::pack_byte_slices(preparer, detail::bytes_at(*weights, b, 0), b.rows, b.columns);
    };
    TYKE_ASSIGN(state.sliced_b, pack());
    preparer.release(1);
    return {};
  }

  Status plan(Planner& planner) const {
    TYKE_TRY(detail::check_parameters(planner, 2, 0, "a_zero"));
    TYKE_TRY(detail::check_parameters(planner, 3, 1, "b_zero", trans_b));
    return detail::plan_product(planner, false, trans_b, {4, 5, 6});
  }

  Status run(Context& context, const State& state, In<> a, In<> b, In<> a_zero, In<> b_zero, In<float> scale,
             In<float> bias, In<float> residual, Out<float> y) const {
    const detail::ProductStacks stacks(
        {a.shape(), b.shape(), y.shape(), bias.shape(), residual.shape(), scale.shape()},
        {.trans_b = trans_b, .stack_rows = a_zero.size() == 1});
    const detail::ByteTensorProduct product{a, b, a_zero, b_zero, state.packed_b, stacks};
    for (std::size_t index = 0; index < stacks.y.count() && !context.stopped(); ++index) {
      const auto at = [&](In<float> tensor, const detail::MatrixStack& stack) {
        return detail::Matrix{tensor.data() + stack.offset(stacks.y, index), stack.row_stride,
                              stack.column_stride};
      };
      const detail::StoreScaled store{
          {y.data() + stacks.y.offset(stacks.y, index), stacks.y.columns},
          {1, 1, at(scale, stacks.scale), at(bias, stacks.bias), at(residual, stacks.residual), activation}};
      TYKE_TRY(stacks.b.rows <= detail::exact_byte_products
                   ? product.multiply(context, index, store)
                   : multiply_in_slices(context, product, state.sliced_b, index, store));
    }
    return {};
  }

 private:
  static Status multiply_in_slices(Context& context, const detail::ByteTensorProduct& product,
                                   detail::ByteSlices slices, std::size_t index,
                                   const detail::StoreScaled& store) {
    const auto scope = context.scratch_scope();
    const detail::ProductStacks& stacks = product.stacks;
    if (slices.empty()) {
      TYKE_ASSIGN(slices, detail::pack_byte_slices(context, product.matrix_of(product.b, stacks.b, index),
                                                   stacks.b.rows, stacks.y.columns));
    }
    return detail::gemm_integer_slices(context, product.describe(index), slices, store);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
