#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/conv/pool.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Pools bilinear samples, taken on a grid in each bin of each region. A sample outside the image is 0.
struct RoiAlign {
  static constexpr OpId id{"RoiAlign"};

  enum class Coordinates : std::uint8_t { half_pixel, output_half_pixel };
  enum class Mode : std::uint8_t { avg, max };

  Coordinates coordinate_transformation_mode = Coordinates::half_pixel;
  Mode mode = Mode::avg;
  std::int64_t output_height = 1;
  std::int64_t output_width = 1;
  std::int64_t sampling_ratio = 0;
  float spatial_scale = 1;

  void attributes(AttributeReader& read) {
    if (read.version() < 16) coordinate_transformation_mode = Coordinates::output_half_pixel;
    read("coordinate_transformation_mode", coordinate_transformation_mode, "half_pixel|output_half_pixel");
    read("mode", mode, "avg|max");
    read("output_height", output_height);
    read("output_width", output_width);
    read("sampling_ratio", sampling_ratio);
    read("spatial_scale", spatial_scale);
  }

  Status plan(Planner& planner) const {
    const Shape& x = planner.shape(0);
    const Shape& rois = planner.shape(1);
    if (output_height < 1 || output_width < 1)
      return invalid("output_height and output_width must be positive");
    if (sampling_ratio > largest_sampling_ratio) {
      return fail(Code::unsupported, "sampling_ratio {} passes the limit, {}", sampling_ratio,
                  largest_sampling_ratio);
    }
    if (x.rank() != 4) return invalid("the input must have rank 4, but has shape {}", x);
    if (rois.rank() != 2 || rois[1] != 4 || planner.shape(2) != Shape{rois[0]}) {
      return invalid("rois and batch_indices must have shapes [regions, 4] and [regions], not {} and {}",
                     rois, planner.shape(2));
    }
    return planner.output(0, {rois[0], x[1], output_height, output_width});
  }

  template <class T>
  Status run(Context& context, In<T> x, In<T> rois, In<int64> batch_indices, Out<T> y) const {
    const Shape& shape = x.shape();
    for (std::size_t region = 0; region < batch_indices.size() && !context.stopped(); ++region) {
      const int64 image = batch_indices[region];
      if (image < 0 || image >= shape[0]) {
        return fail(Code::run_failed, "batch index {} is out of range for shape {}", image, shape);
      }
      const auto scope = context.scratch_scope();
      const T* const roi = rois.data() + 4 * region;
      TYKE_ASSIGN(const Axis<T> rows, sample(context, roi[1], roi[3], output_height, shape[2]));
      TYKE_ASSIGN(const Axis<T> columns, sample(context, roi[0], roi[2], output_width, shape[3]));
      const T* const planes = x.data() + static_cast<std::size_t>(image) * shape.count(1);
      const std::size_t bins = y.shape().count(2);
      const std::size_t cost = 4 * bins * rows.grid * columns.grid;
      context.parallel_for(shape.extent(1), cost, [&](std::size_t begin, std::size_t end, std::size_t) {
        T* result = y.data() + (region * shape.extent(1) + begin) * bins;
        detail::StopMeter meter(context);
        for (std::size_t channel = begin; channel < end; ++channel) {
          const T* const plane = planes + channel * shape.count(2);
          for (const auto down : rows.bins) {
            for (const auto across : columns.bins) {
              if (meter.stops(4 * down.size() * across.size())) return;
              *result++ = pool_bin(plane, shape.extent(3), down, across, rows.grid * columns.grid);
            }
          }
        }
      });
    }
    return {};
  }

 private:
  static constexpr std::int64_t largest_sampling_ratio = 1024;
  static constexpr std::int64_t most_samples_along_an_axis = 1 << 22;

  /// The two pixels that a sample lies between.
  template <class T>
  struct Sample {
    std::size_t low, high;
    T low_weight, high_weight;
  };

  /// For each bin along one axis, those of its `grid` samples that fall in the image.
  template <class T>
  struct Axis {
    std::span<const std::span<const Sample<T>>> bins;
    std::size_t grid;
  };

  template <class T>
  Result<Axis<T>> sample(Context& context, T from, T to, int64 bin_count, int64 extent) const {
    const bool shifted = coordinate_transformation_mode == Coordinates::half_pixel;
    const T shift = shifted ? T{0.5} : T{0};
    const T start = from * spatial_scale - shift;
    const T length = to * spatial_scale - shift - start;
    const T bin_size = (shifted ? length : std::max(length, T{1})) / static_cast<T>(bin_count);
    const T grid = sampling_ratio > 0 ? static_cast<T>(sampling_ratio) : std::max(std::ceil(bin_size), T{0});
    if (!(grid * static_cast<T>(bin_count) <= T{most_samples_along_an_axis})) {
      return fail(Code::run_failed, "a region is not finite, or passes the limit of {} samples along an axis",
                  most_samples_along_an_axis);
    }
    const auto count = static_cast<std::size_t>(bin_count);
    const auto per_bin = static_cast<std::size_t>(grid);
    TYKE_ASSIGN(auto* const bins, context.scratch<std::span<const Sample<T>>>(count));
    TYKE_ASSIGN(Sample<T> * next, context.scratch<Sample<T>>(count * per_bin));
    const auto last = static_cast<std::size_t>(extent - 1);
    for (std::size_t bin = 0; bin < count; ++bin) {
      const Sample<T>* const first = next;
      for (std::size_t i = 0; i < per_bin && extent > 0; ++i) {
        const T at = start + static_cast<T>(bin) * bin_size + (static_cast<T>(i) + T{0.5}) * bin_size / grid;
        if (!(at >= -1 && at <= static_cast<T>(extent))) continue;
        const std::size_t low = std::min(static_cast<std::size_t>(std::max(at, T{0})), last);
        const T fraction = low == last ? 0 : std::max(at, T{0}) - static_cast<T>(low);
        *next++ = {low, std::min(low + 1, last), 1 - fraction, fraction};
      }
      bins[bin] = {first, next};
    }
    return Axis<T>{{bins, count}, per_bin};
  }

  /// In `max` mode the largest of the weighted corners, as ONNX's test data has it.
  template <class T>
  T pool_bin(const T* plane, std::size_t width, std::span<const Sample<T>> rows,
             std::span<const Sample<T>> columns, std::size_t samples) const {
    if (rows.empty() || columns.empty()) return 0;
    double sum = 0;
    T best = rows.size() * columns.size() < samples ? 0 : detail::MaxFold::identity<T>;
    for (const Sample<T>& row : rows) {
      const T* const upper = plane + row.low * width;
      const T* const lower = plane + row.high * width;
      for (const Sample<T>& column : columns) {
        const T corners[] = {row.low_weight * column.low_weight * upper[column.low],
                             row.low_weight * column.high_weight * upper[column.high],
                             row.high_weight * column.low_weight * lower[column.low],
                             row.high_weight * column.high_weight * lower[column.high]};
        if (mode == Mode::avg) {
          sum += (corners[0] + corners[1]) + (corners[2] + corners[3]);
        } else {
          for (const T corner : corners) best = detail::MaxFold::apply(best, corner);
        }
      }
    }
    return mode == Mode::avg ? static_cast<T>(sum / static_cast<double>(samples)) : best;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
