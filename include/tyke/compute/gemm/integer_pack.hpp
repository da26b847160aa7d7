#pragma once

// The operands of an 8-bit matrix product. Whatever their types, A is read as uint8 and B as int8: flipping
// the top bit of an element and of its zero point keeps their difference.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "tyke/compute/gemm/copy.hpp"
#include "tyke/compute/gemm/integer_tile.hpp"
#include "tyke/compute/gemm/matrix.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// int8 or uint8 elements. Swap the strides to transpose.
struct ByteMatrix {
  const void* data = nullptr;
  std::size_t row_stride = 0;
  std::size_t column_stride = 1;
  bool is_signed = false;

  const std::uint8_t* at(std::size_t row, std::size_t column) const {
    return static_cast<const std::uint8_t*>(data) + row * row_stride + column * column_stride;
  }
};

/// B in panels, after the sums of its columns.
struct PackedBytes {
  void* memory = nullptr;
  std::size_t depth = 0;
  std::size_t columns = 0;
  bool was_signed = false;

  explicit operator bool() const { return memory != nullptr; }
  std::size_t padded_depth() const { return round_up(depth, integer_group); }
  std::size_t padded_columns() const { return round_up(columns, lanes<float>); }
  std::size_t bytes() const { return padded_columns() * (sizeof(std::uint32_t) + padded_depth()); }
  std::uint32_t* column_sums() const { return static_cast<std::uint32_t*>(memory); }
  std::int8_t* panel(std::size_t column) const {
    return reinterpret_cast<std::int8_t*>(column_sums() + padded_columns()) + column * padded_depth();
  }
};

/// Fills panels [first, last) of `packed` from `source`.
[[gnu::noinline]] inline void pack_byte_panels(const ByteMatrix& source, const PackedBytes& packed,
                                               std::size_t first, std::size_t last) {
  using Group = std::conditional_t<integer_group == 2, std::uint16_t, std::uint32_t>;
  constexpr std::size_t step = 64;
  const std::uint8_t flip = source.is_signed ? 0 : 0x80;
  for (std::size_t column = first * panel_columns; column < last * panel_columns; column += panel_columns) {
    const std::size_t columns = std::min(panel_columns, packed.columns - column);
    const std::size_t width = round_up(columns, lanes<float>);
    std::uint32_t sums[panel_columns]{};
    std::int8_t* target = packed.panel(column);
    for (std::size_t row = 0; row < packed.depth; row += step) {
      const std::size_t rows = std::min(step, packed.depth - row);
      std::uint8_t block[step][panel_columns];
      copy_block<std::uint8_t>({source.at(row, column), source.row_stride, source.column_stride, rows,
                                columns, block, panel_columns});
      for (std::size_t k = rows; k % integer_group != 0; ++k) std::fill_n(block[k], panel_columns, flip);
      for (std::size_t k = 0; k < rows; k += integer_group, target += width * integer_group) {
        Group groups[panel_columns]{};
#pragma GCC unroll 4
        for (std::size_t term = 0; term < integer_group; ++term) {
          for (std::size_t j = 0; j < panel_columns; ++j) {
            const auto weight = static_cast<std::uint8_t>(block[k + term][j] ^ flip);
            groups[j] = static_cast<Group>(groups[j] | Group{weight} << (8 * term));
            sums[j] += static_cast<std::uint32_t>(static_cast<std::int8_t>(weight));
          }
        }
        std::memcpy(target, groups, width * integer_group);
      }
    }
    std::copy_n(sums, width, packed.column_sums() + column);
  }
}

/// Packs B on the threads of a `Preparer` or `Context`, into its `packing_memory`.
template <class Phase>
Result<PackedBytes> pack_bytes(Phase& phase, const ByteMatrix& source, std::size_t depth,
                               std::size_t columns) {
  PackedBytes packed{nullptr, depth, columns, source.is_signed};
  TYKE_ASSIGN(packed.memory, packing_memory(phase, packed.bytes()));
  phase.parallel_for(ceil_div(columns, panel_columns), depth * panel_columns / 2,
                     [&](std::size_t first, std::size_t last, std::size_t /*worker*/) {
                       pack_byte_panels(source, packed, first, last);
                     });
  return packed;
}

/// Writes `count` elements of A, `stride` apart, as terms.
inline void copy_terms(const std::uint8_t* source, std::size_t stride, std::size_t count, bool is_signed,
                       IntegerTerm* target) {
  constexpr std::size_t width = 16;
  using Bytes [[gnu::vector_size(width)]] = std::uint8_t;
  using Terms [[gnu::vector_size(width * sizeof(IntegerTerm))]] = IntegerTerm;
  const std::uint8_t flip = is_signed ? 0x80 : 0;
  std::size_t k = 0;
  for (; stride == 1 && k + width <= count; k += width) {
    const Terms terms = __builtin_convertvector(load_register<Bytes>(source + k) ^ flip, Terms);
    std::memcpy(target + k, &terms, sizeof terms);
  }
  for (; k < count; ++k) target[k] = static_cast<IntegerTerm>(source[k * stride] ^ flip);
}

/// The sum of `count` terms, which fill whole vectors.
inline std::uint32_t sum_terms(const IntegerTerm* terms, std::size_t count) {
  const IntegerLanes ones(integer_group == 2 ? 0x00010001U : 0x01010101U);
  IntegerLanes sums(0U);
  for (std::size_t k = 0; k < count; k += lanes<float> * integer_group) {
    sums = add_group_products(
        sums, xsimd::bitwise_cast<std::uint32_t>(Batch<IntegerTerm>::load_unaligned(terms + k)), ones);
  }
  std::uint32_t each[lanes<float>];
  sums.store_unaligned(each);
  return std::accumulate(std::begin(each), std::end(each), std::uint32_t{0});
}

}  // namespace tyke::detail::inline TYKE_ISA
