#pragma once

// The operands of a float matrix product: float or narrow, strided or packed.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/compute/gemm/copy.hpp"
#include "tyke/compute/gemm/row.hpp"
#include "tyke/core/context.hpp"
#include "tyke/core/preparer.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The loops that depend on how elements are stored. A program holds only those of the formats that it names.
struct MatrixFormat {
  const Codec* codec;  ///< Null for float.
  std::size_t element_bytes;
  void (*copy)(const BlockCopy& block);
  void (*dots)(const DotProducts& product);
  void (*row)(const RowProduct& product) = nullptr;  ///< These two are left out to save space.
  void (*first_tile)(const TileProduct& tile, const StoredPanel& panel) = nullptr;
};

template <class T>
inline constexpr MatrixFormat matrix_format = [] {
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>;
  MatrixFormat format{nullptr, sizeof(T), &copy_block<Word>, &multiply_dots<T>};
  if constexpr (!std::is_same_v<T, float>) format.codec = &codec_instance<T>;
  if constexpr (!optimize_for_size) {
    format.row = &multiply_row<T>;
    format.first_tile = &multiply_first_tile<T>;
  }
  return format;
}();

/// `type` must be float or in `narrow_floats`.
inline const MatrixFormat* matrix_format_of(ElementType type) {
  switch (type) {
    case ElementType::float16:
      return &matrix_format<float16>;
    case ElementType::bfloat16:
      return &matrix_format<bfloat16>;
    case ElementType::float8e4m3fn:
      return &matrix_format<float8e4m3fn>;
    case ElementType::float8e4m3fnuz:
      return &matrix_format<float8e4m3fnuz>;
    case ElementType::float8e5m2:
      return &matrix_format<float8e5m2>;
    case ElementType::float8e5m2fnuz:
      return &matrix_format<float8e5m2fnuz>;
    default:
      return &matrix_format<float>;
  }
}

/// The format of a kernel instantiated for T, which is float or narrow, and running on `type`.
template <class T>
const MatrixFormat* matrix_format_for([[maybe_unused]] ElementType type) {
  if constexpr (std::is_same_v<T, AnyNarrow>) {
    return matrix_format_of(type);
  } else {
    return &matrix_format<T>;
  }
}

/// Elements in someone else's memory. Strides count elements: swap them to transpose, and use 0 to broadcast.
struct Matrix {
  const void* data = nullptr;
  std::size_t row_stride = 0;
  std::size_t column_stride = 1;
  const MatrixFormat* format = &matrix_format<float>;

  /// Set by `packed_matrix`, and then the strides are unused. A product may use fewer rows and columns.
  std::size_t packed_rows = 0;
  std::size_t packed_columns = 0;

  explicit operator bool() const { return data != nullptr; }
  bool packed() const { return packed_rows != 0; }
  bool is_float() const { return format->codec == nullptr; }
  Matrix transposed() const { return {data, column_stride, row_stride, format}; }

  const void* element(std::size_t offset) const {
    return static_cast<const std::byte*>(data) + offset * format->element_bytes;
  }
  const void* at(std::size_t row, std::size_t column) const {
    return element(row * row_stride + column * column_stride);
  }

  /// The rows from `row` on of the panel that starts at `column`, as a strided matrix.
  Matrix panel(std::size_t row, std::size_t column) const {
    if (!packed()) return {at(row, column), row_stride, column_stride, format};
    const std::size_t width = std::min(panel_columns, packed_columns - column);
    return {element(column * packed_rows + row * width), width, 1, format};
  }
};

/// The size of a packed matrix: panel after panel, the last one padded to whole vectors.
inline std::size_t packed_bytes(std::size_t rows, std::size_t columns, const MatrixFormat* format) {
  return rows * round_up(columns, lanes<float>) * format->element_bytes;
}

/// The packed matrix in `memory`.
inline Matrix packed_matrix(const void* memory, std::size_t rows, std::size_t columns,
                            const MatrixFormat* format) {
  return {memory, 0, 1, format, rows, round_up(columns, lanes<float>)};
}

/// Writes panels [first, last) of the packed form of `source` to their place in `memory`, keeping its format.
[[gnu::noinline]] inline void pack_panels(const Matrix& source, std::size_t rows, std::size_t columns,
                                          void* memory, std::size_t first, std::size_t last) {
  // Going across the panels a few rows at a time reads a row-major source nearly in order.
  const std::size_t step = source.column_stride == 1 ? 16 : rows;
  const Matrix packed = packed_matrix(memory, rows, columns, source.format);
  for (std::size_t row = 0; row < rows; row += step) {
    for (std::size_t column = first * panel_columns; column < last * panel_columns; column += panel_columns) {
      const Matrix target = packed.panel(row, column);
      source.format->copy({source.at(row, column), source.row_stride, source.column_stride,
                           std::min(step, rows - row), std::min(panel_columns, columns - column),
                           const_cast<void*>(target.data), target.row_stride});
    }
  }
}

/// Packs `source` on this thread into `packed_bytes` of `memory`, to be the B of several products.
inline Matrix pack_matrix(const Matrix& source, std::size_t rows, std::size_t columns, void* memory) {
  pack_panels(source, rows, columns, memory, 0, ceil_div(columns, panel_columns));
  return packed_matrix(memory, rows, columns, source.format);
}

/// Memory for packed data: from a `Preparer` it lasts as long as the kernel, and from a `Context` for the
/// call.
inline Result<void*> packing_memory(Preparer& preparer, std::size_t bytes) {
  return preparer.allocate(bytes);
}
inline Result<void*> packing_memory(Context& context, std::size_t bytes) {
  TYKE_ASSIGN(std::byte* const memory, context.scratch<std::byte>(bytes));
  return memory;
}

/// Packs `source` on the threads of a `Preparer` or `Context`, into its `packing_memory`.
template <class Phase>
[[gnu::noinline]] Result<Matrix> pack_matrix(Phase& phase, const Matrix& source, std::size_t rows,
                                             std::size_t columns) {
  TYKE_ASSIGN(void* const memory, packing_memory(phase, packed_bytes(rows, columns, source.format)));
  phase.parallel_for(ceil_div(columns, panel_columns), rows * panel_columns / 4,
                     [&](std::size_t first, std::size_t last, std::size_t /*worker*/) {
                       pack_panels(source, rows, columns, memory, first, last);
                     });
  return packed_matrix(memory, rows, columns, source.format);
}

/// Reads the first rows and columns of a strided matrix as floats, in rows of `stride` that end in zeros.
[[gnu::noinline]] inline void widen_matrix(const Matrix& source, std::size_t rows, std::size_t columns,
                                           float* target, std::size_t stride) {
  const MatrixFormat& format = *source.format;
  if (source.is_float()) {
    return format.copy({source.data, source.row_stride, source.column_stride, rows, columns, target, stride});
  }
  if (source.column_stride == 1 && source.row_stride == stride && columns == stride) {
    return format.codec->widen(source.data, target, rows * stride);
  }
  if (source.column_stride == 1) {
    for (std::size_t row = 0; row < rows; ++row, target += stride) {
      format.codec->widen(source.at(row, 0), target, columns);
      std::fill(target + columns, target + stride, 0.0F);
    }
    return;
  }
  // The narrow copy lies at the end of the target, so widening in order never overwrites what is unread.
  const std::size_t count = rows * stride;
  std::byte* const narrow = reinterpret_cast<std::byte*>(target + count) - count * format.element_bytes;
  format.copy({source.data, source.row_stride, source.column_stride, rows, columns, narrow, stride});
  format.codec->widen(narrow, target, count);
}

}  // namespace tyke::detail::inline TYKE_ISA
