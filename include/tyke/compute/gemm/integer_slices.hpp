#pragma once

// Products of 8-bit matrices that are so deep that a sum can pass 32 bits. The depth is cut into slices whose
// sums cannot, and those are added in 64 bits.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>

#include "tyke/compute/gemm/integer.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// B, packed `exact_byte_products` rows at a time.
using ByteSlices = std::span<const PackedBytes>;

/// As `pack_bytes`.
template <class Phase>
Result<ByteSlices> pack_byte_slices(Phase& phase, const ByteMatrix& source, std::size_t depth,
                                    std::size_t columns) {
  const std::size_t count = ceil_div(depth, exact_byte_products);
  TYKE_ASSIGN(void* const memory, packing_memory(phase, count * sizeof(PackedBytes)));
  auto* const slices = static_cast<PackedBytes*>(memory);
  for (std::size_t i = 0, first = 0; i < count; ++i, first += exact_byte_products) {
    ByteMatrix rows = source;
    rows.data = source.at(first, 0);
    TYKE_ASSIGN(const PackedBytes slice,
                pack_bytes(phase, rows, std::min(exact_byte_products, depth - first), columns));
    new (slices + i) PackedBytes(slice);
  }
  return ByteSlices(slices, count);
}

/// As `gemm_integer`, for a product without a bias whose B is `slices`. No sum wraps.
inline Status gemm_integer_slices(Context& context, IntegerProduct product, ByteSlices slices,
                                  const StoreScaled& store) {
  const auto scope = context.scratch_scope();
  const std::size_t columns = slices[0].columns;
  TYKE_ASSIGN(std::int64_t* const totals, context.scratch<std::int64_t>(product.rows * columns));
  std::fill_n(totals, product.rows * columns, 0);
  for (const PackedBytes& slice : slices) {
    const auto add = [&](const std::int32_t* sums, const TilePlace& place) {
      alignas(cache_line_bytes) float values[tile_size]{};
      for (std::size_t row = 0; row < place.rows; ++row) {
        std::int64_t* const total = totals + (place.row + row) * columns + place.column;
        for (std::size_t column = 0; column < place.columns; ++column) {
          total[column] += sums[row * panel_columns + column];
          values[row * panel_columns + column] = static_cast<float>(total[column]);
        }
      }
      if (&slice == &slices.back()) finish_tile(store.epilogue, values, place, store.y);
    };
    product.b = slice;
    TYKE_TRY(gemm_integer(context, product, add));
    if (&slice != &slices.back()) product.a.data = product.a.at(0, slice.depth);
  }
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
