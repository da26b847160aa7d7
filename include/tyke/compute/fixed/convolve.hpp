#pragma once

// Convolutions and matrix products. The windows of a few pixels at a time become rows of terms, which tiles
// multiply with each panel of the weights.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/fixed/finish.hpp"
#include "tyke/compute/fixed/product_tile.hpp"
#include "tyke/compute/fixed/window.hpp"
#include "tyke/core/shape.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

/// How a convolution cuts its work, and where the parts of its scratch lie.
template <class Products>
struct ConvolutionPlan {
  static constexpr bool takes_bytes = Products::inputs_in_term > 1;

  /// Null if a window is one pixel, whose channels are whole terms, and so needs no copying.
  const Window* window;
  std::size_t pixels;
  std::size_t groups;
  std::size_t inputs;   ///< Of a group, in one pixel.
  std::size_t outputs;  ///< Of a group.
  std::size_t depth;    ///< The rows of a panel.

  explicit constexpr ConvolutionPlan(const Window& shape)
      : window(is_direct(shape) ? nullptr : &shape),
        pixels(shape.pixels()),
        groups(shape.groups),
        inputs(shape.channels / groups),
        outputs(shape.outputs / groups),
        depth(ceil_div(shape.taps() * inputs, Products::inputs_in_term)) {}

  static constexpr bool is_direct(const Window& shape) {
    return shape.is_pointwise() && shape.channels / shape.groups % Products::inputs_in_term == 0;
  }

  /// The pixels that are taken at once. Weights that do not stay in cache are read once for each block.
  constexpr std::size_t block() const {
    constexpr std::size_t cached_weights = 4096;
    if (!has_vectors) return Products::rows;
    return std::min(pixels, Products::rows * (depth * outputs <= cached_weights ? 2 : 10));
  }

  /// Tiles write whole vectors, also past the last channel.
  constexpr std::size_t sum_stride(std::size_t all_groups) const {
    return (all_groups - 1) * outputs + round_up(outputs, has_vectors ? width : Products::vectors);
  }
  constexpr std::size_t terms_at(std::size_t all_groups) const {
    return 4 * block() * sum_stride(all_groups);
  }
  constexpr std::size_t term_bytes() const { return 4 * block() * depth * Products::terms_in_row; }

  /// The scratch has the sums, the terms unless they are read in place, and the bytes of one window.
  static constexpr std::size_t scratch_bytes(const Window& shape) {
    const ConvolutionPlan plan(shape);
    const std::size_t terms = takes_bytes || !is_direct(shape) ? plan.term_bytes() : 0;
    return plan.terms_at(plan.groups) + terms + (takes_bytes && !is_direct(shape) ? 4 * plan.depth : 0);
  }
};

struct ByteCoding {
  std::uint8_t zero;
  std::uint8_t flip;  ///< Makes the bytes unsigned.
};

/// Copies `count` channels of each tap of a pixel's window, and goes on to the next pixel. `x` points at the
/// first of those channels.
template <class T>
void copy_window(const Window& window, const T* x, std::size_t count, Pixel& pixel, T padding, T* target) {
  const Window::Axis columns = window.columns;
  const std::int32_t left = columns.place(pixel.column, 0);
  const bool is_one_run = has_vectors && count == window.channels && columns.dilation == 1 && left >= 0 &&
                          left + columns.taps <= columns.input;
  const std::size_t run = is_one_run ? count * static_cast<std::size_t>(columns.taps) : count;
  for (std::int32_t i = 0; i < window.rows.taps; ++i) {
    const std::int32_t row = window.rows.place(pixel.row, i);
    for (std::int32_t j = 0; j < (is_one_run ? 1 : columns.taps); ++j) {
      const std::int32_t column = left + j * columns.dilation;
      const bool inside = window.rows.holds(row) && columns.holds(column);
      const T* source = inside ? x + window.offset(pixel.image, row, column) : &padding;
      if (has_vectors && inside) {
        target = std::copy_n(source, run, target);
        continue;
      }
      for (T* const end = target + run; target != end; source += inside) *target++ = *source;
    }
  }
  pixel.advance(window);
}

template <class Products>
using TileOf = Tile<typename Products::Term, typename Products::Weight, typename Products::Sum>;

template <class Products, std::size_t Rows, std::size_t Vectors>
[[gnu::noinline, gnu::flatten]] void multiply_tile(const TileOf<Products>& tile) {
  Products::template multiply<Rows, Vectors>(tile);
}

/// Multiplies `count` rows with `Vectors` vectors of a panel. A last tile that would be short overlaps the
/// one before.
template <class Products, std::size_t Vectors>
[[gnu::always_inline]] inline void multiply_rows(TileOf<Products> tile, std::size_t count) {
  constexpr std::size_t rows = Products::rows;
  const auto skip = [&](std::ptrdiff_t by) {
    tile.terms += by * static_cast<std::ptrdiff_t>(tile.term_stride);
    tile.sums += by * static_cast<std::ptrdiff_t>(tile.sum_stride);
  };
  std::size_t left = count;
  for (; left >= rows; left -= rows, skip(rows)) multiply_tile<Products, rows, Vectors>(tile);
  if (left > 1 && count > rows) {
    skip(-static_cast<std::ptrdiff_t>(rows - left));
    return multiply_tile<Products, rows, Vectors>(tile);
  }
  for (; left != 0; --left, skip(1)) multiply_tile<Products, 1, Vectors>(tile);
}

/// Multiplies `count` rows with the panel that the tile starts at.
template <class Products>
[[gnu::always_inline]] inline void multiply_panel(TileOf<Products> tile, std::size_t count) {
  constexpr std::size_t channels = Products::vectors * width;
  if constexpr (has_vectors) {  // one row needs many sums to hide the latency of adding
    if (count == 1 && tile.panel_width == panel_channels)
      return multiply_tile<Products, 1, panel_channels / width>(tile);
  } else if constexpr (std::is_same_v<typename Products::Sum,
                                      float>) {  // a second tile would take more flash
    if (count == 1) tile.term_stride = tile.sum_stride = 0;
  }
  for (std::size_t first = 0; first < tile.panel_width;
       first += channels, tile.weights += channels, tile.sums += channels) {
    if constexpr (!has_vectors && std::is_same_v<typename Products::Sum, float>) {
      Products::template multiply<Products::rows, Products::vectors>(tile);
    } else if (has_vectors && tile.panel_width - first <= width) {
      multiply_rows<Products, has_vectors ? 1 : Products::vectors>(tile, count);
    } else {
      multiply_rows<Products, Products::vectors>(tile, count);
    }
  }
}

/// Makes rows of terms from the windows of `count` pixels, from `next` on, which is pixel `first`.
template <class Products, class... Coding>
[[gnu::always_inline]] inline void gather_terms(const ConvolutionPlan<Products>& plan,
                                                const typename Products::Input* x, std::size_t channels,
                                                std::size_t first, std::size_t count, Pixel& next,
                                                typename Products::Term* terms, Coding... coding) {
  for (std::size_t i = 0; i < count; ++i) {
    auto* const row = terms + i * Products::row_stride(plan.depth);
    if constexpr (ConvolutionPlan<Products>::takes_bytes) {
      const ByteCoding codes(coding...);
      auto* const copy = reinterpret_cast<std::uint8_t*>(terms) + plan.term_bytes();
      if (plan.window != nullptr) copy_window(*plan.window, x, plan.inputs, next, codes.zero, copy);
      Products::make_terms(plan.window != nullptr ? copy : x + (first + i) * channels, plan.depth, codes.flip,
                           row);
    } else {
      copy_window(*plan.window, x, plan.inputs, next, 0.0F, row);
    }
  }
}

/// Bytes come with their `ByteCoding`. A model without groups has no code for them.
template <bool Grouped, class Products, class... Coding>
[[gnu::noinline]] void convolve(const ConvolutionPlan<Products>& plan, const typename Products::Input* x,
                                const typename Products::Weight* all_weights, std::byte* scratch,
                                Finish<typename Products::Sum> finish, Coding... coding) {
  const std::size_t groups = Grouped ? plan.groups : 1;
  const std::size_t channels = groups * plan.inputs;
  const std::size_t sum_stride = plan.sum_stride(groups);
  auto* const sums = reinterpret_cast<typename Products::Sum*>(scratch);
  auto* const terms = reinterpret_cast<typename Products::Term*>(scratch + plan.terms_at(groups));
  Pixel next;
  for (std::size_t first = 0; first < plan.pixels; first += plan.block()) {
    const std::size_t count = std::min(plan.block(), plan.pixels - first);
    const Pixel start = next;
    const typename Products::Weight* weights = all_weights;
    for (std::size_t group = 0; group < groups; ++group) {
      TileOf<Products> tile{terms,      Products::row_stride(plan.depth), nullptr,   0,
                            plan.depth, sums + group * plan.outputs,      sum_stride};
      next = start;
      if (ConvolutionPlan<Products>::takes_bytes || plan.window != nullptr) {
        gather_terms(plan, x + group * plan.inputs, channels, first, count, next, terms, coding...);
      } else if constexpr (!ConvolutionPlan<Products>::takes_bytes) {
        tile.terms = x + first * channels + group * plan.inputs;
        tile.term_stride = channels;
      }
      for (std::size_t left = plan.outputs; left != 0; left -= tile.panel_width) {
        tile.panel_width = std::min(panel_channels, left);
        tile.weights = weights;
        multiply_panel<Products>(tile, count);
        weights += tile.panel_width * plan.depth;
        tile.sums += tile.panel_width;
      }
    }
    finish(sums, sum_stride, first, count);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA::fixed
