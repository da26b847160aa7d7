#pragma once

// The innermost loops of a product. Weights lie in panels of `panel_channels` output channels, of which the
// last may be narrower. A panel has a row of its width for each term of a sum: of floats, or of words that
// hold the int8 weights of four terms. A tile may read up to 64 bytes past a panel. Stored models rely on
// this layout.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/fixed/lanes.hpp"
#include "tyke/compute/simd/word_lanes.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

inline constexpr std::size_t panel_channels = 32;

/// What one tile reads and writes. Strides count elements.
template <class Term, class Weight, class Sum>
struct Tile {
  const Term* terms;
  std::size_t term_stride;
  const Weight* weights;
  std::size_t panel_width;
  std::size_t depth;  ///< The rows of the panel.
  Sum* sums;
  std::size_t sum_stride;
};

template <std::size_t Rows, std::size_t Vectors, class V, class Sum>
[[gnu::always_inline]] inline void store_tile(const V (&totals)[Rows][Vectors], Sum* sums,
                                              std::size_t stride) {
#pragma GCC unroll 12
  for (std::size_t row = 0; row < Rows; ++row) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) store(totals[row][v], sums + row * stride + v * width);
  }
}

/// Floats times weights of any float type, or int8.
template <class Stored>
struct FloatProducts {
  using Input = float;
  using Term = float;
  using Weight = Stored;
  using Sum = float;
  static constexpr std::size_t inputs_in_term = 1;
  static constexpr std::size_t terms_in_row = 1;
  static constexpr std::size_t row_stride(std::size_t depth) { return depth; }
  static constexpr std::size_t rows = !has_vectors ? 2 : vector_registers == 32 ? 8 : 6;
  static constexpr std::size_t vectors = has_vectors ? 2 : 4;

  template <std::size_t Rows, std::size_t Vectors>
  [[gnu::always_inline]] static void multiply(const Tile<Term, Weight, Sum>& tile) {
    Floats totals[Rows][Vectors];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) totals[i / Vectors][i % Vectors] = 0.0F;
    const float* terms = tile.terms;
    const float* const end = terms + tile.depth;
    const Weight* weights = tile.weights;
    do {
      Floats factors[Vectors];
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Vectors; ++v) factors[v] = load<Floats>(weights + v * width);
#pragma GCC unroll 12
      for (std::size_t row = 0; row < Rows; ++row) {
        const Floats term(terms[row * tile.term_stride]);
#pragma GCC unroll 8
        for (std::size_t v = 0; v < Vectors; ++v)
          totals[row][v] = math::multiply_add(term, factors[v], totals[row][v]);
      }
      weights += tile.panel_width;
    } while (++terms != end);
    store_tile(totals, tile.sums, tile.sum_stride);
  }
};

inline Batch<std::int32_t> odd_bytes(Batch<std::int32_t> quads) {
  return xsimd::bitwise_cast<std::int32_t>(xsimd::bitwise_cast<std::int16_t>(quads) >> 8);
}
inline Batch<std::int32_t> even_bytes(Batch<std::int32_t> quads) {
  return odd_bytes(xsimd::bitwise_cast<std::int32_t>(xsimd::bitwise_cast<std::int16_t>(quads) << 8));
}
using detail::even_bytes, detail::odd_bytes;

/// Bytes, taken as unsigned, times int8 weights. `MaySaturate` if two neighbouring products could pass int16.
template <bool MaySaturate>
struct ByteProducts {
  enum class Method : std::uint8_t {
    quads,   ///< One instruction adds four products.
    pairs,   ///< Or two, so each four bytes are split into their even and their odd ones.
    singly,  ///< As on a Cortex-M0 and RISC-V.
  };
  static constexpr Method method = has_vectors && has_quad_products && !MaySaturate ? Method::quads
                                   : has_vectors || has_word_pairs                  ? Method::pairs
                                                                                    : Method::singly;

  using Input = std::uint8_t;
  using Term = std::int32_t;
  using Weight = std::int32_t;
  using Sum = std::int32_t;
  static constexpr std::size_t inputs_in_term = 4;
  static constexpr std::size_t terms_in_row = method == Method::pairs ? 2 : 1;
  static constexpr std::size_t rows = !has_vectors              ? 2
                                      : vector_registers == 32  ? 8
                                      : method == Method::quads ? 6
                                                                : 5;
  static constexpr std::size_t vectors = 2;

  // With vectors, a row has its even pairs and then its odd ones. Without, the rows of a tile and their pairs
  // are interleaved, so that one register leads to them all.
  static constexpr std::size_t odd_offset(std::size_t depth) { return has_vectors ? depth : 1; }
  static constexpr std::size_t term_step = has_vectors ? 1 : rows * terms_in_row;
  static constexpr std::size_t row_stride(std::size_t depth) {
    return has_vectors ? depth * terms_in_row : terms_in_row;
  }

  /// Makes a row of terms from 4 * `depth` bytes. `flip` makes int8 unsigned.
  static void make_terms(const std::uint8_t* bytes, std::size_t depth, std::uint8_t flip, Term* terms) {
    const auto flips = static_cast<std::int32_t>(flip * 0x01010101U);
    for_lanes(depth, [=](auto lanes, std::size_t i) {
      const auto quads = load_register<WordsLike<decltype(lanes)>>(bytes + 4 * i) ^ flips;
      if constexpr (method == Method::pairs) {
        store(quads & 0x00FF00FF, terms + i * term_step);
        store((quads >> 8) & 0x00FF00FF, terms + i * term_step + odd_offset(depth));
      } else {
        store(quads, terms + i * term_step);
      }
    });
  }

  template <std::size_t Rows, std::size_t Vectors>
  [[gnu::always_inline]] static void multiply(const Tile<Term, Weight, Sum>& tile) {
    Words totals[Rows][Vectors];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) totals[i / Vectors][i % Vectors] = 0;
    const Term* terms = tile.terms;
    const Term* const end = terms + tile.depth * term_step;
    const Weight* weights = tile.weights;
    do {
      add_row(totals, terms, weights, tile);
      weights += tile.panel_width;
    } while ((terms += term_step) != end);
    store_tile(totals, tile.sums, tile.sum_stride);
  }

 private:
  /// Adds the products of each row's term with the weights that `factor(v)` gives for each vector.
  template <std::size_t Rows, std::size_t Vectors, class V, class T>
  [[gnu::always_inline]] static void add_terms(V (&totals)[Rows][Vectors], const T* terms, std::size_t stride,
                                               auto factor, auto add_products) {
    V factors[Vectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) factors[v] = factor(v);
#pragma GCC unroll 12
    for (std::size_t row = 0; row < Rows; ++row) {
      const V term(terms[row * stride]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < Vectors; ++v)
        totals[row][v] = add_products(totals[row][v], term, factors[v]);
    }
  }

  template <std::size_t Rows, std::size_t Vectors, class V>
  [[gnu::always_inline]] static void add_row(V (&totals)[Rows][Vectors], const Term* terms,
                                             const Weight* weights, const Tile<Term, Weight, Sum>& tile) {
    const std::size_t stride = row_stride(tile.depth);
    const auto quads = [=](std::size_t v) { return load<V>(weights + v * width); };
    if constexpr (Scalar<V> && method == Method::singly) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        add_terms(
            totals, reinterpret_cast<const std::uint8_t*>(terms) + i, 4 * stride,
            [=](std::size_t v) { return V(reinterpret_cast<const std::int8_t*>(weights + v)[i]); },
            [](V sum, V a, V b) { return sum + a * b; });
      }
    } else if constexpr (!Scalar<V> && method == Method::quads) {
      add_terms(totals, terms, stride, quads, [](V sum, V a, V b) { return add_quad_products(sum, a, b); });
    } else {
      const auto add = [](V sum, V a, V b) { return add_pair_products(sum, a, b); };
      add_terms(totals, terms, stride, [=](std::size_t v) { return even_bytes(quads(v)); }, add);
      add_terms(
          totals, terms + odd_offset(tile.depth), stride, [=](std::size_t v) { return odd_bytes(quads(v)); },
          add);
    }
  }
};

template <bool SmallWeights>
using ByteProductsFor = ByteProducts<quad_products_saturate && !(SmallWeights && has_vectors)>;

}  // namespace tyke::detail::inline TYKE_ISA::fixed
