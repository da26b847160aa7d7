#pragma once

// Builds the matrices of `BlockwiseWeights`, on the threads and in the `packing_memory` of a phase.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/compute/gemm/matrix.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A matrix of any real type, packed ones included. Its columns or else its rows are consecutive, or it is
/// one value.
struct TypedMatrix {
  const void* data;
  ElementType type;
  std::size_t rows;
  std::size_t columns;
  std::size_t row_stride;
  std::size_t column_stride;
};

/// Reads a panel of a `TypedMatrix` as float or int32, a few rows at a time.
template <class T>
class PanelReader {
 public:
  static constexpr std::size_t step = 32;

  explicit PanelReader(const TypedMatrix& source)
      : source_(source), convert_(source.type, element_type_of<T>) {}

  /// Fills `values` from this place on, and with moderate numbers past the matrix's end.
  [[gnu::noinline]] void read(std::size_t row, std::size_t column) {
    const std::size_t rows = std::min(step, source_.rows - row);
    const std::size_t columns = std::min(panel_columns, source_.columns - column);
    const std::size_t first = row * source_.row_stride + column * source_.column_stride;
    if (rows != step || columns != panel_columns) std::memset(values, 0, sizeof values);
    if (source_.column_stride == 1) {
      for (std::size_t i = 0; i < rows; ++i)
        convert_(source_.data, first + i * source_.row_stride, values[i], 0, columns);
      return;
    }
    if (source_.row_stride == 0 && source_.column_stride == 0) {
      T value;
      convert_(source_.data, 0, &value, 0, 1);
      for (auto& each : values) std::ranges::fill(each, value);
      return;
    }
    T by_column[panel_columns][step];
    for (std::size_t j = 0; j < columns; ++j)
      convert_(source_.data, first + j * source_.column_stride, by_column[j], 0, rows);
    copy_block<std::uint32_t>({by_column, 1, step, rows, columns, values, panel_columns});
  }

  T values[step][panel_columns];

 private:
  const TypedMatrix& source_;
  Converter convert_;
};

/// Packs a matrix of `rows` rows of 32-bit elements, whose panels `fill` writes.
template <class Phase>
[[gnu::noinline]] Result<Matrix> pack_by_panel(
    Phase& phase, std::size_t rows, std::size_t columns,
    FunctionRef<void(std::size_t column, std::size_t width, std::byte* panel)> fill) {
  TYKE_ASSIGN(void* const memory, packing_memory(phase, packed_bytes(rows, columns, &matrix_format<float>)));
  const Matrix packed = packed_matrix(memory, rows, columns, &matrix_format<float>);
  phase.parallel_for(ceil_div(columns, panel_columns), rows * panel_columns,
                     [&](std::size_t first, std::size_t last, std::size_t /*worker*/) {
                       for (std::size_t column = first * panel_columns; column < last * panel_columns;
                            column += panel_columns) {
                         fill(column, packed.panel(0, column).row_stride,
                              static_cast<std::byte*>(memory) + column * rows * sizeof(float));
                       }
                     });
  return packed;
}

/// Packs scales or zero points, with a row for each block, as floats plus `shift`.
template <class Phase>
Result<Matrix> pack_block_parameters(Phase& phase, const TypedMatrix& source, float shift = 0) {
  return pack_by_panel(phase, source.rows, source.columns,
                       [&source, shift](std::size_t column, std::size_t width, std::byte* panel) {
                         PanelReader<float> reader(source);
                         for (std::size_t row = 0; row < source.rows; ++row, panel += width * sizeof(float)) {
                           if (row % reader.step == 0) reader.read(row, column);
                           for (float& value : reader.values[row % reader.step]) value += shift;
                           std::memcpy(panel, reader.values[row % reader.step], width * sizeof(float));
                         }
                       });
}

/// The same, shared among the nodes that read `tensor` as this `source`.
template <class Phase>
Result<Matrix> pack_block_parameters_once(Phase& phase, const TensorView& tensor, const TypedMatrix& source,
                                          std::uint32_t shift = 0) {
  const auto type = static_cast<std::size_t>(source.type);
  return pack_once(phase, {&tensor},
                   {type, source.rows, source.columns, source.row_stride, source.column_stride, shift},
                   [&] { return pack_block_parameters(phase, source, static_cast<float>(shift)); });
}

/// What makes the codes of an integer type unsigned.
constexpr std::uint32_t code_shift(ElementType type) {
  return signed_integers.contains(type) ? 1U << (bits_of(type) - 1) : 0;
}

/// Packs integers of 2, 4 or 8 bits, plus their `code_shift`, into words.
template <class Phase>
Result<Matrix> pack_codes(Phase& phase, const TypedMatrix& source) {
  const std::size_t bits = bits_of(source.type);
  const std::size_t words = round_up(source.rows, 16) * bits / 32;
  return pack_by_panel(
      phase, words, source.columns, [&](std::size_t column, std::size_t width, std::byte* panel) {
        PanelReader<std::int32_t> reader(source);
        const std::uint32_t shift = code_shift(source.type);
        for (std::size_t word = 0, row = 0; word < words; ++word, panel += width * sizeof(std::uint32_t)) {
          std::uint32_t packed[panel_columns]{};
          if (row % reader.step == 0) reader.read(row, column);
          for (std::size_t place = 0; place < 32; place += bits, ++row) {
            for (std::size_t j = 0; j < panel_columns; ++j) {
              packed[j] |= (static_cast<std::uint32_t>(reader.values[row % reader.step][j]) + shift)
                           << static_cast<unsigned>(place);
            }
          }
          std::memcpy(panel, packed, width * sizeof(std::uint32_t));
        }
      });
}

}  // namespace tyke::detail::inline TYKE_ISA
