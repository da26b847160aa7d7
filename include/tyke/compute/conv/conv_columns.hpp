#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/compute/conv/window.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

// The column matrix of an image laid out as [channel, spatial axes...] has a row for each channel and tap,
// and a column for each position of the window. It is only ever made a block at a time.

/// Consecutive columns of one tap that read elements of a plane, `window.back().stride` apart.
struct ColumnRun {
  std::size_t column;  ///< Counted from the first that was asked for.
  std::size_t element;
  std::size_t count;
};

/// Calls `visit` for all of these columns of a tap that do not read padding.
[[gnu::noinline]] inline void for_each_column_run(const Window& window, std::size_t tap, IndexRange columns,
                                                  FunctionRef<void(const ColumnRun&)> visit) {
  const WindowAxis& along = window.back();
  const auto width = static_cast<std::size_t>(along.output);
  const std::size_t tap_along = tap % static_cast<std::size_t>(along.kernel);
  const IndexRange inside = along.outputs_inside(tap_along);
  for (std::size_t row = columns.first / width; row * width < columns.last; ++row) {
    const std::size_t first = std::max(row * width + inside.first, columns.first);
    const std::size_t last = std::min(row * width + inside.last, columns.last);
    if (first >= last) continue;
    auto element = static_cast<std::size_t>(along.position(first - row * width, tap_along));
    std::size_t stride = 1;
    bool padding = false;
    for (std::size_t i = window.size() - 1, at = row, taps = tap; i > 0; --i) {
      const WindowAxis& axis = window[i - 1];
      stride *= static_cast<std::size_t>(window[i].input);
      taps /= static_cast<std::size_t>(window[i].kernel);
      const auto position = static_cast<std::size_t>(axis.position(
          at % static_cast<std::size_t>(axis.output), taps % static_cast<std::size_t>(axis.kernel)));
      at /= static_cast<std::size_t>(axis.output);
      padding |= position >= static_cast<std::size_t>(axis.input);
      element += position * stride;
    }
    if (!padding) visit({first - columns.first, element, last - first});
  }
}

/// A block of a column matrix, with the memory that holds it.
template <class T>
struct ColumnBlock {
  IndexRange rows;
  IndexRange columns;
  T* data;
  std::size_t stride;
};

/// Writes the elements of the block that are not padding.
template <class T>
void gather_columns(const Window& window, const T* image, const ColumnBlock<T>& block) {
  const std::size_t taps = window.taps();
  const std::size_t plane = window.inputs();
  const auto step = static_cast<std::size_t>(window.back().stride);
  for (std::size_t first = 0; first < std::min(taps, block.rows.size()); ++first) {
    for_each_column_run(window, (block.rows.first + first) % taps, block.columns, [&](const ColumnRun& run) {
      const T* source = image + (block.rows.first + first) / taps * plane + run.element;
      for (std::size_t row = first; row < block.rows.size(); row += taps, source += plane) {
        T* const target = block.data + row * block.stride + run.column;
        if (step == 1) {
          std::copy_n(source, run.count, target);
        } else {
          for (std::size_t i = 0; i < run.count; ++i) target[i] = source[i * step];
        }
      }
    });
  }
}

/// Calls `add(element of the image, element of the block)` for all but padding. The block has whole channels.
template <class T, class Add>
void scatter_columns(const Window& window, const ColumnBlock<const T>& block, T* image, Add add) {
  const std::size_t taps = window.taps();
  const std::size_t plane = window.inputs();
  const auto step = static_cast<std::size_t>(window.back().stride);
  for (std::size_t tap = 0; tap < taps; ++tap) {
    for_each_column_run(window, tap, block.columns, [&](const ColumnRun& run) {
      T* target = image + block.rows.first / taps * plane + run.element;
      for (std::size_t row = tap; row < block.rows.size(); row += taps, target += plane) {
        const T* const source = block.data + row * block.stride + run.column;
        for (std::size_t i = 0, count = run.count; i < count; ++i) add(target[i * step], source[i]);
      }
    });
  }
}

}  // namespace tyke::detail::inline TYKE_ISA
