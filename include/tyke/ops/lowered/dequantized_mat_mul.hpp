#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/gemm/blockwise.hpp"
#include "tyke/compute/gemm/blockwise_pack.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/linalg/product.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// FusedMatMul whose B is the matrix (codes - zero) * scale, which stays as narrow as its codes. There is one
/// scale, or one for each column. Integer codes may have a zero point, and with `block_size` a matrix of
/// scales, laid out like the codes, for blocks of a column. Only lowering makes it.
struct tyke_DequantizedMatMul {
  static constexpr OpId id{"DequantizedMatMul", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  detail::FusedProductSettings settings{};
  std::int64_t block_size = 0;

  void attributes(AttributeReader& read) {
    settings.read_from(read);
    read("block_size", block_size);
  }

  struct State {
    detail::Matrix packed_floats;
    detail::BlockwiseWeights packed_integers;
  };

  Status prepare(Preparer& preparer, State& state) const {
    if (detail::narrow_floats.contains(preparer.type(codes))) {
      return detail::pack_weights(preparer, settings.trans_b, detail::matrix_format_of(preparer.type(codes)),
                                  state.packed_floats);
    }
    const bool has_zero = preparer.type(zero) != ElementType::undefined;
    const TensorView* const given[]{preparer.constant(codes), preparer.constant(scale),
                                    has_zero ? preparer.constant(zero) : &detail::omitted_tensor};
    if (std::ranges::count(given, nullptr) != 0) return {};
    TYKE_TRY(check(given[0]->type, given[0]->shape, &given[1]->shape, has_zero ? &given[2]->shape : nullptr));
    TYKE_ASSIGN(state.packed_integers, pack_integers(preparer, *given[0], *given[1], *given[2]));
    for (const Input input : {codes, scale, zero}) preparer.release(input);
    return {};
  }

  Status plan(Planner& planner) const {
    const auto shape = [&](Input input) {
      return planner.has_input(input) ? &planner.shape(input) : nullptr;
    };
    TYKE_TRY(check(planner.type(codes), planner.shape(codes), shape(scale), shape(zero)));
    return detail::plan_product(planner, settings.trans_a, settings.trans_b, {bias, residual});
  }

  template <class T>
  Status run(Context& context, const State& state, Out<T> y) const {
    return multiply(context, state, y, detail::matrix_format_for<T>(y.type()));
  }

 private:
  enum Input : std::uint8_t { a, codes, bias, residual, scale, zero };

  [[gnu::noinline]] Status check(ElementType type, const Shape& weights, const Shape* scales,
                                 const Shape* zeros) const {
    const detail::MatrixStack b = detail::MatrixStack::right(weights, settings.trans_b);
    if (weights.rank() != 2 || b.rows == 0 || b.columns <= 1)
      return invalid("codes of shape {} must be a matrix of several columns", weights);
    const bool floats = detail::narrow_floats.contains(type);
    if (floats ? zeros != nullptr || block_size != 0 : scales == nullptr)
      return invalid("integer codes need a scale, and only they take zero points or blocks");
    if (scales == nullptr) return {};
    bool fits = scales->count() == 1 || scales->count() == b.columns;
    if (block_size != 0) {
      const auto block = static_cast<std::size_t>(block_size);
      const detail::MatrixStack each = detail::MatrixStack::right(*scales, settings.trans_b);
      fits = block_size >= 16 && std::has_single_bit(block) && scales->rank() == 2 &&
             each.columns == b.columns && each.rows == detail::ceil_div(b.rows, block);
    }
    if (fits && (zeros == nullptr || zeros->count() == scales->count())) return {};
    return invalid("scales of shape {} and their zero points do not fit codes of shape {} with block_size {}",
                   *scales, weights, block_size);
  }

  template <class Phase>
  Result<detail::BlockwiseWeights> pack_integers(Phase& phase, const TensorView& given,
                                                 const TensorView& scales, const TensorView& zeros) const {
    static constexpr std::uint8_t no_zero = 0;
    const detail::MatrixStack b = detail::MatrixStack::right(given.shape, settings.trans_b);
    const detail::MatrixStack each = block_size != 0
                                         ? detail::MatrixStack::right(scales.shape, settings.trans_b)
                                         : detail::MatrixStack{.column_stride = scales.size() != 1 ? 1U : 0U};
    const auto parameters = [&](const TensorView& tensor) {
      return detail::TypedMatrix{tensor.data, tensor.type,     each.rows,
                                 b.columns,   each.row_stride, each.column_stride};
    };
    detail::BlockwiseWeights weights{bits_of(given.type), block_size != 0
                                                              ? static_cast<std::size_t>(block_size)
                                                              : std::bit_ceil(b.rows + 15)};
    const auto pack_codes = [&] {
      return detail::pack_codes(phase,
                                {given.data, given.type, b.rows, b.columns, b.row_stride, b.column_stride});
    };
    TYKE_ASSIGN(weights.words, detail::pack_once(phase, {&given}, {settings.trans_b}, pack_codes));
    TYKE_ASSIGN(weights.scales, detail::pack_block_parameters_once(phase, scales, parameters(scales)));
    const std::uint32_t shift = detail::code_shift(given.type);
    if (!zeros && shift != 0) return weights;
    const detail::TypedMatrix all_zero{&no_zero, ElementType::uint8, each.rows, b.columns, 0, 0};
    TYKE_ASSIGN(weights.zeros, detail::pack_block_parameters_once(
                                   phase, zeros, zeros ? parameters(zeros) : all_zero, shift));
    return weights;
  }

  [[gnu::noinline]] Status multiply(Context& context, const State& state, const TensorView& y,
                                    const detail::MatrixFormat* format) const {
    const TensorView& b = context.input(codes).view();
    const TensorView& scales = context.input(scale).view();
    const detail::TensorProduct product = settings.product(context, y, state.packed_floats);
    if (detail::narrow_floats.contains(b.type)) {
      const detail::Matrix factors{scales.data, 0, scales.size() != 1 ? 1U : 0U, format};
      return detail::multiply_floats(context, product, format, detail::matrix_format_of(b.type), factors);
    }
    detail::BlockwiseWeights weights = state.packed_integers;
    if (!weights.words) {
      TYKE_ASSIGN(weights, pack_integers(context, b, scales, context.input(zero)));
    }
    weights.centre_codes = true;
    const detail::FloatProducts products(product, format, format);
    for (std::size_t index = 0; index < products.count() && !context.stopped(); ++index) {
      detail::MatrixProduct each = products.first();
      products.select(index, each);
      TYKE_TRY(detail::gemm_blockwise(context, each, weights));
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
