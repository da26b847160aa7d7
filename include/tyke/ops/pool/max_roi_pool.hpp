#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "tyke/compute/conv/pool.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The largest element of each bin of each region. Corners round to whole pixels, and an empty bin gives 0.
struct MaxRoiPool {
  static constexpr OpId id{"MaxRoiPool"};

  Dims pooled_shape{};
  float spatial_scale = 1;

  void attributes(AttributeReader& read) {
    read("pooled_shape", pooled_shape);
    read("spatial_scale", spatial_scale);
  }

  Status plan(Planner& planner) const {
    const Shape& x = planner.shape(0);
    const Shape& rois = planner.shape(1);
    if (pooled_shape.size() != 2 || pooled_shape[0] < 1 || pooled_shape[1] < 1) {
      return invalid("pooled_shape is {}, but needs two positive values", pooled_shape);
    }
    if (x.rank() != 4) return invalid("the input must have rank 4, but has shape {}", x);
    if (rois.rank() != 2 || rois[1] != 5) return invalid("rois must have shape [regions, 5], not {}", rois);
    return planner.output(0, {rois[0], x[1], pooled_shape[0], pooled_shape[1]});
  }

  template <class T>
  Status run(Context& context, In<T> x, In<T> rois, Out<T> y) const {
    const Shape& shape = x.shape();
    for (std::size_t region = 0; region < y.shape().extent(0); ++region) {
      if (const double image = rois[5 * region]; !(image >= 0 && image < static_cast<double>(shape[0]))) {
        return fail(Code::run_failed, "the batch index of region {} is out of range for shape {}", region,
                    shape);
      }
    }
    const std::size_t channels = shape.extent(1);
    context.parallel_for_until_stopped(
        y.shape().count(0, 2), shape.count(2), [&](std::size_t begin, std::size_t end, std::size_t) {
          T* result = y.data() + begin * y.shape().count(2);
          detail::StopMeter meter(context);
          for (std::size_t item = begin; item < end; ++item) {
            const T* const roi = rois.data() + item / channels * 5;
            const T* const plane =
                x.data() + (static_cast<std::size_t>(roi[0]) * channels + item % channels) * shape.count(2);
            for (int64 row = 0; row < pooled_shape[0]; ++row) {
              const detail::IndexRange rows = bin(roi[2], roi[4], row, pooled_shape[0], shape[2]);
              if (meter.stops(shape.extent(3) + rows.size() * y.shape().extent(3))) return;
              for (int64 column = 0; column < pooled_shape[1]; ++column) {
                *result++ = largest(plane, shape.extent(3), rows,
                                    bin(roi[1], roi[3], column, pooled_shape[1], shape[3]));
              }
            }
          }
        });
    return {};
  }

 private:
  /// The pixels of one of the `bins` into which a region is cut along one axis.
  template <class T>
  detail::IndexRange bin(T from, T to, int64 index, int64 bins, int64 extent) const {
    const T start = std::round(from * spatial_scale);
    const T size = std::max(std::round(to * spatial_scale) - start + 1, T{1}) / static_cast<T>(bins);
    const auto clip = [extent](double pixel) {
      return static_cast<std::size_t>(pixel > 0 ? std::min(pixel, static_cast<double>(extent)) : 0);
    };
    return {clip(std::floor(static_cast<T>(index) * size) + start),
            clip(std::ceil(static_cast<T>(index + 1) * size) + start)};
  }

  template <class T>
  static T largest(const T* plane, std::size_t width, detail::IndexRange rows, detail::IndexRange columns) {
    if (rows.first >= rows.last || columns.first >= columns.last) return 0;
    T best = detail::MaxFold::identity<T>;
    for (std::size_t row = rows.first; row < rows.last; ++row) {
      for (std::size_t column = columns.first; column < columns.last; ++column) {
        best = detail::MaxFold::apply(best, plane[row * width + column]);
      }
    }
    return best;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
