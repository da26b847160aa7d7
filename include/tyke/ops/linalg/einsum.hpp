#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>
#include <type_traits>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/compute/gemm/generic.hpp"
#include "tyke/compute/move/transpose.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/einsum_contraction.hpp"

namespace tyke::detail::inline TYKE_ISA {

template <class T>
Status multiply_batched(Context& context, const BatchedProduct& given) {
  const auto select = [&](std::size_t index, auto& product) {
    const auto matrix = [index](const BatchedProduct::Side& side) {
      return decltype(product.a){static_cast<const T*>(side.data) + index * side.batch_stride,
                                 side.row_stride, side.column_stride};
    };
    product.a = matrix(given.a);
    product.b = matrix(given.b);
    T* const y = static_cast<T*>(given.y) + index * given.rows * given.columns;
    if constexpr (std::is_same_v<T, float>) {
      product.y = {y, given.columns};
    } else {
      product.y = y;
    }
  };
  if constexpr (std::is_same_v<T, float>) {
    MatrixProduct first{given.rows, given.columns, given.depth};
    select(0, first);
    return gemm_batch(context, first, given.count, select);
  } else {
    const GenericProduct<T> sizes{
        .rows = given.rows, .columns = given.columns, .depth = given.depth, .y_stride = given.columns};
    gemm_generic_batch(context, sizes, given.count, select);
    return {};
  }
}

}  // namespace tyke::detail::inline TYKE_ISA

namespace tyke::ops::inline TYKE_ISA {

/// A sum of products in Einstein's notation, as numpy.einsum reads it. Integers wrap.
struct Einsum {
  static constexpr OpId id{"Einsum"};

  std::string_view equation{};

  void attributes(AttributeReader& read) { read("equation", equation); }

  using Plan = detail::EinsumPlan;

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_TRY(plan.resolve(equation, planner));
    return planner.output(0, plan.output_shape());
  }

  template <class T>
  static Status run(Context& context, const Plan& plan, Out<T> y) {
    using Word = std::conditional_t<std::is_floating_point_v<T>, T,
                                    std::conditional_t<sizeof(T) == 8, uint64, uint32>>;
    if constexpr (sizeof(T) == sizeof(Word)) {
      return contract<Word>(context, plan, y.data(),
                            [](const TensorView& input) { return Result<const void*>(input.data); });
    } else {
      return run_on_short_integers(context, plan, y);
    }
  }

 private:
  /// The low bits of a sum of products depend only on those of the operands.
  static Status run_on_short_integers(Context& context, const Plan& plan, const TensorView& y) {
    TYKE_ASSIGN(uint32* const words, detail::write_as<uint32>(context, y));
    TYKE_TRY(contract<uint32>(context, plan, words, [&](const TensorView& input) {
      return detail::read_converted(context, input, ElementType::uint32);
    }));
    detail::write_back(words, y);
    return {};
  }

  using Read = FunctionRef<Result<const void*>(const TensorView&)>;

  template <class Word>
  static Status contract(Context& context, const Plan& plan, void* y, Read read) {
    static constexpr Word one = 1;
    return contract(
        context, plan, y, read,
        {detail::transposer_of<Bits<sizeof(Word)>>, sizeof(Word), &one, &detail::multiply_batched<Word>});
  }

  [[gnu::noinline]] static Status contract(Context& context, const Plan& plan, void* y, Read read,
                                           const detail::EinsumArithmetic& arithmetic) {
    if (std::ranges::count(plan.extents, std::size_t{0}) != 0) {
      std::memset(y, 0, context.output(0).size() * arithmetic.element_bytes);
      return {};
    }
    const std::size_t count = context.input_count();
    TYKE_ASSIGN(detail::EinsumOperand* const operands, context.scratch<detail::EinsumOperand>(count));
    std::string_view terms = plan.inputs;
    for (std::size_t i = 0; i < count; ++i) {
      if (context.stopped()) return {};
      const TensorView& input = context.input(i).view();
      TYKE_ASSIGN(const detail::EinsumAxes axes, detail::take_einsum_axes(terms, input.shape));
      TYKE_ASSIGN(const void* const data, read(input));
      new (operands + i) detail::EinsumOperand(detail::EinsumOperand::dense(data, axes, input.shape));
    }
    return detail::EinsumContraction(context, plan, arithmetic).run({operands, count}, y);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
