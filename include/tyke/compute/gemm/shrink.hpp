#pragma once

// Many models are trained in 16 bits and exported as float. Packed in 16 bits again, their weights give the
// same results from half the memory.

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "tyke/compute/gemm/matrix.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Whether the narrow type holds each of the floats exactly.
inline bool holds_exactly(const Codec& codec, const float* values, std::size_t count) {
  constexpr std::size_t block = 1024;
  std::uint16_t narrow[block];
  float again[block];
  for (std::size_t first = 0; first < count; first += block) {
    const std::size_t length = std::min(block, count - first);
    codec.narrow(values + first, narrow, length);
    codec.widen(narrow, again, length);
    if (std::memcmp(again, values + first, length * sizeof(float)) != 0) return false;
  }
  return true;
}

/// A 16-bit format for so many weights that loses nothing and is quick to read, or null.
inline const MatrixFormat* smaller_format(const float* weights, std::size_t count) {
  constexpr std::size_t too_large_for_cache = 1 << 16;
  if (count < too_large_for_cache) return nullptr;
  if (holds_exactly(codec_instance<bfloat16>, weights, count)) return &matrix_format<bfloat16>;
#if defined(TYKE_DETAIL_HARDWARE_FLOAT16)
  if (holds_exactly(codec_instance<float16>, weights, count)) return &matrix_format<float16>;
#endif
  return nullptr;
}

/// `pack_matrix` of floats into that format.
[[gnu::noinline]] inline Result<Matrix> pack_smaller(Preparer& preparer, const Matrix& source,
                                                     std::size_t rows, std::size_t columns,
                                                     const MatrixFormat* format) {
  constexpr std::size_t step = 32;
  TYKE_ASSIGN(void* const memory, preparer.allocate(packed_bytes(rows, columns, format)));
  const Matrix packed = packed_matrix(memory, rows, columns, format);
  const auto pack_block = [&](std::size_t row, std::size_t column) {
    alignas(cache_line_bytes) float block[step * panel_columns];
    const Matrix target = packed.panel(row, column);
    const std::size_t count = std::min(step, rows - row);
    widen_matrix(source.panel(row, column), count, std::min(panel_columns, columns - column), block,
                 target.row_stride);
    format->codec->narrow(block, const_cast<void*>(target.data), count * target.row_stride);
  };
  preparer.parallel_for(ceil_div(columns, panel_columns), rows * panel_columns / 4,
                        [&](std::size_t first, std::size_t last, std::size_t /*worker*/) {
                          // The source is read nearly in its order.
                          const std::size_t across = source.column_stride == 1 ? last - first : 1;
                          for (; first < last; first += across) {
                            for (std::size_t row = 0; row < rows; row += step) {
                              for (std::size_t i = first; i < first + across; ++i)
                                pack_block(row, i * panel_columns);
                            }
                          }
                        });
  return packed;
}

}  // namespace tyke::detail::inline TYKE_ISA
