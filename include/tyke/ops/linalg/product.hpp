#pragma once

// What MatMul, Gemm and their fused forms share.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tyke/compute/gemm/compact.hpp"
#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/compute/gemm/generic.hpp"
#include "tyke/compute/gemm/shrink.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product_shape.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// y = activation(alpha * a b + beta * bias + residual). All broadcast to y, and an addend may be omitted.
struct TensorProduct {
  const TensorView& a;
  const TensorView& b;
  const TensorView& y;
  Matrix packed_b{};
  const TensorView& bias = omitted_tensor;
  const TensorView& residual = omitted_tensor;
  bool trans_a = false;
  bool trans_b = false;
  float alpha = 1;
  float beta = 1;
  Activation activation{};

  ProductStacks stacks() const {
    return {{a.shape, b.shape, y.shape, bias.shape, residual.shape}, {trans_a, trans_b}};
  }
};

/// The attributes of a fused product, whose inputs start with A, B, bias and residual.
struct FusedProductSettings {
  float alpha = 1;
  bool trans_a = false;
  bool trans_b = false;
  Activation activation{};

  void read_from(AttributeReader& read) {
    read("alpha", alpha);
    read("trans_a", trans_a);
    read("trans_b", trans_b);
    read_activation(read, activation);
  }

  TensorProduct product(const Context& context, const TensorView& y, const Matrix& packed_b) const {
    return {context.input(0).view(),
            context.input(1).view(),
            y,
            packed_b,
            context.input(2).view(),
            context.input(3).view(),
            trans_a,
            trans_b,
            alpha,
            1,
            activation};
  }
};

inline Matrix first_matrix(const TensorView& tensor, const MatrixStack& stack, const MatrixFormat* format) {
  return {tensor ? tensor.data : nullptr, stack.row_stride, stack.column_stride, format};
}

/// Packs input 1 and lets it go, if it is one constant matrix that gains by it.
[[gnu::noinline]] inline Status pack_weights(Preparer& preparer, bool trans_b, const MatrixFormat* format,
                                             Matrix& packed) {
  // A transposed matrix this wide is a vocabulary. Gather often shares it, so packing would double it, and
  // one row reads it as fast unpacked.
  constexpr std::size_t vocabulary = 8192;
  const TensorView* const weights = preparer.constant(1);
  if (weights == nullptr) return {};
  const MatrixStack b = MatrixStack::right(weights->shape, trans_b);
  if (b.count() != 1 || b.rows == 0 || b.columns <= 1) return {};
  const auto pack = [&]() -> Result<Matrix> {
    const Matrix source = first_matrix(*weights, b, format);
    if (const MatrixFormat* const smaller =
            source.is_float() ? smaller_format(static_cast<const float*>(weights->data), weights->size())
                              : nullptr)
      return pack_smaller(preparer, source, b.rows, b.columns, smaller);
    if (trans_b && b.columns >= vocabulary) return Matrix{};
    return pack_matrix(preparer, source, b.rows, b.columns);
  };
  TYKE_ASSIGN(packed, preparer.pack_once({weights}, {trans_b}, pack));
  if (packed) preparer.release(1);
  return {};
}

template <class T>
Status prepare_product([[maybe_unused]] Preparer& preparer, [[maybe_unused]] bool trans_b,
                       [[maybe_unused]] Matrix& packed) {
  if constexpr (std::is_same_v<Compute<T>, float> && !optimize_for_size) {
    return pack_weights(preparer, trans_b, matrix_format_for<T>(preparer.type(1)), packed);
  } else {
    return {};
  }
}

/// The float products of each matrix of y. `b_format` is that of B, and `format` that of the rest.
class FloatProducts {
 public:
  [[gnu::noinline]] FloatProducts(const TensorProduct& given, const MatrixFormat* format,
                                  const MatrixFormat* b_format, const Matrix& scale = {})
      : stacks_(given.stacks()),
        first_{.rows = stacks_.y.rows,
               .columns = stacks_.y.columns,
               .depth = stacks_.a.columns,
               .a = first_matrix(given.a, stacks_.a, format),
               .b = given.packed_b ? given.packed_b : first_matrix(given.b, stacks_.b, b_format),
               .y = {given.y.data, stacks_.y.columns, format},
               .epilogue = {given.alpha, given.beta, scale, first_matrix(given.bias, stacks_.bias, format),
                            first_matrix(given.residual, stacks_.residual, format), given.activation}} {}

  std::size_t count() const { return stacks_.y.count(); }
  const MatrixProduct& first() const { return first_; }

  /// Points a copy of the first product at the operands of another.
  void select(std::size_t index, MatrixProduct& product) const {
    if (index == 0) return;
    const auto advance = [&](Matrix& matrix, const MatrixStack& stack) {
      matrix.data = matrix.element(stack.offset(stacks_.y, index));
    };
    advance(product.a, stacks_.a);
    advance(product.b, stacks_.b);
    advance(product.epilogue.bias, stacks_.bias);
    advance(product.epilogue.residual, stacks_.residual);
    product.y.data = static_cast<std::byte*>(product.y.data) +
                     index * product.rows * product.columns * product.y.format->element_bytes;
  }

 private:
  ProductStacks stacks_;
  MatrixProduct first_;
};

/// `scale` multiplies each sum, as in `Epilogue`.
[[gnu::noinline]] inline Status multiply_floats(Context& context, const TensorProduct& given,
                                                const MatrixFormat* format, const MatrixFormat* b_format,
                                                const Matrix& scale = {}) {
  const FloatProducts products(given, format, b_format, scale);
  return gemm_batch(context, products.first(), products.count(),
                    [&](std::size_t index, MatrixProduct& product) { products.select(index, product); });
}

/// `multiply_floats` for two matrices and a bias, with less code and less to set up.
[[gnu::noinline]] inline Status multiply_float_matrices(Context& context, const TensorProduct& given,
                                                        const MatrixFormat* format) {
  const auto matrix = [format](const TensorView& tensor, bool transposed) {
    const Matrix stored = first_matrix(tensor, MatrixStack::of(tensor.shape), format);
    return transposed ? stored.transposed() : stored;
  };
  const std::size_t columns = given.y.shape.extent(1);
  return gemm(context, {given.y.shape.extent(0),
                        columns,
                        given.a.shape.extent(given.trans_a ? 0 : 1),
                        matrix(given.a, given.trans_a),
                        given.packed_b ? given.packed_b : matrix(given.b, given.trans_b),
                        {given.y.data, columns, format},
                        {.alpha = given.alpha, .beta = given.beta, .bias = matrix(given.bias, false)}});
}

/// The same for float, in less code still.
inline void multiply_matrices_compactly(const Context& context, const TensorProduct& given) {
  const auto matrix = [](const TensorView& tensor, bool transposed) {
    const MatrixStack stack = MatrixStack::of(tensor.shape);
    StridedMatrix<float> stored{tensor ? static_cast<const float*>(tensor.data) : nullptr, stack.row_stride,
                                stack.column_stride};
    if (transposed) std::swap(stored.row_stride, stored.column_stride);
    return stored;
  };
  gemm_compact(context,
               {given.y.shape.extent(0), given.y.shape.extent(1), given.a.shape.extent(given.trans_a ? 0 : 1),
                matrix(given.a, given.trans_a), static_cast<float*>(given.y.data), matrix(given.bias, false),
                given.alpha, given.beta},
               matrix(given.b, given.trans_b));
}

template <class T>
StridedMatrix<T> matrix_at(const TensorView& tensor, const MatrixStack& stack, const MatrixStack& whole,
                           std::size_t index) {
  return {static_cast<const T*>(tensor.data) + stack.offset(whole, index), stack.row_stride,
          stack.column_stride};
}

/// y = a b alone, for double and the unsigned integers.
template <class T>
[[gnu::noinline]] void multiply_generic(const Context& context, const TensorProduct& given,
                                        const ProductStacks& stacks) {
  const GenericProduct<T> sizes{.rows = stacks.y.rows,
                                .columns = stacks.y.columns,
                                .depth = stacks.a.columns,
                                .y_stride = stacks.y.columns};
  gemm_generic_batch(context, sizes, stacks.y.count(), [&](std::size_t index, GenericProduct<T>& product) {
    product.a = matrix_at<T>(given.a, stacks.a, stacks.y, index);
    product.b = matrix_at<T>(given.b, stacks.b, stacks.y, index);
    product.y = static_cast<T*>(given.y.data) + index * sizes.rows * sizes.columns;
  });
}

/// y = a b alone, for float where that `multiplies_compactly`.
inline void multiply_compactly(const Context& context, const TensorProduct& given,
                               const ProductStacks& stacks) {
  const MatrixStack& y = stacks.y;
  for (std::size_t index = 0; index < y.count(); ++index) {
    gemm_compact(context,
                 {y.rows, y.columns, stacks.a.columns, matrix_at<float>(given.a, stacks.a, y, index),
                  static_cast<float*>(given.y.data) + index * y.rows * y.columns},
                 matrix_at<float>(given.b, stacks.b, y, index));
  }
}

/// alpha * sum + beta * addend. Integers wrap if both factors are whole, and otherwise truncate and saturate.
template <class T>
T weighted_sum(float alpha, T sum, float beta, T addend) {
  if constexpr (std::is_floating_point_v<T>) {
    return T{alpha} * sum + T{beta} * addend;
  } else {
    const auto whole = [](float factor) {
      return std::abs(factor) < 0x1p63F && std::trunc(factor) == factor;
    };
    const auto times = [](float factor, T value) {
      return math::multiply(static_cast<T>(static_cast<std::int64_t>(factor)), value);
    };
    if (whole(alpha) && whole(beta)) return math::add(times(alpha, sum), times(beta, addend));
    using Real = long double;
    return math::truncate_to<T>(Real{alpha} * static_cast<Real>(sum) +
                                Real{beta} * static_cast<Real>(addend));
  }
}

/// Applies all but the product to y.
template <class T>
void finish_generic(const TensorProduct& given, const ProductStacks& stacks) {
  T* y = static_cast<T*>(given.y.data);
  for (std::size_t index = 0; index < stacks.y.count(); ++index) {
    const StridedMatrix<T> bias = matrix_at<T>(given.bias, stacks.bias, stacks.y, index);
    const StridedMatrix<T> residual = matrix_at<T>(given.residual, stacks.residual, stacks.y, index);
    for (std::size_t row = 0; row < stacks.y.rows; ++row) {
      for (std::size_t column = 0; column < stacks.y.columns; ++column, ++y) {
        *y = given.bias ? weighted_sum(given.alpha, *y, given.beta, bias(row, column))
                        : weighted_sum(given.alpha, *y, 0, T{});
        if (given.residual) *y = math::add(*y, residual(row, column));
      }
    }
  }
}

template <class T>
Status run_product(Context& context, const TensorProduct& given) {
  if constexpr (std::is_same_v<Compute<T>, float> && !multiplies_compactly<T>) {
    const MatrixFormat* const format = matrix_format_for<T>(given.y.type);
    return multiply_floats(context, given, format, format);
  } else {
    const ProductStacks stacks = given.stacks();
    using Word = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;
    if constexpr (multiplies_compactly<T>) {
      multiply_compactly(context, given, stacks);
    } else {
      multiply_generic<Word>(context, given, stacks);
    }
    if (given.bias || given.residual || given.alpha != 1) finish_generic<T>(given, stacks);
    if constexpr (std::is_floating_point_v<T>)
      activate(given.activation, static_cast<T*>(given.y.data), given.y.size());
    return {};
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
