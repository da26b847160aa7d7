#pragma once

// Copies blocks of a strided matrix into the dense rows that the product's inner loops read.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "tyke/compute/simd/simd.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// `rows` by `columns` elements. Strides count elements.
struct BlockCopy {
  const void* source;
  std::size_t row_stride;
  std::size_t column_stride;
  std::size_t rows;
  std::size_t columns;
  void* target;
  std::size_t target_stride;  ///< The end of each row, past `columns`, is filled with zeros.
};

/// Transposes `lanes<float>` rows of as many words. Interleaving the halves, repeated, is a transposition.
template <class Word, std::size_t... Lane>
inline void transpose_square(const std::byte* source, std::size_t source_bytes, std::byte* target,
                             std::size_t target_bytes, std::index_sequence<Lane...> /*lanes*/) {
  constexpr std::size_t side = sizeof...(Lane);
  using Row [[gnu::vector_size(side * sizeof(Word))]] = Word;
  Row rows[side];
  Row mixed[side];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < side; ++i) std::memcpy(&rows[i], source + i * source_bytes, sizeof(Row));
  for (std::size_t round = 1; round < side; round *= 2) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < side / 2; ++i) {
      mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + side / 2], (Lane / 2 + Lane % 2 * side)...);
      mixed[2 * i + 1] =
          __builtin_shufflevector(rows[i], rows[i + side / 2], (side / 2 + Lane / 2 + Lane % 2 * side)...);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < side; ++i) rows[i] = mixed[i];
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < side; ++i) std::memcpy(target + i * target_bytes, &rows[i], sizeof(Row));
}

template <class Word>
void copy_block(const BlockCopy& block) {
  constexpr std::size_t side = lanes<float>;
  const auto* const source = static_cast<const std::byte*>(block.source);
  auto* const target = static_cast<std::byte*>(block.target);
  const std::size_t row_bytes = block.row_stride * sizeof(Word);
  const std::size_t column_bytes = block.column_stride * sizeof(Word);
  const std::size_t target_bytes = block.target_stride * sizeof(Word);
  const bool transposed = block.row_stride == 1 && block.column_stride != 1;
  const std::size_t whole_columns = block.columns - block.columns % side;
  const std::size_t square_rows = transposed ? block.rows - block.rows % side : 0;

  for (std::size_t column = 0; column < whole_columns; column += side) {
    for (std::size_t row = 0; row < square_rows; row += side) {
      transpose_square<Word>(source + row * row_bytes + column * column_bytes, column_bytes,
                             target + row * target_bytes + column * sizeof(Word), target_bytes,
                             std::make_index_sequence<side>());
    }
  }
  for (std::size_t row = 0; row < block.rows; ++row) {
    const std::byte* const from = source + row * row_bytes;
    std::byte* const to = target + row * target_bytes;
    std::size_t column = row < square_rows ? whole_columns : 0;
    for (; block.column_stride == 1 && column < whole_columns; column += side) {
      std::memcpy(to + column * sizeof(Word), from + column * sizeof(Word), side * sizeof(Word));
    }
    for (; column < block.columns; ++column) {
      std::memcpy(to + column * sizeof(Word), from + column * column_bytes, sizeof(Word));
    }
    if (column < block.target_stride)
      std::memset(to + column * sizeof(Word), 0, target_bytes - column * sizeof(Word));
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
