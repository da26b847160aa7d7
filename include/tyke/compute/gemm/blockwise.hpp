#pragma once

// Float products with weights of 2, 4 or 8 bits that have a scale and zero point for each block of a column.
// The weights stay packed: a 32-bit word holds consecutive codes of one column, the first in its lowest bits.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/gemm/gemm.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// B = (code - zero) * scale. The matrices are packed, and their panels line up.
struct BlockwiseWeights {
  std::size_t bits = 4;
  std::size_t block_size = 16;  ///< A power of two, 16 or more.
  Matrix words{};
  Matrix scales{};                       ///< Floats, a row for each block.
  Matrix zeros{};                        ///< Likewise; if absent, the middle code.
  const std::int32_t* blocks = nullptr;  ///< The block of each row of B, if they are not in order.

  /// Take the zero point, which must be a code, off each code and not off each block's sum. That costs a
  /// little time, but a weight of zero then adds nothing, not even rounding noise.
  bool centre_codes = false;

  std::size_t codes_per_word() const { return 32 / bits; }
};

/// One panel of such weights, read a vector of columns at a time.
class BlockwisePanel {
 public:
  BlockwisePanel(const BlockwiseWeights& weights, std::size_t column)
      : width_(weights.words.panel(0, column).row_stride),
        words_(static_cast<const std::uint32_t*>(weights.words.panel(0, column).data)),
        scales_(static_cast<const float*>(weights.scales.panel(0, column).data)),
        zeros_(weights.zeros ? static_cast<const float*>(weights.zeros.panel(0, column).data) : nullptr),
        middle_(static_cast<float>(1U << (weights.bits - 1))) {}

  std::size_t width() const { return width_; }
  const std::uint32_t* words(std::size_t row) const { return words_ + row * width_; }
  const float* scales(std::size_t block) const { return scales_ + block * width_; }
  Batch<float> zero(std::size_t block, std::size_t column) const {
    return zeros_ != nullptr ? Batch<float>::load_unaligned(zeros_ + block * width_ + column)
                             : Batch<float>(middle_);
  }

 private:
  std::size_t width_;
  const std::uint32_t* words_;
  const float* scales_;
  const float* zeros_;
  float middle_;
};

inline Batch<float> codes_to_floats(Batch<std::uint32_t> codes) {
  return xsimd::to_float(xsimd::bitwise_cast<std::int32_t>(codes));
}

/// A `PanelSource` for these weights.
template <std::size_t Bits>
[[gnu::flatten]] void dequantize_panel(const BlockwiseWeights& weights, std::size_t first, std::size_t rows,
                                       std::size_t column, float* target) {
  constexpr std::size_t per_word = 32 / Bits;
  const BlockwisePanel panel(weights, column);
  const Batch<std::uint32_t> mask((1U << Bits) - 1);
  const std::size_t ahead = rows / per_word * panel.width() * sizeof(std::uint32_t);
  const int block_shift = std::countr_zero(weights.block_size);
  for (std::size_t k = first; k < first + rows;) {
    const bool whole = weights.blocks == nullptr && k + per_word <= first + rows;
    const std::size_t block =
        weights.blocks != nullptr ? static_cast<std::size_t>(weights.blocks[k]) : k >> block_shift;
    for (std::size_t j = 0; j < panel.width(); j += lanes<float>) {
      const std::uint32_t* const source = panel.words(k / per_word) + j;
      prefetch_line(reinterpret_cast<std::uintptr_t>(source) + ahead);
      const auto word = Batch<std::uint32_t>::load_unaligned(source);
      const auto scale = Batch<float>::load_unaligned(panel.scales(block) + j);
      const Batch<float> zero = panel.zero(block, j);
      const auto store = [&](std::size_t code, std::size_t row) {
        ((codes_to_floats((word >> static_cast<int>(code * Bits)) & mask) - zero) * scale)
            .store_unaligned(target + row * panel_columns + j);
      };
      if (!whole) {
        store(k % per_word, k - first);
        continue;
      }
#pragma GCC unroll 16
      for (std::size_t code = 0; code < per_word; ++code) store(code, k - first + code);
    }
    k += whole ? per_word : 1;
  }
}

/// A row of A, made ready for `multiply_blockwise_row`.
struct BlockwiseRow {
  float* terms;       ///< Each divided by the place value of its code, so that the code needs no shift.
  float* block_sums;  ///< To apply the zero points once a block.
  std::size_t words;

  /// Whether the row's products with bare codes can neither overflow nor vanish before they are scaled.
  bool is_moderate(const BlockwiseWeights& weights) const {
    Batch<float> peaks(0.0F);
    for (std::size_t i = 0; i < words * weights.codes_per_word(); i += lanes<float>)
      peaks = raise_peak(peaks, Batch<float>::load_unaligned(terms + i));
    const float peak = xsimd::reduce_max(peaks);
    return peak == 0 || (peak > 0x1p-60F && peak < 0x1p80F);
  }

  /// `terms` holds the row, with zeros up to whole words.
  void prepare(const BlockwiseWeights& weights) const {
    const std::size_t per_word = weights.codes_per_word();
    const std::size_t count = words * per_word;
    for (std::size_t k = 0; k < count; k += weights.block_size) {
      Batch<float> sums(0.0F);
      for (std::size_t i = k; i < std::min(k + weights.block_size, count); i += lanes<float>)
        sums += Batch<float>::load_unaligned(terms + i);
      block_sums[k / weights.block_size] = xsimd::reduce_add(sums);
    }
    float factors[16];
    for (std::size_t i = 0; i < 16; ++i) {
      const std::size_t code = i & (per_word - 1);
      const std::size_t place = weights.centre_codes   ? code % (per_word / 2)
                                : code + 1 == per_word ? 0
                                                       : code;
      factors[i] = float_power_of_two(-static_cast<int>(place * weights.bits));
    }
    for (std::size_t k = 0; k < count; k += 16) {
      for (std::size_t i = 0; i < 16; ++i) terms[k + i] *= factors[i];
    }
  }
};

/// A code of each word as a float, times its place value. The last one is shifted down, clear of the sign.
template <std::size_t Bits>
[[gnu::always_inline]] inline Batch<float> placed_code(Batch<std::uint32_t> words, std::size_t code) {
  return codes_to_floats(code + 1 == 32 / Bits ? words >> (32 - Bits)
                                               : words & (((1U << Bits) - 1) << (code * Bits)));
}

/// A code of each word less its zero point, times its place value in its half of the word. Setting the
/// exponent of 2^23 makes the low bits a float without a conversion, which pays for the subtraction.
template <std::size_t Bits>
[[gnu::always_inline]] inline Batch<float> centred_code(Batch<std::uint32_t> words, std::size_t code,
                                                        Batch<float> zero) {
  constexpr std::size_t per_half = 16 / Bits;
  constexpr auto exponent = std::bit_cast<std::uint32_t>(0x1p23F);
  const std::uint32_t place = 1U << (code % per_half * Bits);
  const Batch<std::uint32_t> half = (code < per_half ? words : words >> 16) | exponent;
  return xsimd::bitwise_cast<float>(half & (((1U << Bits) - 1) * place | exponent)) -
         xsimd::fma(zero, Batch<float>(static_cast<float>(place)), Batch<float>(0x1p23F));
}

/// Sets one row of a tile of sums to the row times a panel.
template <std::size_t Bits, bool centre_codes>
[[gnu::flatten]] void multiply_blockwise_row(const BlockwiseWeights& weights, const BlockwiseRow& row,
                                             std::size_t column, float* target) {
  constexpr std::size_t per_word = 32 / Bits;
  constexpr std::size_t bytes_ahead = 4096;
  const BlockwisePanel panel(weights, column);
  const std::size_t block_words = weights.block_size / per_word;
  std::size_t at[tile_vectors];
  Batch<float> totals[tile_vectors];
#pragma GCC unroll 4
  for (std::size_t v = 0; v < tile_vectors; ++v) {
    at[v] = std::min(v * lanes<float>, panel.width() - lanes<float>);
    totals[v] = 0.0F;
  }
  for (std::size_t block = 0, word = 0; word < row.words; ++block) {
    Batch<float> sums[tile_vectors][2];  // Even and odd codes, to hide the latency of adding.
    Batch<float> zeros[tile_vectors];
#pragma GCC unroll 4
    for (std::size_t v = 0; v < tile_vectors; ++v) {
      zeros[v] = panel.zero(block, at[v]);
      sums[v][0] = centre_codes ? 0.0F : zeros[v] * -row.block_sums[block];
      sums[v][1] = 0.0F;
    }
    for (const std::size_t end = std::min(word + block_words, row.words); word < end; ++word) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < tile_vectors; ++v) {
        prefetch_line(reinterpret_cast<std::uintptr_t>(panel.words(word) + at[v]) + bytes_ahead);
        const auto codes = Batch<std::uint32_t>::load_unaligned(panel.words(word) + at[v]);
#pragma GCC unroll 16
        for (std::size_t code = 0; code < per_word; ++code) {
          const Batch<float> weight =
              centre_codes ? centred_code<Bits>(codes, code, zeros[v]) : placed_code<Bits>(codes, code);
          sums[v][code % 2] =
              xsimd::fma(weight, Batch<float>(row.terms[word * per_word + code]), sums[v][code % 2]);
        }
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < tile_vectors; ++v) {
      const float* const scales = panel.scales(block) + at[v];
      prefetch_line(reinterpret_cast<std::uintptr_t>(scales) + bytes_ahead / 4);
      totals[v] = xsimd::fma(sums[v][0] + sums[v][1], Batch<float>::load_unaligned(scales), totals[v]);
    }
  }
#pragma GCC unroll 4
  for (std::size_t v = 0; v < tile_vectors; ++v) totals[v].store_unaligned(target + at[v]);
}

template <bool centre_codes>
auto blockwise_row_loop(std::size_t bits) {
  return bits == 4   ? multiply_blockwise_row<4, centre_codes>
         : bits == 2 ? multiply_blockwise_row<2, centre_codes>
                     : multiply_blockwise_row<8, centre_codes>;
}

/// Few rows take the codes straight from memory. Returns false, with nothing done, if a row is too extreme.
inline Result<bool> gemm_blockwise_rows(Context& context, const MatrixProduct& product,
                                        const BlockwiseWeights& weights) {
  const auto scope = context.scratch_scope();
  const std::size_t padded = round_up(product.depth, 16);
  const std::size_t stride = padded + round_up(ceil_div(padded, weights.block_size), 16);
  TYKE_ASSIGN(float* const memory, context.scratch<float>(product.rows * stride));
  const auto row_at = [&](std::size_t row) {
    return BlockwiseRow{memory + row * stride, memory + row * stride + padded,
                        padded / weights.codes_per_word()};
  };
  for (std::size_t row = 0; row < product.rows; ++row) {
    widen_matrix(product.a.panel(row, 0), 1, product.depth, row_at(row).terms, padded);
    if (!row_at(row).is_moderate(weights)) return false;
    row_at(row).prepare(weights);
  }
  const auto multiply =
      weights.centre_codes ? blockwise_row_loop<true>(weights.bits) : blockwise_row_loop<false>(weights.bits);
  const ProductGrid grid{1,         product.rows, product.columns, product.depth,
                         tile_rows, tile_rows,    panel_columns};
  split_product(context, grid, [&](const ProductPart& part, std::size_t /*worker*/) {
    alignas(cache_line_bytes) float sums[tile_size];
    for (std::size_t column = part.first_column; column < part.last_column; column += panel_columns) {
      for (std::size_t row = 0; row < product.rows; ++row)
        multiply(weights, row_at(row), column, sums + row * panel_columns);
      finish_tile(product.epilogue, sums,
                  {0, column, product.rows, std::min(panel_columns, product.columns - column)}, product.y);
    }
  });
  return true;
}

/// Computes a product whose B is `weights`, on the context's threads.
[[gnu::noinline]] inline Status gemm_blockwise(Context& context, MatrixProduct product,
                                               const BlockwiseWeights& weights) {
  if (product.rows <= 2 && weights.blocks == nullptr) {
    TYKE_ASSIGN(const bool done, gemm_blockwise_rows(context, product, weights));
    if (done) return {};
  }
  const auto dequantize = weights.bits == 4   ? dequantize_panel<4>
                          : weights.bits == 2 ? dequantize_panel<2>
                                              : dequantize_panel<8>;
  const auto fill = [&](std::size_t row, std::size_t rows, std::size_t column, std::size_t /*columns*/,
                        float* target) { dequantize(weights, row, rows, column, target); };
  const PanelSource source(fill);
  product.b = {};
  product.computed_b = &source;
  return gemm(context, product);
}

}  // namespace tyke::detail::inline TYKE_ISA
