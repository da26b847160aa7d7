#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Samples a grid of one size from each box, whose corners are fractions of its image: top, left, bottom,
/// right.
struct com_microsoft_CropAndResize {
  static constexpr OpId id{"CropAndResize", "com.microsoft"};
  enum class Mode : std::uint8_t { bilinear, nearest };
  Mode mode = Mode::bilinear;
  float extrapolation_value = 0;  ///< For a point outside the image.

  void attributes(AttributeReader& read) {
    read("mode", mode, "bilinear|nearest");
    read("extrapolation_value", extrapolation_value);
  }

  static Status plan(Planner& planner) {
    const Shape& x = planner.shape(0);
    const Shape& images = planner.shape(2);
    if (x.rank() != 4 || images.rank() != 1 || planner.shape(1) != Shape{images[0], 4})
      return invalid("images {}, boxes {} and batch indices {} do not fit together", x, planner.shape(1),
                     images);
    TYKE_ASSIGN(const Dims size, planner.integers(3));
    if (size.size() != 2 || size[0] < 1 || size[1] < 1)
      return invalid("crop_size {} must be two positive numbers", size);
    return planner.output(0, {images[0], x[1], size[0], size[1]});
  }

  template <class T>
  Status run(Context& context, In<T> x, In<T> boxes, In<int32> images, Out<T> y) const {
    for (std::size_t box = 0; box < images.size(); ++box) {
      if (images[box] < 0 || images[box] >= x.shape()[0])
        return fail(Code::run_failed, "batch index {} is out of range for {} images", images[box],
                    x.shape()[0]);
    }
    const std::size_t channels = y.shape().extent(1);
    const std::size_t height = y.shape().extent(2);
    const std::size_t width = y.shape().extent(3);
    context.parallel_for(
        y.shape().count(0, 3), 16 * width, [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
          for (std::size_t row = begin; row < end; ++row) {
            const std::size_t box = row / height / channels;
            const T* const corners = boxes.data() + 4 * box;
            const T* const plane =
                x.data() + (static_cast<std::size_t>(images[box]) * channels + row / height % channels) *
                               x.shape().count(2);
            const auto down = locate(corners[0], corners[2], row % height, height, x.shape().extent(2));
            for (std::size_t column = 0; column < width; ++column) {
              const auto across = locate(corners[1], corners[3], column, width, x.shape().extent(3));
              const auto along_row = [&](std::size_t at) {
                return across->mix([&](std::size_t i) { return plane[at * x.shape().extent(3) + i]; });
              };
              y[row * width + column] = down && across ? down->mix(along_row) : extrapolation_value;
            }
          }
        });
    return {};
  }

 private:
  /// A place on one axis: `fraction` of the way from element `first` to the next.
  template <class T>
  struct Place {
    std::size_t first;
    T fraction;

    template <class ValueAt>
    T mix(ValueAt value) const {
      const T low = value(first);
      return fraction != 0 ? low + (value(first + 1) - low) * fraction : low;
    }
  };

  /// Point `index` of `count` from one edge of a box to the other, unless it is outside the image.
  template <class T>
  std::optional<Place<T>> locate(T from, T to, std::size_t index, std::size_t count,
                                 std::size_t extent) const {
    const auto last = static_cast<T>(extent) - 1;
    T at = (from + to) / 2 * last;
    if (count != 1) {
      at = index + 1 == count
               ? to * last
               : from * last + static_cast<T>(index) * ((to - from) * last / static_cast<T>(count - 1));
    }
    if (!(at >= 0 && at <= last)) return std::nullopt;
    const T whole = mode == Mode::nearest ? std::round(at) : std::floor(at);
    return Place<T>{std::min(static_cast<std::size_t>(whole), extent - 1),
                    mode == Mode::nearest ? 0 : at - whole};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
