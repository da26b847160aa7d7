#pragma once

// Products of one row with a matrix. Memory limits their speed, so narrow weights are widened in registers.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "tyke/compute/convert/widen.hpp"
#include "tyke/compute/gemm/tile.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Reads `panel_columns` consecutive weights at a time. What is summed from them must be multiplied by a
/// factor.
template <class T>
class WeightLoader {
 public:
  void read(const T* source, Batch<float> (&weights)[tile_vectors]) {
#pragma GCC unroll 4
    for (std::size_t v = 0; v < tile_vectors; ++v) weights[v] = load_widened(source + v * lanes<float>);
  }

  /// For the sums of the weights that were read into `weights[vector]`.
  Batch<float> factor(std::size_t /*vector*/) const { return 1.0F; }

  /// For the sums of all the weights, lane by lane.
  Batch<float> common_factor() const { return 1.0F; }
};

#if defined(TYKE_DETAIL_HARDWARE_FLOAT16)

/// Read as a float16 whose top exponent bit is clear, an e4m3 code is only off by a power of two, unless it
/// is NaN. The factor puts both right, which saves half of the instructions that `load_widened` takes.
template <class T>
  requires(T::format.exponent_bits == 4)
class WeightLoader<T> {
 public:
  void read(const T* source, Batch<float> (&weights)[tile_vectors]) {
    const Codes codes = load_register<Codes>(source);
    const Codes marked = T::format.specials == Specials::all_ones ? codes | 0x80 : codes ^ 0x7F;
    highest_ = marked > highest_ ? marked : highest_;
    alignas(Batch<float>) std::uint32_t halves[panel_columns / 2];
#pragma GCC unroll 2
    for (std::size_t j = 0; j < panel_columns; j += 2 * lanes<float>) {
      ((load_byte_pairs(source + j) << 7) & 0xBF80BF80U).store_aligned(halves + j / 2);
    }
    asm("" : "+m"(halves));  // Converting from memory saves two shuffles for each vector.
#pragma GCC unroll 4
    for (std::size_t v = 0; v < tile_vectors; ++v) {
      weights[v] = halves_to_floats(load_register<HalfLanes>(halves + v * lanes<float> / 2));
    }
  }

  Batch<float> factor(std::size_t vector) const { return factor_for(highest(vector)); }

  Batch<float> common_factor() const {
    Batch<std::int32_t> any = highest(0);
#pragma GCC unroll 4
    for (std::size_t v = 1; v < tile_vectors; ++v) any = xsimd::max(any, highest(v));
    return factor_for(any);
  }

 private:
  using Codes [[gnu::vector_size(panel_columns)]] = std::uint8_t;

  Batch<std::int32_t> highest(std::size_t vector) const {
    const auto bytes = std::bit_cast<std::array<std::uint8_t, panel_columns>>(highest_);
    return load_codes<1>(&bytes[vector * lanes<float>]);
  }

  static Batch<float> factor_for(Batch<std::int32_t> marks) {
    return xsimd::select(xsimd::to_float(marks) == Batch<float>(0xFF),
                         Batch<float>(std::numeric_limits<float>::quiet_NaN()),
                         Batch<float>(float_power_of_two(float16_format.bias - T::format.bias)));
  }

  Codes highest_{};  ///< Of the codes at each position, mapped so that NaN is 0xFF.
};

#endif

/// How many bytes ahead a stream of weights is asked for.
inline constexpr std::size_t stream_lead = 2048;

/// Asks for `panel_columns` weights that lie `bytes` ahead.
template <class T>
[[gnu::always_inline]] inline void prefetch_weights(const T* weights, std::size_t bytes) {
#pragma GCC unroll 4
  for (std::size_t at = 0; at < panel_columns * sizeof(T); at += cache_line_bytes) {
    prefetch_line(reinterpret_cast<std::uintptr_t>(weights) + bytes + at);
  }
}

/// One row takes this many panels at once, so that eight independent sums hide the latency of adding.
inline constexpr std::size_t row_panels = 8 / tile_vectors;

/// One row of A times up to `row_panels` whole panels of B. Strides count elements.
struct RowProduct {
  const float* a;
  std::size_t depth;
  const void* b;
  std::size_t b_stride;
  std::size_t panel_stride;
  std::size_t panels;
  float* sums;  ///< `tile_size` floats for each panel, of which the first row is used.
  bool accumulate;
};

/// Gives the bits of `multiply_tile`.
template <class T>
[[gnu::flatten]] void multiply_row(const RowProduct& product) {
  Batch<float> sums[row_panels * tile_vectors];
#pragma GCC unroll 8
  for (Batch<float>& sum : sums) sum = 0.0F;
  const T* b[row_panels];
#pragma GCC unroll 4
  for (std::size_t panel = 0; panel < row_panels; ++panel) {
    b[panel] = static_cast<const T*>(product.b) + std::min(panel, product.panels - 1) * product.panel_stride;
  }

  WeightLoader<T> readers[row_panels];
  const std::size_t ahead = stream_lead / panel_columns * product.b_stride;
  for (std::size_t k = 0, at = 0; k < product.depth; ++k, at += product.b_stride) {
    const Batch<float> value(product.a[k]);
#pragma GCC unroll 4
    for (std::size_t panel = 0; panel < row_panels; ++panel) {
      Batch<float> weights[tile_vectors];
      prefetch_weights(b[panel] + at, ahead);
      readers[panel].read(b[panel] + at, weights);
      Batch<float>* const of_panel = sums + panel * tile_vectors;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < tile_vectors; ++v) of_panel[v] = xsimd::fma(value, weights[v], of_panel[v]);
    }
  }

#pragma GCC unroll 8
  for (std::size_t i = 0; i < row_panels * tile_vectors; ++i) {
    if (i / tile_vectors >= product.panels) break;
    float* const target = product.sums + i / tile_vectors * tile_size + i % tile_vectors * lanes<float>;
    const Batch<float> sum = sums[i] * readers[i / tile_vectors].factor(i % tile_vectors);
    (product.accumulate ? sum + Batch<float>::load_unaligned(target) : sum).store_unaligned(target);
  }
}

/// One row of A times columns of B whose elements are consecutive.
struct DotProducts {
  const float* a;
  std::size_t depth;
  const void* b;
  std::size_t column_stride;
  std::size_t columns;
  float* sums;  ///< One for each column.
  bool accumulate;
};

/// The first `count` elements, fewer than a vector, and then zeros.
template <class T>
[[gnu::noinline]] Batch<float> load_few_widened(const T* source, std::size_t count) {
  T padded[lanes<float>]{};
  std::copy_n(source, count, padded);
  return load_widened(padded);
}

/// Takes a column from each of several parts of B, since memory serves a few distant streams fastest.
template <class T>
[[gnu::flatten]] void multiply_dots(const DotProducts& product) {
  constexpr std::size_t streams = optimize_for_size ? 1 : 4;
  constexpr std::size_t width = lanes<float>;
  const std::size_t depth = product.depth;
  const std::size_t part = ceil_div(product.columns, streams);
  const std::size_t ahead = ceil_div(stream_lead, depth * sizeof(T) + 1) * product.column_stride * sizeof(T);
  const Batch<float> last_values =
      depth % width != 0 ? load_few_widened(product.a + depth - depth % width, depth % width) : 0.0F;
  for (std::size_t first = 0; first < part; ++first) {
    const T* b[streams];
    Batch<float> sums[streams];
    WeightLoader<T> readers[streams];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < streams; ++i) {
      b[i] = static_cast<const T*>(product.b) +
             std::min(first + i * part, product.columns - 1) * product.column_stride;
      sums[i] = 0.0F;
    }
    std::size_t k = 0;
    for (; !optimize_for_size && k + panel_columns <= depth; k += panel_columns) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < streams; ++i) {
        Batch<float> weights[tile_vectors];
        prefetch_weights(b[i] + k, ahead);
        readers[i].read(b[i] + k, weights);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < tile_vectors; ++v) {
          sums[i] = xsimd::fma(Batch<float>::load_unaligned(product.a + k + v * width), weights[v], sums[i]);
        }
      }
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < streams; ++i) sums[i] *= readers[i].common_factor();
    for (; k < depth; k += width) {
      const bool whole = k + width <= depth;
      const Batch<float> values = whole ? Batch<float>::load_unaligned(product.a + k) : last_values;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < streams; ++i) {
        sums[i] = xsimd::fma(values, whole ? load_widened(b[i] + k) : load_few_widened(b[i] + k, depth - k),
                             sums[i]);
      }
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < streams; ++i) {
      if (first + i * part >= product.columns) break;
      float& sum = product.sums[first + i * part];
      sum = product.accumulate ? sum + xsimd::reduce_add(sums[i]) : xsimd::reduce_add(sums[i]);
    }
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
