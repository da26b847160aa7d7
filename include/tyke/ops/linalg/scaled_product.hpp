#pragma once

// Products of 8-bit tensors whose result is float. Their sums never wrap.

#include <cstddef>

#include "tyke/compute/gemm/integer_slices.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/quantized_product.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The B of such a product, packed if it is one constant matrix.
struct ByteWeights {
  PackedBytes packed;
  ByteSlices sliced;  ///< In its place, if the sums could pass 32 bits.

  [[gnu::noinline]] Status pack(Preparer& preparer, std::size_t input, bool transposed = false) {
    const TensorView* const weights = preparer.constant(input);
    if (weights == nullptr || weights->size() == 0) return {};
    const auto b = MatrixStack::right(weights->shape, transposed);
    if (b.rows <= exact_byte_products) return pack_byte_weights(preparer, input, packed, transposed);
    if (b.count() != 1 || b.columns == 1) return {};
    TYKE_ASSIGN(sliced, pack_byte_slices(preparer, bytes_at(*weights, b, 0), b.rows, b.columns));
    preparer.release(input);
    return {};
  }
};

/// y = activation(scale * (a - a_zero) (b - b_zero) + bias + residual). The last four tensors are floats that
/// broadcast to y. Zero points and addends may be omitted.
struct ScaledByteProduct {
  const TensorView& a;
  const TensorView& b;
  const TensorView& a_zero;
  const TensorView& b_zero;
  const TensorView& scale;
  const TensorView& bias;
  const TensorView& y;
  const TensorView& residual = omitted_tensor;
  bool trans_a = false;
  bool trans_b = false;
  Activation activation{};

  [[gnu::noinline]] Status run(Context& context, const ByteWeights& weights) const {
    const ProductStacks stacks({a.shape, b.shape, y.shape, bias.shape, residual.shape, scale.shape},
                               {trans_a, trans_b, a_zero.size() == 1});
    const ByteTensorProduct product{a, b, a_zero, b_zero, weights.packed, stacks};
    for (std::size_t index = 0; index < stacks.y.count() && !context.stopped(); ++index) {
      const auto at = [&](const TensorView& tensor, const MatrixStack& stack) {
        return Matrix{static_cast<const float*>(tensor.data) + stack.offset(stacks.y, index),
                      stack.row_stride, stack.column_stride};
      };
      const StoreScaled store{
          {static_cast<float*>(y.data) + stacks.y.offset(stacks.y, index), stacks.y.columns},
          {1, 1, at(scale, stacks.scale), at(bias, stacks.bias), at(residual, stacks.residual), activation}};
      TYKE_TRY(stacks.b.rows <= exact_byte_products
                   ? product.multiply(context, index, store)
                   : multiply_in_slices(context, product, weights.sliced, index, store));
    }
    return {};
  }

  static Status multiply_in_slices(Context& context, const ByteTensorProduct& product, ByteSlices slices,
                                   std::size_t index, const StoreScaled& store) {
    const auto scope = context.scratch_scope();
    const ProductStacks& stacks = product.stacks;
    if (slices.empty()) {
      TYKE_ASSIGN(slices, pack_byte_slices(context, product.matrix_of(product.b, stacks.b, index),
                                           stacks.b.rows, stacks.y.columns));
    }
    return gemm_integer_slices(context, product.describe(index), slices, store);
  }
};

/// A float tensor times a number, in scratch.
[[gnu::noinline]] inline Result<TensorView> scaled_copy(Context& context, const TensorView& tensor,
                                                        float factor) {
  TYKE_ASSIGN(float* const values, context.scratch<float>(tensor.size()));
  for (std::size_t i = 0; i < tensor.size(); ++i)
    values[i] = factor * static_cast<const float*>(tensor.data)[i];
  return TensorView{ElementType::float32, tensor.shape, values};
}

}  // namespace tyke::detail::inline TYKE_ISA
