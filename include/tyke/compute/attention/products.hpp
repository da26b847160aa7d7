#pragma once

// The two matrix products of attention, for one block of keys and values at a time.

#include <algorithm>
#include <cstddef>

#include "tyke/compute/attention/heads.hpp"
#include "tyke/compute/attention/tile.hpp"
#include "tyke/compute/gemm/matrix.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Consecutive rows of one head of keys or values.
struct HeadBlock {
  const void* data;
  std::size_t row_stride;
  std::size_t element_stride;  ///< 1 for values.
  std::size_t size;
  const MatrixFormat* format;  ///< Null for double.
};

template <class Real>
class AttentionProducts;

/// A block is widened and packed once for all the rows that meet it.
template <>
class AttentionProducts<float> {
 public:
  /// So few rows read the keys and values where they lie, as when decoding.
  static constexpr std::size_t few_rows = 4;

  static std::size_t workspace_size(std::size_t count, std::size_t key_size, std::size_t value_size) {
    return round_up(count, lanes<float>) * (key_size + round_up(value_size, lanes<float>));
  }

  [[gnu::noinline]] AttentionProducts(const HeadBlock& keys, const HeadBlock& values, std::size_t count,
                                      std::size_t rows, float* workspace)
      : keys_{keys.data, keys.element_stride, keys.row_stride, keys.format},
        values_{values.data, values.row_stride, 1, values.format},
        key_size_(keys.size),
        value_size_(values.size) {
    const bool few = rows <= few_rows;
    if ((!few || keys.element_stride != 1) && key_size_ != 0)
      keys_ = pack(keys_, key_size_, count, workspace);
    const bool readable = values_.is_float() && value_size_ % lanes<float> == 0;
    if (!readable || !(few || values.row_stride <= panel_columns)) {
      values_ = pack(values_, count, value_size_, workspace + round_up(count, lanes<float>) * key_size_);
    }
  }

  /// scores = queries times the first `count` keys.
  void score(PaddedRows<float> queries, std::size_t rows, std::size_t count, PaddedRows<float> scores) const {
    if (keys_.packed()) return multiply(queries, keys_, rows, count, key_size_, scores, false);
    for (std::size_t row = 0; row < rows; ++row) {
      keys_.format->dots(
          {queries[row], key_size_, keys_.data, keys_.column_stride, count, scores[row], false});
    }
  }

  /// sums += weights times the first `count` values.
  void blend(PaddedRows<float> weights, std::size_t rows, std::size_t count, PaddedRows<float> sums) const {
    multiply(weights, values_, rows, value_size_, count, sums, true);
  }

 private:
  static Matrix pack(const Matrix& source, std::size_t rows, std::size_t columns, float* memory) {
    for (std::size_t column = 0; column < columns; column += panel_columns) {
      const std::size_t width = std::min(panel_columns, columns - column);
      widen_matrix(source.panel(0, column), rows, width, memory + column * rows,
                   round_up(width, lanes<float>));
    }
    return packed_matrix(memory, rows, columns, &matrix_format<float>);
  }

  [[gnu::noinline]] static void multiply(PaddedRows<float> a, const Matrix& b, std::size_t rows,
                                         std::size_t columns, std::size_t depth, PaddedRows<float> y,
                                         bool accumulate) {
    for (std::size_t column = 0; column < columns; column += panel_columns) {
      const Matrix panel = b.panel(0, column);
      multiply_short({a,
                      static_cast<const float*>(panel.data),
                      panel.row_stride,
                      {y.data + column, y.stride},
                      rows,
                      depth,
                      accumulate},
                     std::min(panel_columns, columns - column));
    }
  }

  Matrix keys_;  // transposed
  Matrix values_;
  std::size_t key_size_;
  std::size_t value_size_;
};

/// Plain loops over the keys and values where they lie.
template <>
class AttentionProducts<double> {
 public:
  static std::size_t workspace_size(std::size_t /*count*/, std::size_t /*key_size*/,
                                    std::size_t /*value_size*/) {
    return 0;
  }

  AttentionProducts(const HeadBlock& keys, const HeadBlock& values, std::size_t /*count*/,
                    std::size_t /*rows*/, double* /*workspace*/)
      : keys_(keys), values_(values) {}

  void score(PaddedRows<double> queries, std::size_t rows, std::size_t count,
             PaddedRows<double> scores) const {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t key = 0; key < count; ++key) {
        double sum = 0;
        for (std::size_t i = 0; i < keys_.size; ++i)
          sum += queries[row][i] * at(keys_, key)[i * keys_.element_stride];
        scores[row][key] = sum;
      }
    }
  }

  void blend(PaddedRows<double> weights, std::size_t rows, std::size_t count, PaddedRows<double> sums) const {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t key = 0; key < count; ++key) {
        for (std::size_t i = 0; i < values_.size; ++i)
          sums[row][i] += weights[row][key] * at(values_, key)[i];
      }
    }
  }

 private:
  static const double* at(const HeadBlock& block, std::size_t row) {
    return static_cast<const double*>(block.data) + row * block.row_stride;
  }

  HeadBlock keys_;
  HeadBlock values_;
};

}  // namespace tyke::detail::inline TYKE_ISA
