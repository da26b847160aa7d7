#pragma once

// Turns a tile of sums into results while it is in the nearest cache.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/gemm/matrix.hpp"
#include "tyke/compute/math/activation.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Where a product goes: rows of consecutive elements, `row_stride` elements apart.
struct OutputMatrix {
  void* data = nullptr;
  std::size_t row_stride = 0;
  const MatrixFormat* format = &matrix_format<float>;
};

/// y = activation(alpha * scale * sum + beta * bias + residual), rounded once. Each matrix may be absent, and
/// broadcasts through its strides; the default ones give a value for each column. The residual may be y.
struct Epilogue {
  float alpha = 1;
  float beta = 1;
  Matrix scale{};
  Matrix bias{};
  Matrix residual{};
  Activation activation{};
};

/// A tile's position and size in the product.
struct TilePlace {
  std::size_t row;
  std::size_t column;
  std::size_t rows;
  std::size_t columns;
};

/// Floats that can be read in whole vectors.
struct FloatRows {
  const float* data = nullptr;
  std::size_t stride = 0;

  Batch<float> load(std::size_t row, std::size_t column) const {
    return Batch<float>::load_unaligned(data + row * stride + column);
  }
};

/// A tile of the matrix where it lies, or else its copy in `buffer`, which has `tile_size` floats.
inline FloatRows read_tile(const Matrix& matrix, const TilePlace& place, float* buffer) {
  if (!matrix) return {};
  if (!optimize_for_size && matrix.is_float() && matrix.column_stride == 1 &&
      place.columns % lanes<float> == 0) {
    return {static_cast<const float*>(matrix.data) + place.row * matrix.row_stride + place.column,
            matrix.row_stride};
  }
  const bool one_row = matrix.row_stride == 0;
  widen_matrix(matrix.panel(place.row, place.column), one_row ? 1 : place.rows, place.columns, buffer,
               panel_columns);
  return {buffer, one_row ? 0 : panel_columns};
}

/// Whether a `PlainEpilogue` can stand for this one, on whole vectors.
inline bool is_plain(const Epilogue& epilogue, const OutputMatrix& y) {
  const auto in_rows = [](const Matrix& matrix) {
    return !matrix || (matrix.is_float() && matrix.column_stride == 1);
  };
  return epilogue.alpha == 1 && epilogue.beta == 1 && !epilogue.scale && epilogue.activation.only_clamps() &&
         in_rows(epilogue.bias) && epilogue.bias.row_stride == 0 && in_rows(epilogue.residual) &&
         y.format->codec == nullptr;
}

/// The epilogue, which `is_plain`, for the tile that starts here.
inline PlainEpilogue plain_epilogue(const Epilogue& epilogue, const OutputMatrix& y, std::size_t row,
                                    std::size_t column) {
  const auto start = [&](const Matrix& matrix) {
    return matrix ? static_cast<const float*>(matrix.data) + row * matrix.row_stride + column : nullptr;
  };
  return {static_cast<float*>(y.data) + row * y.row_stride + column,
          y.row_stride,
          start(epilogue.bias),
          start(epilogue.residual),
          epilogue.residual.row_stride,
          epilogue.activation.low(),
          epilogue.activation.high()};
}

/// Asks for the memory that `finish_tile` will use, so that it arrives while the sums are computed.
[[gnu::always_inline]] inline void prefetch_tile(const Epilogue& epilogue, const TilePlace& place,
                                                 const OutputMatrix& y) {
  for (const Matrix& matrix : {Matrix{y.data, y.row_stride, 1, y.format}, epilogue.residual}) {
    if (!matrix) return;
    const std::size_t bytes = matrix.format->element_bytes;
    auto start = reinterpret_cast<std::uintptr_t>(matrix.at(place.row, place.column));
    for (std::size_t row = 0; row < place.rows; ++row, start += matrix.row_stride * bytes) {
      for (std::size_t at = 0; at < place.columns * bytes; at += cache_line_bytes) prefetch_line(start + at);
    }
  }
}

/// Applies the epilogue to `sums`, a tile from `multiply_tile` that it overwrites, and stores the results.
[[gnu::noinline]] inline void finish_tile(const Epilogue& epilogue, float* sums, const TilePlace& place,
                                          const OutputMatrix& y) {
  alignas(cache_line_bytes) float buffers[3][tile_size];
  const FloatRows scale = read_tile(epilogue.scale, place, buffers[0]);
  const FloatRows bias = read_tile(epilogue.bias, place, buffers[1]);
  const FloatRows residual = read_tile(epilogue.residual, place, buffers[2]);
  const Batch<float> alpha(epilogue.alpha);
  const Batch<float> beta(epilogue.beta);
  const Batch<float> low(epilogue.activation.low());
  const Batch<float> high(epilogue.activation.high());

  const Codec* const codec = y.format->codec;
  const std::size_t rows = place.rows;
  const std::size_t columns = place.columns;
  const std::size_t first = place.row * y.row_stride + place.column;
  const bool direct = !optimize_for_size && codec == nullptr && columns % lanes<float> == 0 &&
                      epilogue.activation.only_clamps();
  float* const target = direct ? static_cast<float*>(y.data) + first : sums;
  const std::size_t stride = direct ? y.row_stride : panel_columns;
  const bool by_column = scale.stride == 0 && bias.stride == 0;
  for (std::size_t column = 0; column < columns; column += lanes<float>) {
    const auto factor = [&](std::size_t row) {
      return scale.data != nullptr ? alpha * scale.load(row, column) : alpha;
    };
    const auto addend = [&](std::size_t row) {
      return bias.data != nullptr ? beta * bias.load(row, column) : Batch<float>(-0.0F);
    };
    const auto finish = [&](std::size_t row, Batch<float> times, Batch<float> plus) {
      Batch<float> value =
          xsimd::fma(Batch<float>::load_unaligned(sums + row * panel_columns + column), times, plus);
      if (residual.data != nullptr) value += residual.load(row, column);
      math::clamp(value, low, high).store_unaligned(target + row * stride + column);
    };
    if (!optimize_for_size && by_column && rows == tile_rows) {
      const Batch<float> times = factor(0);
      const Batch<float> plus = addend(0);
#pragma GCC unroll 6
      for (std::size_t row = 0; row < tile_rows; ++row) finish(row, times, plus);
    } else {
      for (std::size_t row = 0; row < rows; ++row) finish(row, factor(row), addend(row));
    }
  }
  if (direct) return;

  const bool dense = !optimize_for_size && columns == panel_columns;
  const bool curved = !epilogue.activation.only_clamps();
  if (curved && dense) epilogue.activation.on_vectors(epilogue.activation, sums, rows * panel_columns);
  for (std::size_t row = 0; row < rows; ++row) {
    float* const values = sums + row * panel_columns;
    void* const stored =
        static_cast<std::byte*>(y.data) + (first + row * y.row_stride) * y.format->element_bytes;
    if (curved && !dense)
      epilogue.activation.on_vectors(epilogue.activation, values, round_up(columns, lanes<float>));
    if (codec != nullptr) {
      codec->narrow(values, stored, columns);
    } else {
      std::memcpy(stored, values, columns * sizeof(float));
    }
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
