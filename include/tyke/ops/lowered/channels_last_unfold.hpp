#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/conv/channels_last/layout.hpp"
#include "tyke/compute/conv/window.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Spreads the channels of each pixel over a block of `strides` pixels, and then crops by `pads`. Channels
/// are last. After a convolution this makes a transposed one.
struct tyke_ChannelsLastUnfold {
  static constexpr OpId id{"ChannelsLastUnfold", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) { detail::read_window(read, *this); }

  Status plan(Planner& planner) const {
    Shape shape = planner.shape(0);
    const std::size_t axes = strides.size();
    if (axes == 0 || shape.rank() != axes + 2 || pads.size() != 2 * axes)
      return invalid("strides {} and pads {} do not suit shape {}", strides, pads, shape);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      if (strides[axis] < 1 || shape.back() == 0 || shape.back() % strides[axis] != 0)
        return invalid("strides {} do not divide the channels of shape {}", strides, planner.shape(0));
      shape.back() /= strides[axis];
      std::int64_t& extent = shape[axis + 1] *= strides[axis];
      for (const std::int64_t pad : {pads[axis], pads[axes + axis]}) {
        if (pad < 0 || pad > extent) return invalid("pads {} are larger than the output", pads);
        extent -= pad;
      }
    }
    if (axes == 1 && shape[0] == 1)
      return planner.alias(0, 0, shape, static_cast<std::size_t>(pads[0] * shape.back()));
    return planner.output(0, shape);
  }

  void run(Context& context, In<> x, Out<> y) const {
    const std::size_t last = strides.size() - 1;
    const std::size_t pixel = detail::byte_size(x.type(), static_cast<std::size_t>(y.shape().back()));
    const std::size_t source_pixel = detail::byte_size(x.type(), static_cast<std::size_t>(x.shape().back()));
    const std::size_t run = static_cast<std::size_t>(strides[last]) * pixel;
    const std::size_t row_bytes = y.shape().extent(last + 1) * pixel;
    context.parallel_for(y.shape().count(0, last + 1), row_bytes / 8,
                         [&](std::size_t begin, std::size_t end, std::size_t) {
                           for (std::size_t row = begin; row < end; ++row) {
                             const std::size_t skipped = static_cast<std::size_t>(pads[last]) * pixel;
                             const std::byte* from = static_cast<const std::byte*>(x.data()) +
                                                     start_of(row, x.shape(), y.shape(), run, source_pixel) +
                                                     skipped / run * source_pixel;
                             std::byte* const to = static_cast<std::byte*>(y.data()) + row * row_bytes;
                             for (std::size_t done = 0, offset = skipped % run; done < row_bytes;
                                  from += source_pixel, offset = 0) {
                               const std::size_t count = std::min(run - offset, row_bytes - done);
                               std::memcpy(to + done, from + offset, count);
                               done += count;
                             }
                           }
                         });
  }

 private:
  /// The byte of X at which the first block's share of a row of Y lies. That share has `run` bytes.
  std::size_t start_of(std::size_t row, const Shape& x, const Shape& y, std::size_t run,
                       std::size_t source_pixel) const {
    std::size_t start = 0;
    std::size_t pitch = source_pixel * x.extent(strides.size());
    for (std::size_t axis = strides.size() - 1; axis-- > 0; row /= y.extent(axis + 1)) {
      const auto stride = static_cast<std::size_t>(strides[axis]);
      const std::size_t position = row % y.extent(axis + 1) + static_cast<std::size_t>(pads[axis]);
      start += position / stride * pitch + position % stride * run;
      pitch *= x.extent(axis + 1);
      run *= stride;
    }
    return start + row * pitch;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
