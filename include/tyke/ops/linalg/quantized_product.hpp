#pragma once

// What the products of 8-bit tensors share.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyke/compute/gemm/integer.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product_shape.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The scales or zero points of A: one, or one for each row. A vector runs down the rows.
inline MatrixStack row_parameters(const Shape& shape) {
  return shape.count() == 1 ? MatrixStack{} : MatrixStack::right(shape);
}

/// The scales or zero points of B: one, or one for each column.
inline MatrixStack column_parameters(const Shape& shape) {
  return shape.count() == 1 ? MatrixStack{} : MatrixStack::of(shape);
}

/// Checks an optional input that holds scales or zero points for `operand`, which is the left or right one.
[[gnu::noinline]] inline Status check_parameters(const Planner& planner, std::size_t input,
                                                 std::size_t operand, std::string_view name,
                                                 bool trans_b = false) {
  if (!planner.has_input(input)) return {};
  const Shape& given = planner.shape(input);
  const bool left = operand == 0;
  const MatrixStack whole = left ? MatrixStack::left(planner.shape(operand))
                                 : MatrixStack::right(planner.shape(operand), trans_b).transposed();
  const MatrixStack each = left ? row_parameters(given) : column_parameters(given).transposed();
  if (each.columns == 1 && (each.rows == 1 || each.rows == whole.rows) &&
      broadcasts_to(Shape(each.batch), Shape(whole.batch)))
    return {};
  return invalid("{} of shape {} is neither a scalar nor one for each {} of shape {}", name, given,
                 left ? "row" : "column", planner.shape(operand));
}

inline ByteMatrix bytes_at(const TensorView& tensor, const MatrixStack& stack, std::size_t offset) {
  return {static_cast<const std::uint8_t*>(tensor.data) + offset, stack.row_stride, stack.column_stride,
          tensor.type == ElementType::int8};
}

/// Packs that input and lets it go, if it is one constant matrix. One column may have to broadcast, and
/// stays.
[[gnu::noinline]] inline Status pack_byte_weights(Preparer& preparer, std::size_t input, PackedBytes& packed,
                                                  bool transposed = false) {
  const TensorView* const weights = preparer.constant(input);
  if (weights == nullptr || weights->size() == 0) return {};
  const MatrixStack b = MatrixStack::right(weights->shape, transposed);
  if (b.count() != 1 || b.columns == 1) return {};
  const auto pack = [&] { return pack_bytes(preparer, bytes_at(*weights, b, 0), b.rows, b.columns); };
  TYKE_ASSIGN(packed, preparer.pack_once({weights}, {transposed}, pack));
  preparer.release(input);
  return {};
}

/// (a - a_zero) (b - b_zero) for int8 or uint8 tensors. The zero points may be omitted.
struct ByteTensorProduct {
  const TensorView& a;
  const TensorView& b;
  const TensorView& a_zero;
  const TensorView& b_zero;
  const PackedBytes& packed_b;
  const ProductStacks& stacks;

  /// One matrix of the result.
  IntegerProduct describe(std::size_t index) const {
    const ByteMatrix a_zeros = matrix_of(a_zero, row_parameters(a_zero.shape), index);
    const ByteMatrix b_zeros = matrix_of(b_zero, column_parameters(b_zero.shape), index);
    return {stacks.y.rows,
            matrix_of(a, stacks.a, index),
            packed_b,
            {a_zeros.data, a_zeros.row_stride},
            {b_zeros.data, b_zeros.column_stride}};
  }

  /// The matrix of an operand that goes into one matrix of the result.
  ByteMatrix matrix_of(const TensorView& tensor, const MatrixStack& stack, std::size_t index) const {
    return bytes_at(tensor, stack, stack.offset(stacks.y, index));
  }

  /// Computes one matrix of the result, in sums that wrap.
  [[gnu::noinline]] Status multiply(Context& context, std::size_t index, IntegerSink sink) const {
    const auto scope = context.scratch_scope();
    IntegerProduct product = describe(index);
    if (!packed_b) {
      TYKE_ASSIGN(product.b,
                  pack_bytes(context, matrix_of(b, stacks.b, index), stacks.b.rows, stacks.y.columns));
    }
    return gemm_integer(context, product, sink);
  }
};

/// The stacks of a product without addends. `uniform` says that all of A has one scale and zero point.
inline ProductStacks quantized_stacks(const Shape& a, const Shape& b, const Shape& y, bool uniform) {
  return {{a, b, y}, {.stack_rows = uniform}};
}

}  // namespace tyke::detail::inline TYKE_ISA
