#pragma once

// What becomes of the sums of an integer product. Each of these is an `IntegerSink`.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/gemm/epilogue.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// y = sum.
struct StoreIntegers {
  std::int32_t* y;
  std::size_t row_stride;

  void operator()(const std::int32_t* sums, const TilePlace& place) const {
    for (std::size_t row = 0; row < place.rows; ++row) {
      std::memcpy(y + (place.row + row) * row_stride + place.column, sums + row * panel_columns,
                  place.columns * sizeof *y);
    }
  }
};

/// y = epilogue(float(sum)).
struct StoreScaled {
  OutputMatrix y;
  Epilogue epilogue;

  void operator()(const std::int32_t* sums, const TilePlace& place) const {
    alignas(cache_line_bytes) float values[tile_size];
    for (std::size_t row = 0; row < place.rows * panel_columns; row += panel_columns) {
      for (std::size_t at = row; at < row + place.columns; at += lanes<float>) {
        xsimd::to_float(Batch<std::int32_t>::load_unaligned(sums + at)).store_aligned(values + at);
      }
    }
    finish_tile(epilogue, values, place, y);
  }
};

/// y = saturate(round(sum * multiplier) + zero_point) as int8 or uint8. Ties go to even, and NaN counts as 0.
struct StoreRequantized {
  void* y;
  std::size_t row_stride;
  bool is_signed;
  std::int32_t zero_point;
  Matrix multiplier;  ///< Broadcasts through its strides.

  void operator()(const std::int32_t* sums, const TilePlace& place) const {
    alignas(cache_line_bytes) float buffer[tile_size];
    const FloatRows factors = read_tile(multiplier, place, buffer);
    const Batch<float> low(static_cast<float>((is_signed ? -128 : 0) - zero_point));
    const Batch<float> high = low + 255.0F;
    const Batch<std::int32_t> zero(zero_point);
    const std::size_t columns = place.columns;
    for (std::size_t row = 0; row < place.rows; ++row) {
      std::uint8_t* const target =
          static_cast<std::uint8_t*>(y) + (place.row + row) * row_stride + place.column;
      std::uint8_t ragged[panel_columns];
      std::uint8_t* const codes = columns % lanes<float> == 0 ? target : ragged;
      for (std::size_t j = 0; j < columns; j += lanes<float>) {
        const Batch<float> value =
            xsimd::to_float(Batch<std::int32_t>::load_unaligned(sums + row * panel_columns + j)) *
            factors.load(row, j);
        const Batch<float> bounded =
            math::clamp(xsimd::select(xsimd::isnan(value), Batch<float>(0.0F), value), low, high);
        // The last place of a sum with 1.5 * 2^23 is 1, so it rounds to even and its low bits are the
        // integer.
        store_codes<1>((xsimd::bitwise_cast<std::int32_t>(bounded + 0x1.8p23F) + zero) & 0xFF, codes + j);
      }
      if (codes != target) std::memcpy(target, codes, columns);
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
