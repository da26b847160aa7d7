#pragma once

// The shapes of numpy.matmul: stacks of matrices that broadcast, and vectors that stand for one row or
// column.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

#include "tyke/core/planner.hpp"

namespace tyke::detail {

/// A tensor seen as a stack of matrices. Strides count elements, and are 0 along an axis of one element.
struct MatrixStack {
  std::span<const std::int64_t> batch{};  ///< Refers to the tensor's shape.
  std::size_t rows = 1;
  std::size_t columns = 1;
  std::size_t row_stride = 0;
  std::size_t column_stride = 0;

  /// Takes the last axes of `shape` as the rows and columns that it is said to have.
  [[gnu::noinline]] static MatrixStack of(const Shape& shape, bool has_rows = true, bool has_columns = true) {
    std::size_t rank = shape.rank();
    MatrixStack stack;
    if (has_columns && rank != 0) stack.columns = shape.extent(--rank);
    if (has_rows && rank != 0) stack.rows = shape.extent(--rank);
    stack.batch = shape.axes(0, rank);
    stack.row_stride = stack.rows != 1 ? stack.columns : 0;
    stack.column_stride = stack.columns != 1 ? 1 : 0;
    return stack;
  }

  static MatrixStack left(const Shape& shape, bool transpose = false) {
    return transpose && shape.rank() > 1 ? of(shape).transposed() : of(shape);
  }
  static MatrixStack right(const Shape& shape, bool transpose = false) {
    return transpose || shape.rank() == 1 ? of(shape).transposed() : of(shape);
  }

  MatrixStack transposed() const { return {batch, columns, rows, column_stride, row_stride}; }

  std::size_t count() const {
    std::size_t product = 1;
    for (const std::int64_t extent : batch) product *= static_cast<std::size_t>(extent);
    return product;
  }

  /// Where the matrix starts that is broadcast to matrix `index` of `whole`.
  [[gnu::noinline]] std::size_t offset(const MatrixStack& whole, std::size_t index) const {
    std::size_t start = 0;
    std::size_t stride = rows * columns;
    for (std::size_t back = 1; back <= batch.size() && index != 0; ++back) {
      const auto extent = static_cast<std::size_t>(whole.batch[whole.batch.size() - back]);
      if (batch[batch.size() - back] != 1) {
        start += index % extent * stride;
        stride *= extent;
      }
      index /= extent;
    }
    return start;
  }

  /// Whether, broadcast to `whole`, the rows of all its matrices lie evenly apart, as those of one matrix do.
  bool stacks_evenly(const MatrixStack& whole) const {
    if (rows == 1 && count() == 1) return true;
    return rows == whole.rows && count() == whole.count() && (rows == 1 || row_stride == columns);
  }

  /// The one tall matrix of all the rows, where they stack evenly.
  void stack_rows() {
    rows *= count();
    row_stride = rows != 1 ? columns : 0;
    batch = {};
  }
};

/// The shape of a b. A transposition swaps the last two axes, and does nothing to a vector.
[[gnu::noinline]] inline Result<Shape> product_shape(const Shape& a, const Shape& b, bool trans_a = false,
                                                     bool trans_b = false) {
  const MatrixStack left = MatrixStack::left(a, trans_a);
  const MatrixStack right = MatrixStack::right(b, trans_b);
  if (a.rank() == 0 || b.rank() == 0 || left.columns != right.rows) {
    return invalid("shapes {}{} and {}{} cannot be multiplied", a, trans_a ? " transposed" : "", b,
                   trans_b ? " transposed" : "");
  }
  Result<Shape> shape = broadcast_shapes(Shape(left.batch), Shape(right.batch));
  if (shape.ok() && a.rank() > 1) shape->push_back(static_cast<std::int64_t>(left.rows));
  if (shape.ok() && b.rank() > 1) shape->push_back(static_cast<std::int64_t>(right.columns));
  return shape;
}

/// Gives output 0 the shape of the product of inputs 0 and 1, broadcast with these others.
[[gnu::noinline]] inline Status plan_product(Planner& planner, bool trans_a, bool trans_b,
                                             std::initializer_list<std::size_t> others = {}) {
  TYKE_ASSIGN(Shape shape, product_shape(planner.shape(0), planner.shape(1), trans_a, trans_b));
  for (const std::size_t input : others) {
    if (broadcasts_to(planner.shape(input), shape)) continue;
    TYKE_ASSIGN(shape, broadcast_shapes(shape, planner.shape(input)));
  }
  return planner.output(0, shape);
}

/// Gives output 0 the shape of Gemm's result. `b_input` and `c_input` are the positions of B and C.
[[gnu::noinline]] inline Status plan_gemm(Planner& planner, bool trans_a, bool trans_b,
                                          std::size_t b_input = 1, std::size_t c_input = 2) {
  Shape shape = planner.shape(0);
  const Shape& b = planner.shape(b_input);
  if (trans_a && shape.rank() > 1) std::swap(shape.back(), shape[shape.rank() - 2]);
  if (shape.rank() == 0 || b.rank() != 2 || shape.back() != b[trans_b ? 1 : 0]) {
    return invalid("shapes {} and {} are not matrices that multiply with transA {} and transB {}",
                   planner.shape(0), b, int{trans_a}, int{trans_b});
  }
  shape.back() = b[trans_b ? 0 : 1];
  if (planner.has_input(c_input) && !broadcasts_to(planner.shape(c_input), shape))
    return invalid("C of shape {} does not broadcast to {}", planner.shape(c_input), shape);
  return planner.output(0, shape);
}

/// The matrices of y = scale * a b + bias + residual. Where b is one matrix, the others become one tall
/// matrix if they can.
struct ProductStacks {
  MatrixStack a;
  MatrixStack b;
  MatrixStack y;
  MatrixStack bias;
  MatrixStack residual;
  MatrixStack scale;

  struct Shapes {
    const Shape& a;
    const Shape& b;
    const Shape& y;
    const Shape& bias = omitted_tensor.shape;
    const Shape& residual = omitted_tensor.shape;
    const Shape& scale = omitted_tensor.shape;
  };

  struct Options {
    bool trans_a = false;
    bool trans_b = false;
    bool stack_rows = true;
  };

  [[gnu::noinline]] ProductStacks(const Shapes& shapes, Options options)
      : a(MatrixStack::left(shapes.a, options.trans_a)), b(MatrixStack::right(shapes.b, options.trans_b)) {
    const auto like_y = [&](const Shape& shape) {
      return MatrixStack::of(shape, shapes.a.rank() > 1, shapes.b.rank() > 1);
    };
    y = like_y(shapes.y);
    bias = like_y(shapes.bias);
    residual = like_y(shapes.residual);
    scale = like_y(shapes.scale);
    if (!options.stack_rows || y.count() == 1 || b.count() != 1) return;
    const std::initializer_list<MatrixStack*> by_row{&a, &bias, &residual, &scale, &y};
    if (!std::ranges::all_of(by_row, [&](const MatrixStack* stack) { return stack->stacks_evenly(y); }))
      return;
    for (MatrixStack* const stack : by_row) stack->stack_rows();
    b.batch = {};
  }
};

}  // namespace tyke::detail
