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

  std::size_t inputs;       ///< Of a group, in one pixel.
  std::size_t outputs;      ///< Of a group.
  std::size_t depth;        ///< The rows of a panel.
  bool is_direct;           ///< Whether a window is one pixel, whose channels are whole terms.
  std::size_t term_stride;  ///< 0 if the terms are read in place.
  std::size_t sum_stride;
  std::size_t block;  ///< The pixels that are taken at once.

  explicit constexpr ConvolutionPlan(const Window& window)
      : inputs(window.channels / window.groups),
        outputs(window.outputs / window.groups),
        depth(ceil_div(window.taps() * inputs, Products::inputs_in_term)),
        is_direct(window.is_pointwise() && inputs % Products::inputs_in_term == 0),
        term_stride(is_direct && !takes_bytes ? 0 : depth * Products::terms_in_row),
        sum_stride(window.outputs - outputs + round_up(outputs, has_vectors ? width : Products::vectors)),
        block(std::min(window.pixels(), Products::rows * tiles_in_block())) {}

  /// Weights that do not stay in cache are read once for each block.
  constexpr std::size_t tiles_in_block() const {
    constexpr std::size_t cached_weights = 4096;
    return !has_vectors ? 1 : depth * outputs <= cached_weights ? 2 : 10;
  }

  constexpr std::size_t terms_at() const { return 4 * block * sum_stride; }
  constexpr std::size_t window_at() const { return terms_at() + 4 * block * term_stride; }
  constexpr std::size_t bytes() const { return window_at() + (takes_bytes && !is_direct ? 4 * depth : 0); }
};

/// Copies `count` channels of each tap of a pixel's window. `x` points at the first of them.
template <class T>
void copy_window(const Window& window, const T* x, std::size_t count, Pixel pixel, T padding, T* target) {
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

/// `padding` is the input's zero, and `flip` makes its bytes unsigned.
template <class Products>
[[gnu::noinline]] void convolve(const Window& window, const ConvolutionPlan<Products>& plan,
                                const typename Products::Input* x, typename Products::Input padding,
                                std::uint8_t flip, const typename Products::Weight* all_weights,
                                std::byte* scratch, Finish<typename Products::Sum> finish) {
  auto* const sums = reinterpret_cast<typename Products::Sum*>(scratch);
  auto* const terms = reinterpret_cast<typename Products::Term*>(scratch + plan.terms_at());
  Pixel next;
  for (std::size_t first = 0, pixels = window.pixels(); first < pixels; first += plan.block) {
    const std::size_t count = std::min(plan.block, pixels - first);
    const Pixel start = next;
    const typename Products::Weight* weights = all_weights;
    for (std::size_t group = 0; group < window.groups; ++group) {
      TileOf<Products> tile{
          terms, plan.term_stride, nullptr, 0, plan.depth, sums + group * plan.outputs, plan.sum_stride};
      const auto* const channels = x + group * plan.inputs;
      next = start;
      if constexpr (ConvolutionPlan<Products>::takes_bytes) {
        auto* const copy = reinterpret_cast<std::uint8_t*>(scratch + plan.window_at());
        for (std::size_t i = 0; i < count; ++i, next.advance(window)) {
          if (!plan.is_direct) copy_window(window, channels, plan.inputs, next, padding, copy);
          Products::make_terms(plan.is_direct ? channels + (first + i) * window.channels : copy, plan.depth,
                               flip, terms + i * plan.term_stride);
        }
      } else if (plan.is_direct) {
        tile.terms = channels + first * window.channels;
        tile.term_stride = window.channels;
      } else {
        for (std::size_t i = 0; i < count; ++i, next.advance(window))
          copy_window(window, channels, plan.inputs, next, padding, terms + i * plan.term_stride);
      }
      for (std::size_t left = plan.outputs; left != 0; left -= tile.panel_width) {
        tile.panel_width = std::min(panel_channels, left);
        tile.weights = weights;
        multiply_panel<Products>(tile, count);
        weights += tile.panel_width * plan.depth;
        tile.sums += tile.panel_width;
      }
    }
    finish(sums, plan.sum_stride, first, count);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA::fixed
