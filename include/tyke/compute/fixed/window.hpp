#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

/// A window that slides over images [batch, rows, columns, channels]. A matrix product is one of a single
/// tap, with the matrix's rows as the batch.
struct Window {
  struct Axis {
    std::int32_t input = 1;
    std::int32_t output = 1;
    std::int32_t taps = 1;
    std::int32_t stride = 1;
    std::int32_t dilation = 1;
    std::int32_t padding = 0;  ///< Before the input.

    /// It may lie outside the input.
    constexpr std::int32_t place(std::int32_t position, std::int32_t tap) const {
      return position * stride + tap * dilation - padding;
    }
    constexpr bool holds(std::int32_t at) const {
      return static_cast<std::uint32_t>(at) < static_cast<std::uint32_t>(input);
    }
    constexpr bool stays_inside() const { return padding == 0 && place(output - 1, taps - 1) < input; }
    constexpr bool is_identity() const { return taps == 1 && stride == 1 && padding == 0 && input == output; }
  };

  std::size_t batch = 1;
  std::size_t channels = 1;
  std::size_t outputs = 1;  ///< The channels of the result.
  std::size_t groups = 1;
  Axis rows{};
  Axis columns{};

  constexpr std::size_t taps() const {
    return static_cast<std::size_t>(rows.taps) * static_cast<std::size_t>(columns.taps);
  }
  constexpr std::size_t pixels() const {
    return batch * static_cast<std::size_t>(rows.output * columns.output);
  }
  constexpr bool is_pointwise() const { return rows.is_identity() && columns.is_identity(); }

  /// Where a pixel's channels start in the input.
  constexpr std::size_t offset(std::size_t image, std::int32_t row, std::int32_t column) const {
    return (image * static_cast<std::size_t>(rows.input * columns.input) +
            static_cast<std::size_t>(row * columns.input + column)) *
           channels;
  }
};

/// Counts the output pixels in the order in which they are stored.
struct Pixel {
  std::size_t image = 0;
  std::int32_t row = 0;
  std::int32_t column = 0;

  constexpr void advance(const Window& window) {
    if (++column != window.columns.output) return;
    column = 0;
    if (++row == window.rows.output) row = 0, ++image;
  }
};

}  // namespace tyke::detail::inline TYKE_ISA::fixed
