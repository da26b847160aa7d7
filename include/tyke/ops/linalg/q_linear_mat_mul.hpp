#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/gemm/generic.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/quantized_product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The product of two quantised tensors, quantised again. Integers are summed exactly and scaled in float.
/// With an 8-bit float anywhere, all is computed in double.
struct QLinearMatMul {
  static constexpr OpId id{"QLinearMatMul"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  struct State {
    bool integers = false;
    detail::PackedBytes packed_b;
  };

  static Status prepare(Preparer& preparer, State& state) {
    state.integers =
        (ElementSet{preparer.type(a), preparer.type(b), preparer.output_type(0)} & detail::fp8_types).empty();
    return state.integers ? detail::pack_byte_weights(preparer, b, state.packed_b) : Status();
  }

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const Shape shape, detail::product_shape(planner.shape(a), planner.shape(b)));
    TYKE_TRY(detail::check_parameters(planner, a_scale, a, "a_scale"));
    TYKE_TRY(detail::check_parameters(planner, a_zero, a, "a_zero_point"));
    TYKE_TRY(detail::check_parameters(planner, b_scale, b, "b_scale"));
    TYKE_TRY(detail::check_parameters(planner, b_zero, b, "b_zero_point"));
    if (planner.shape(y_scale).count() != 1 || planner.shape(y_zero).count() != 1) {
      return invalid("y_scale and y_zero_point must be scalars, not of shapes {} and {}",
                     planner.shape(y_scale), planner.shape(y_zero));
    }
    return planner.output(0, shape);
  }

  static Status run(Context& context, const State& state, Out<> y) {
    const bool uniform = context.input(a_scale).size() == 1 && context.input(a_zero).size() == 1;
    const detail::ProductStacks stacks =
        detail::quantized_stacks(context.input(a).shape(), context.input(b).shape(), y.shape(), uniform);
    for (std::size_t index = 0; index < stacks.y.count() && !context.stopped(); ++index) {
      const auto scope = context.scratch_scope();
      const OneMatrix one{context, stacks, index};
      TYKE_TRY(state.integers ? one.multiply_integers(state.packed_b, y) : one.multiply_doubles(y));
    }
    return {};
  }

 private:
  enum Input : std::uint8_t { a, a_scale, a_zero, b, b_scale, b_zero, y_scale, y_zero };

  /// The work for one matrix of the result.
  struct OneMatrix {
    Context& context;
    const detail::ProductStacks& stacks;
    std::size_t index;

    /// An input's matrix, converted to T in scratch.
    template <class T>
    Result<detail::StridedMatrix<T>> read(Input input) const {
      const TensorView& tensor = context.input(input);
      const detail::MatrixStack stack = input == a   ? stacks.a
                                        : input == b ? stacks.b
                                        : input < b  ? detail::row_parameters(tensor.shape)
                                                     : detail::column_parameters(tensor.shape);
      const std::size_t count = stack.rows * stack.columns;
      TYKE_ASSIGN(T* const values, context.scratch<T>(count));
      detail::convert(tensor.type, tensor.data, stack.offset(stacks.y, index), element_type_of<T>, values, 0,
                      count);
      return detail::StridedMatrix<T>{values, stack.row_stride, stack.column_stride};
    }

    Status multiply_integers(const detail::PackedBytes& packed_b, Out<> y) const {
      TYKE_ASSIGN(const auto row_scales, read<float>(a_scale));
      TYKE_ASSIGN(const auto column_scales, read<float>(b_scale));
      TYKE_ASSIGN(const auto divisor, read<float>(y_scale));
      TYKE_ASSIGN(const std::int64_t zero, detail::integer_scalar(context.input(y_zero)));
      const std::size_t rows = row_scales.row_stride != 0 ? stacks.y.rows : 1;
      const std::size_t columns = stacks.y.columns;
      TYKE_ASSIGN(float* const multipliers, context.scratch<float>(rows * columns));
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
          multipliers[row * columns + column] = row_scales(row, 0) * column_scales(0, column) / divisor(0, 0);
        }
      }
      const detail::StoreRequantized store{
          static_cast<std::uint8_t*>(y.data()) + stacks.y.offset(stacks.y, index),
          columns,
          y.type() == ElementType::int8,
          static_cast<std::int32_t>(zero),
          {multipliers, rows != 1 ? columns : 0}};
      return detail::ByteTensorProduct{context.input(a),      context.input(b), context.input(a_zero),
                                       context.input(b_zero), packed_b,         stacks}
          .multiply(context, index, store);
    }

    /// An operand less its zero points, and times its scales.
    Result<detail::StridedMatrix<double>> dequantize(Input input, Input scale, Input zero,
                                                     const detail::MatrixStack& stack) const {
      TYKE_ASSIGN(const auto codes, read<double>(input));
      TYKE_ASSIGN(const auto scales, read<double>(scale));
      TYKE_ASSIGN(const auto zeros, read<double>(zero));
      TYKE_ASSIGN(double* const values, context.scratch<double>(stack.rows * stack.columns));
      for (std::size_t i = 0; i < stack.rows * stack.columns; ++i) {
        const std::size_t row = i / stack.columns;
        const std::size_t column = i % stack.columns;
        values[i] = (codes(row, column) - zeros(row, column)) * scales(row, column);
      }
      return detail::StridedMatrix<double>{values, stack.columns};
    }

    Status multiply_doubles(Out<> y) const {
      TYKE_ASSIGN(const auto left, dequantize(a, a_scale, a_zero, stacks.a));
      TYKE_ASSIGN(const auto right, dequantize(b, b_scale, b_zero, stacks.b));
      TYKE_ASSIGN(const auto divisor, read<double>(y_scale));
      TYKE_ASSIGN(const auto zero, read<double>(y_zero));
      const std::size_t count = stacks.y.rows * stacks.y.columns;
      TYKE_ASSIGN(double* const sums, context.scratch<double>(count));
      detail::gemm_generic<double>(
          context, {stacks.y.rows, stacks.y.columns, stacks.a.columns, left, right, sums, stacks.y.columns});
      const bool whole = !detail::fp8_types.contains(y.type());
      std::transform(sums, sums + count, sums, [&](double sum) {
        const double quotient = sum / divisor(0, 0);
        return (!whole ? quotient : std::isnan(quotient) ? 0 : std::nearbyint(quotient)) + zero(0, 0);
      });
      detail::convert(ElementType::float64, sums, 0, y.type(), y.data(), index * count, count,
                      {.saturate = true});
      return {};
    }
  };
};

}  // namespace tyke::ops::inline TYKE_ISA
