#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "tyke/core/shape.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Visits elements of a tensor in runs of evenly spaced ones, and starts again after the last.
class Cursor {
 public:
  /// Visits, for each element of a tensor of shape `target`, the one of `source` that broadcasts to it.
  [[gnu::noinline]] static Cursor broadcasting(const Shape& source, const Shape& target) {
    Cursor cursor;
    std::size_t stride = 1;
    for (std::size_t back = 1; back <= target.rank(); ++back) {
      const std::size_t own = back <= source.rank() ? source.extent(source.rank() - back) : 1;
      cursor.add_outer_axis(target.extent(target.rank() - back), own == 1 ? 0 : stride);
      stride *= own;
    }
    return cursor;
  }

  /// Visits the elements whose index is 0 on every axis but these.
  [[gnu::noinline]] static Cursor along(const Shape& shape, AxisSet axes) {
    Cursor cursor;
    std::size_t stride = 1;
    for (std::size_t axis = shape.rank(); axis-- != 0; stride *= shape.extent(axis)) {
      if (axes.contains(axis)) cursor.add_outer_axis(shape.extent(axis), stride);
    }
    return cursor;
  }

  /// Where the current element is, counted in elements.
  std::size_t offset() const { return offset_; }
  /// The distance between neighbours in a run; 0 if one element is repeated.
  std::size_t stride() const { return axes_[0].stride; }
  std::size_t run_length() const { return axes_[0].extent; }
  std::size_t left_in_run() const { return axes_[0].extent - axes_[0].index; }

  /// How many visits there are in all.
  std::size_t size() const { return size_; }
  /// After how many visits the offsets repeat.
  std::size_t period() const {
    const Axis& outermost = axes_[rank_ - 1];
    return outermost.stride == 0 ? size_ / outermost.extent : size_;
  }

  /// Goes to the visit with this number. There must be at least one.
  void seek(std::size_t position) {
    offset_ = 0;
    for (Axis& axis : std::span(axes_.data(), rank_)) {
      axis.index = position < axis.extent ? position : position % axis.extent;
      position = position < axis.extent ? 0 : position / axis.extent;
      offset_ += axis.index * axis.stride;
    }
  }

  /// Moves on by at most `left_in_run()`.
  void advance(std::size_t count) {
    for (Axis& axis : std::span(axes_.data(), rank_)) {
      axis.index += count;
      offset_ += count * axis.stride;
      if (axis.index < axis.extent) return;
      axis.index = 0;
      offset_ -= axis.extent * axis.stride;
      count = 1;
    }
  }

 private:
  struct Axis {
    std::size_t extent;
    std::size_t stride;
    std::size_t index;
  };

  Cursor() { axes_[0] = {1, 0, 0}; }

  /// An axis that continues the one inside it joins it, which makes runs as long as they can be.
  void add_outer_axis(std::size_t extent, std::size_t stride) {
    if (extent == 1) return;
    size_ *= extent;
    Axis& inner = axes_[rank_ - 1];
    if (inner.extent == 1) {
      inner = {extent, stride, 0};
    } else if (stride == inner.stride * inner.extent) {
      inner.extent *= extent;
    } else {
      axes_[rank_++] = {extent, stride, 0};
    }
  }

  std::array<Axis, max_rank> axes_;  ///< Innermost first. Only `rank_` of them are set.
  std::size_t rank_ = 1;
  std::size_t size_ = 1;
  std::size_t offset_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
