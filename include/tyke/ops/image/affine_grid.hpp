#pragma once

#include <array>
#include <cstddef>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The grid for GridSample that maps the pixels of an image or volume through a batch of affine matrices.
struct AffineGrid {
  static constexpr OpId id{"AffineGrid"};

  bool align_corners = false;

  void attributes(AttributeReader& read) { read("align_corners", align_corners); }

  static Status plan(Planner& planner) {
    TYKE_ASSIGN(const Dims size, planner.integers(1));
    const auto axes = static_cast<int64>(size.size()) - 2;
    if ((axes != 2 && axes != 3) || planner.shape(0) != Shape{size[0], axes, axes + 1}) {
      return invalid("theta of shape {} does not fit size {}", planner.shape(0), size);
    }
    Shape shape{size[0]};
    shape.append(Shape(size).axes(2));
    shape.push_back(axes);
    return planner.output(0, shape);
  }

  template <class T>
  void run(Context& context, In<T> theta, In<int64> /*size*/, Out<T> grid) const {
    const Shape& shape = grid.shape();
    const std::size_t axes = shape.rank() - 2;
    const std::size_t width = shape.extent(axes);
    context.parallel_for(shape.count(0, axes), 4 * width * axes,
                         [&](std::size_t begin, std::size_t end, std::size_t) {
                           for (std::size_t row = begin; row < end; ++row) {
                             std::array<double, 3> point{};  // x, y, z
                             std::size_t rest = row;
                             for (std::size_t i = 1; i < axes; rest /= shape.extent(axes - i), ++i) {
                               point[i] = coordinate(rest % shape.extent(axes - i), shape.extent(axes - i));
                             }
                             T* mapped = grid.data() + row * width * axes;
                             for (std::size_t column = 0; column < width; ++column) {
                               point[0] = coordinate(column, width);
                               for (std::size_t i = 0; i < axes; ++i) {
                                 const T* const coefficients = theta.data() + (rest * axes + i) * (axes + 1);
                                 double sum = coefficients[axes];
                                 for (std::size_t j = 0; j < axes; ++j) sum += coefficients[j] * point[j];
                                 *mapped++ = static_cast<T>(sum);
                               }
                             }
                           }
                         });
  }

 private:
  double coordinate(std::size_t index, std::size_t extent) const {
    const double twice = 2 * static_cast<double>(index);
    if (!align_corners) return (twice + 1) / static_cast<double>(extent) - 1;
    return extent > 1 ? twice / static_cast<double>(extent - 1) - 1 : -1;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
