#pragma once

// Exact products of int8 and uint8 matrices, in any pairing. For example, with weights from `pack_bytes`:
//
//   gemm_integer(context, {.rows = m, .a = {x, k}, .b = weights, .a_zero = {zero}}, StoreIntegers{y, n});

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>

#include "tyke/compute/gemm/integer_pack.hpp"
#include "tyke/compute/gemm/integer_sinks.hpp"
#include "tyke/compute/gemm/split.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Zero points of their matrix's type. Null is 0, and a stride of 0 gives every row or column the same one.
struct ZeroPoints {
  const void* data = nullptr;
  std::size_t stride = 0;

  std::uint8_t operator[](std::size_t index) const {
    return data != nullptr ? static_cast<const std::uint8_t*>(data)[index * stride] : std::uint8_t{0};
  }
};

/// An A whose rows are each `taps` runs of bytes that lie anywhere. Padding is a run of the zero point.
struct IndirectBytes {
  /// Sets `table[r * taps + t]` to the start of run `first_tap + t` of row `first_row + r`.
  using Locate = FunctionRef<void(std::size_t first_row, std::size_t rows, std::size_t first_tap,
                                  std::size_t taps, const std::uint8_t** table)>;
  std::size_t taps;  ///< Divides the product's depth.
  Locate locate;
};

/// (a - a_zero) (b - b_zero) + bias, in int32 that wraps.
struct IntegerProduct {
  std::size_t rows = 0;
  ByteMatrix a{};
  PackedBytes b{};
  ZeroPoints a_zero{};                        ///< By row.
  ZeroPoints b_zero{};                        ///< By column.
  const std::int32_t* bias = nullptr;         ///< By column.
  const IndirectBytes* indirect_a = nullptr;  ///< In place of the data and row stride of `a`.
};

/// Takes a finished tile, in rows of `panel_columns` that can be read in whole vectors. Runs on any thread.
using IntegerSink = FunctionRef<void(const std::int32_t* sums, const TilePlace& place)>;

/// Computes parts of one product in a workspace, which holds a block of A's rows as terms.
class IntegerMultiplier {
 public:
  static constexpr std::size_t most_rows = 24 * tile_rows;

  explicit IntegerMultiplier(const IntegerProduct& product)
      : product_(product),
        // The odd number of cache lines keeps the rows of a tile from competing for one set of the cache.
        stride_((ceil_div(product.b.depth * sizeof(IntegerTerm), cache_line_bytes) | 1) * cache_line_bytes /
                sizeof(IntegerTerm)),
        block_rows_(std::clamp(block_terms / stride_ / tile_rows * tile_rows, tile_rows, most_rows)) {}

  std::size_t block_rows() const { return block_rows_; }
  std::size_t workspace_terms() const { return std::min(block_rows_, product_.rows) * stride_; }

  /// `held` names the first of the rows that the workspace holds already, and is updated.
  [[gnu::noinline]] void multiply(const ProductPart& part, IntegerTerm* workspace, std::size_t& held,
                                  IntegerSink sink) const {
    const std::size_t rows = part.last_row - part.first_row;
    if (held != part.first_row) copy_rows(part.first_row, rows, workspace);
    held = part.first_row;
    std::uint32_t a_zero[most_rows];
    std::uint32_t a_sums[most_rows];
    for (std::size_t row = 0; row < rows; ++row)
      a_zero[row] = product_.a_zero[part.first_row + row] ^ (product_.a.is_signed ? 0x80U : 0U);
    bool summed = false;

    for (std::size_t column = part.first_column; column < part.last_column; column += panel_columns) {
      const std::size_t columns = std::min(panel_columns, part.last_column - column);
      const ColumnTerms terms = column_terms(column, columns);
      for (std::size_t row = 0; terms.shifted && !summed && row < rows; ++row) {
        a_sums[row] = sum_terms(workspace + row * stride_, stride_) -
                      static_cast<std::uint32_t>(product_.b.depth) * a_zero[row];
      }
      summed = summed || terms.shifted;
      const std::size_t groups = product_.b.padded_depth() / integer_group;
      const std::int8_t* const b = product_.b.panel(column);
      const auto end = reinterpret_cast<std::uintptr_t>(product_.b.panel(product_.b.padded_columns()));
      Prefetch prefetch{
          reinterpret_cast<std::uintptr_t>(b) + panel_columns * product_.b.padded_depth(),
          std::min(2 * cache_line_bytes, ceil_div(panel_columns * integer_group, ceil_div(rows, tile_rows)))};
      for (std::size_t row = 0; row < rows; row += tile_rows, prefetch.from += prefetch.step * groups) {
        const TilePlace place{part.first_row + row, column, std::min(tile_rows, rows - row), columns};
        alignas(cache_line_bytes) std::uint32_t sums[tile_size];
        multiply_integer_tile({workspace + row * stride_, stride_, place.rows, groups, b, columns, sums,
                               prefetch.before(end, groups)});
        for (std::size_t i = 0; i < place.rows; ++i) {
          correct(sums + i * panel_columns, place, terms, a_zero[row + i],
                  terms.shifted ? a_sums[row + i] : 0);
        }
        sink(reinterpret_cast<const std::int32_t*>(sums), place);
      }
    }
  }

 private:
  static constexpr std::size_t block_terms = (std::size_t{256} << 10) / sizeof(IntegerTerm);

  struct ColumnTerms {
    std::uint32_t bias[panel_columns];
    std::uint32_t zero[panel_columns];
    bool shifted;  ///< Some zero point is not 0.
  };

  ColumnTerms column_terms(std::size_t first, std::size_t count) const {
    ColumnTerms terms{};
    if (product_.bias != nullptr)
      std::memcpy(terms.bias, product_.bias + first, count * sizeof(std::int32_t));
    const auto zero = [&](std::size_t j) {
      return static_cast<std::uint32_t>(
          static_cast<std::int8_t>(product_.b_zero[first + j] ^ (product_.b.was_signed ? 0 : 0x80)));
    };
    if (product_.b_zero.stride == 0) {
      std::fill_n(terms.zero, panel_columns, zero(0));
    } else {
      for (std::size_t j = 0; j < count; ++j) terms.zero[j] = zero(j);
    }
    terms.shifted =
        std::accumulate(terms.zero, terms.zero + panel_columns, std::uint32_t{0}, std::bit_or()) != 0;
    return terms;
  }

  /// sum((a - za)(b - zb)) = sum(a b) - za sum(b) - zb sum(a - za).
  void correct(std::uint32_t* sums, const TilePlace& place, const ColumnTerms& terms, std::uint32_t a_zero,
               std::uint32_t a_sum) const {
    const std::uint32_t* const b_sums = product_.b.column_sums() + place.column;
    const auto load = [](const std::uint32_t* source) { return IntegerLanes::load_unaligned(source); };
    for (std::size_t j = 0, columns = place.columns; j < columns; j += lanes<float>) {
      IntegerLanes value = load(sums + j) + load(terms.bias + j) - load(b_sums + j) * a_zero;
      if (a_sum != 0) value -= load(terms.zero + j) * a_sum;
      value.store_unaligned(sums + j);
    }
  }

  void copy_rows(std::size_t first, std::size_t rows, IntegerTerm* target) const {
    const ByteMatrix& a = product_.a;
    const std::size_t depth = product_.b.depth;
    for (std::size_t row = 0; row < rows; ++row) {
      IntegerTerm* const terms = target + row * stride_;
      if (product_.indirect_a == nullptr && depth != 0)
        copy_terms(a.at(first + row, 0), a.column_stride, depth, a.is_signed, terms);
      std::fill(terms + depth, terms + stride_, IntegerTerm{0});
    }
    if (product_.indirect_a == nullptr || depth == 0) return;

    constexpr std::size_t most_taps = 32;
    const std::size_t run = depth / product_.indirect_a->taps;
    const std::uint8_t* table[tile_rows * most_taps];
    for (std::size_t row = 0; row < rows; row += tile_rows) {
      for (std::size_t tap = 0; tap < product_.indirect_a->taps; tap += most_taps) {
        const std::size_t height = std::min(tile_rows, rows - row);
        const std::size_t taps = std::min(most_taps, product_.indirect_a->taps - tap);
        product_.indirect_a->locate(first + row, height, tap, taps, table);
        for (std::size_t i = 0; i < height; ++i) {
          for (std::size_t t = 0; t < taps; ++t) {
            copy_terms(table[i * taps + t], a.column_stride, run, a.is_signed,
                       target + (row + i) * stride_ + (tap + t) * run);
          }
        }
      }
    }
  }

  const IntegerProduct& product_;
  std::size_t stride_;
  std::size_t block_rows_;
};

/// Computes the product on the context's threads, and hands it to `sink` a tile at a time.
[[gnu::noinline]] inline Status gemm_integer(Context& context, const IntegerProduct& product,
                                             IntegerSink sink) {
  const auto scope = context.scratch_scope();
  const IntegerMultiplier multiplier(product);
  const std::size_t size = multiplier.workspace_terms();
  TYKE_ASSIGN(IntegerTerm* const workspace, context.scratch<IntegerTerm>(size * context.concurrency()));
  TYKE_ASSIGN(std::size_t* const held, context.scratch<std::size_t>(context.concurrency()));
  std::fill_n(held, context.concurrency(), product.rows);
  const ProductGrid grid{1,         product.rows, product.b.columns, product.b.depth, multiplier.block_rows(),
                         tile_rows, panel_columns};
  split_product(context, grid, [&](const ProductPart& part, std::size_t worker) {
    multiplier.multiply(part, workspace + worker * size, held[worker], sink);
  });
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
