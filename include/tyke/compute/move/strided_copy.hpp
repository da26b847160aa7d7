#pragma once

// Copies between two strided views of any rank, on several threads when they are large.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/move/mover.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The distance between neighbours along an axis of a dense tensor.
inline std::ptrdiff_t dense_stride(const Shape& shape, std::size_t axis) {
  return static_cast<std::ptrdiff_t>(shape.count(axis + 1));
}

/// The axes of a copy, outermost first, reduced to as few as describe it.
class StridedCopy {
 public:
  static constexpr std::size_t max_axes = 2 * max_rank;

  std::ptrdiff_t source_offset = 0;
  std::ptrdiff_t target_offset = 0;

  /// Appends an inner axis.
  [[gnu::noinline]] void add(const CopyAxis& axis) {
    if (axis.extent == 1) return;
    const auto extent = static_cast<std::ptrdiff_t>(axis.extent);
    if (!axes_.empty() && axes_.back().source_stride == extent * axis.source_stride &&
        axes_.back().target_stride == extent * axis.target_stride) {
      axes_.back() = {axes_.back().extent * axis.extent, axis.source_stride, axis.target_stride};
    } else {
      axes_.push_back(axis);
    }
  }

  /// Appends an inner axis of a dense target.
  [[gnu::noinline]] void add_dense(std::size_t extent, std::ptrdiff_t source_stride) {
    for (CopyAxis& outer : axes_) outer.target_stride *= static_cast<std::ptrdiff_t>(extent);
    add({extent, source_stride, 1});
  }

  std::span<const CopyAxis> axes() const { return axes_; }

  /// Gives output 0, of which this is the dense copy from input 0: as an alias if no element changes order.
  Status plan_output(Planner& planner, const Shape& shape) const {
    const bool contiguous = axes_.empty() || (axes_.size() == 1 && axes_[0].source_stride == 1);
    if (!contiguous || shape.count() == 0) return planner.output(0, shape);
    return planner.alias(0, 0, shape, static_cast<std::size_t>(source_offset));
  }

 private:
  SmallVector<CopyAxis, max_axes> axes_;
};

/// A position among the indices of some axes, none empty, with its offsets in source and target.
class AxisCursor {
 public:
  std::ptrdiff_t source = 0;
  std::ptrdiff_t target = 0;

  /// Starts at the `first` position in row-major order.
  AxisCursor(std::span<const CopyAxis> axes, std::size_t first) : axes_(axes) {
    for (std::size_t axis = axes.size(); axis-- > 0;) {
      index_[axis] = 0;
      if (first == 0) continue;
      index_[axis] = first % axes[axis].extent;
      first /= axes[axis].extent;
      move(axis, static_cast<std::ptrdiff_t>(index_[axis]));
    }
  }

  std::size_t index(std::size_t axis) const { return index_[axis]; }

  void advance() {
    for (std::size_t axis = axes_.size(); axis-- > 0;) {
      if (++index_[axis] < axes_[axis].extent) return move(axis, 1);
      move(axis, 1 - static_cast<std::ptrdiff_t>(axes_[axis].extent));
      index_[axis] = 0;
    }
  }

 private:
  void move(std::size_t axis, std::ptrdiff_t steps) {
    source += steps * axes_[axis].source_stride;
    target += steps * axes_[axis].target_stride;
  }

  std::span<const CopyAxis> axes_;
  std::array<std::size_t, StridedCopy::max_axes> index_;
};

/// The elements that one call of a mover takes: enough to hide the call, and few enough to stay in cache.
inline constexpr std::size_t copy_tile_elements = 4096;

/// Copies tiles of two axes, for each index of the others. No axis may be empty.
[[gnu::noinline]] inline void copy_in_tiles(Context& context, const Mover& mover, const void* source,
                                            void* target, std::span<const CopyAxis> axes) {
  const CopyAxis columns = axes.back();
  // Where the target's rows are scattered in the source, a tile also spans the source's rows.
  const auto others = axes.first(axes.size() - 1);
  const auto source_row = std::ranges::find(others, 1, &CopyAxis::source_stride);
  const bool transposed = columns.source_stride > 1 && source_row != others.end();
  const std::size_t row_axis =
      transposed ? static_cast<std::size_t>(source_row - others.begin()) : others.size() - 1;
  const CopyAxis rows = others.empty() ? CopyAxis{} : others[row_axis];

  constexpr std::size_t side = 64;
  const std::size_t widest =
      transposed ? round_up(ceil_div(copy_tile_elements, rows.extent), side) : 4 * copy_tile_elements;
  const std::size_t width = std::min(columns.extent, widest);
  const std::size_t height =
      std::min(rows.extent, round_up(ceil_div(copy_tile_elements, width), transposed ? side : 1));

  std::array<CopyAxis, StridedCopy::max_axes> walk;
  std::size_t rank = 0;
  std::size_t tiles = 1;
  const auto add = [&](const CopyAxis& axis, std::size_t step) {
    const auto scale = static_cast<std::ptrdiff_t>(step);
    walk[rank] = {ceil_div(axis.extent, step), axis.source_stride * scale, axis.target_stride * scale};
    tiles *= walk[rank++].extent;
  };
  for (std::size_t axis = 0; axis < others.size(); ++axis) {
    if (axis != row_axis) add(others[axis], 1);
  }
  add(rows, height);
  add(columns, width);

  context.parallel_for(tiles, height * width / 4, [&](std::size_t begin, std::size_t end, std::size_t) {
    CopyAxis some_rows = rows;
    CopyAxis some_columns = columns;
    for (AxisCursor tile({walk.data(), rank}, begin); begin < end; ++begin, tile.advance()) {
      some_rows.extent = std::min(height, rows.extent - tile.index(rank - 2) * height);
      some_columns.extent = std::min(width, columns.extent - tile.index(rank - 1) * width);
      mover.copy(mover.at(source, tile.source), mover.at(target, tile.target), some_rows, some_columns);
    }
  });
}

[[gnu::noinline]] inline void copy_strided(Context& context, const Mover& mover, const void* source,
                                           void* target, const StridedCopy& copy) {
  const std::span<const CopyAxis> axes = copy.axes();
  std::size_t count = 1;
  for (const CopyAxis& axis : axes) count *= axis.extent;
  if (count == 0) return;
  source = mover.at(source, copy.source_offset);
  target = mover.at(target, copy.target_offset);
  if (axes.size() > 2 || count > copy_tile_elements)
    return copy_in_tiles(context, mover, source, target, axes);
  mover.copy(source, target, axes.size() == 2 ? axes[0] : CopyAxis{},
             axes.empty() ? CopyAxis{} : axes.back());
}

/// Copies `rows`, each of `length` contiguous elements.
[[gnu::noinline]] inline void copy_matrix(Context& context, const Mover& mover, const void* source,
                                          void* target, const CopyAxis& rows, std::size_t length) {
  const std::array<CopyAxis, 2> axes{rows, {length, 1, 1}};
  if (rows.extent * length > copy_tile_elements) return copy_in_tiles(context, mover, source, target, axes);
  if (length != 0) mover.copy(source, target, axes[0], axes[1]);
}

inline void copy_in_parallel(Context& context, const Mover& mover, const void* source, void* target,
                             std::size_t count) {
  copy_matrix(context, mover, source, target, {}, count);
}

inline void fill_elements(Context& context, const Mover& mover, const void* value, void* target,
                          std::size_t count) {
  if (count <= copy_tile_elements) return mover.fill_run(value, target, count);
  const CopyAxis all{count, 0, 1};
  copy_in_tiles(context, mover, value, target, {&all, 1});
}

}  // namespace tyke::detail::inline TYKE_ISA
