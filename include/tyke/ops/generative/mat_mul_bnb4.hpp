#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/compute/gemm/gemm.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = A B', where B has N rows of K codes of 4 bits, as bitsandbytes quantises them. Blocks run on from row
/// to row, and a byte's first code is in its high bits.
struct com_microsoft_MatMulBnb4 {
  static constexpr OpId id{"MatMulBnb4", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  std::int64_t K = 0;
  std::int64_t N = 0;
  std::int64_t block_size = 0;
  std::int64_t quant_type = 0;  ///< 0 for FP4, 1 for NF4.
  bool transB = true;           ///< Otherwise Y = A B.

  void attributes(AttributeReader& read) {
    read("K", K);
    read("N", N);
    read("block_size", block_size);
    read("quant_type", quant_type);
    read("transB", transB);
    read.ignore("training_mode");  // it only keeps a GPU from caching a table
  }

  Status plan(Planner& planner) const {
    if (quant_type != 0 && quant_type != 1)
      return invalid("quant_type is {}, but must be 0 or 1", quant_type);
    if (block_size < 16 || !std::has_single_bit(static_cast<std::uint64_t>(block_size)))
      return invalid("block_size is {}, but must be a power of two, 16 or more", block_size);
    TYKE_ASSIGN(const std::size_t count, detail::checked_count({N, K}));
    const std::size_t blocks = count == 0 ? 0 : block_of(count - 1) + 1;
    if (planner.shape(1).count() < detail::ceil_div(count, 2) || planner.shape(2).count() < blocks) {
      return invalid("B of shape {} and absmax of shape {} do not hold {} codes in {} blocks",
                     planner.shape(1), planner.shape(2), count, blocks);
    }
    Shape shape = planner.shape(0);
    if (shape.rank() == 0 || shape.back() != (transB ? K : N))
      return invalid("A of shape {} must end in {}", shape, transB ? K : N);
    shape.back() = transB ? N : K;
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context, In<T> a, Out<T> y) const {
    return multiply(context, a, y, detail::matrix_format_for<T>(a.type()));
  }

 private:
  static constexpr std::array<float, 16> levels[] = {
      {0, 1.0F / 192, 2.0F / 3, 1, 1.0F / 3, 0.5F, 1.0F / 6, 0.25F, -0.0F, -1.0F / 192, -2.0F / 3, -1,
       -1.0F / 3, -0.5F, -1.0F / 6, -0.25F},
      {-1, -0.6961928F, -0.52507305F, -0.3949175F, -0.28444138F, -0.18477343F, -0.091050036F, 0, 0.0795803F,
       0.1609302F, 0.2461123F, 0.33791524F, 0.44070983F, 0.562617F, 0.72295684F, 1}};

  std::size_t block_of(std::size_t code) const {
    return static_cast<std::size_t>(std::uint64_t{code} >>
                                    std::countr_zero(static_cast<std::uint64_t>(block_size)));
  }

  [[gnu::noinline]] Status multiply(Context& context, const TensorView& a, const TensorView& y,
                                    const detail::MatrixFormat* format) const {
    TYKE_ASSIGN(const float* const scales, detail::read_as<float>(context, context.input(2)));
    const uint8* const codes = context.input<uint8>(1).data();
    const std::array<float, 16>& table = levels[quant_type];
    const std::size_t row_stride = transB ? 1 : static_cast<std::size_t>(K);
    const std::size_t column_stride = transB ? static_cast<std::size_t>(K) : 1;
    const auto fill = [&](std::size_t first_row, std::size_t rows, std::size_t first_column,
                          std::size_t columns, float* target) {
      if (columns != detail::panel_columns) std::fill_n(target, rows * detail::panel_columns, 0.0F);
      for (std::size_t column = 0; column < columns; ++column) {
        std::size_t at = first_row * row_stride + (first_column + column) * column_stride;
        for (std::size_t row = 0; row < rows; ++row, at += row_stride)
          target[row * detail::panel_columns + column] =
              table[(codes[at / 2] >> (at % 2 == 0 ? 4 : 0)) & 15] * scales[block_of(at)];
      }
    };
    const detail::PanelSource source(fill);
    const auto depth = static_cast<std::size_t>(a.shape.back());
    const auto columns = static_cast<std::size_t>(y.shape.back());
    return detail::gemm(context, {.rows = y.size() / columns,
                                  .columns = columns,
                                  .depth = depth,
                                  .a = {a.data, depth, 1, format},
                                  .y = {y.data, columns, format},
                                  .computed_b = &source});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
