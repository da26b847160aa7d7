#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Cuts the borders off each image. An experimental operator that ONNX dropped.
struct Crop {
  static constexpr OpId id{"Crop"};
  static constexpr Dispatch dispatch = Dispatch::by_size;
  using Plan = detail::StridedCopy;
  Dims border{};  ///< Left, top, right and bottom.
  Dims scale{};   ///< The result's height and width, in place of the last two borders.

  void attributes(AttributeReader& read) {
    read("border", border);
    read("scale", scale);
  }

  Status plan(Planner& planner, Plan& copy) const {
    const Shape& x = planner.shape(0);
    if (x.rank() != 4) return invalid("the input must have 4 axes, but has shape {}", x);
    if (border.size() != 4 || (!scale.empty() && scale.size() != 2))
      return invalid("border {} needs 4 numbers, and scale {} needs 2 or none", border, scale);
    Shape shape = x;
    copy.add_dense(x.count(0, 2), detail::dense_stride(x, 1));
    for (std::size_t axis = 2; axis < 4; ++axis) {
      const std::int64_t before = border[3 - axis];
      const std::int64_t rest = x[axis] - std::clamp<std::int64_t>(before, 0, x[axis]);
      const std::int64_t given = scale.empty() ? border[5 - axis] : scale[axis - 2];
      if (before < 0 || before > x[axis] || given < 0 || given > rest)
        return invalid("border {} and scale {} do not fit shape {}", border, scale, x);
      shape[axis] = scale.empty() ? rest - given : given;
      copy.source_offset += static_cast<std::ptrdiff_t>(before) * detail::dense_stride(x, axis);
      copy.add_dense(shape.extent(axis), detail::dense_stride(x, axis));
    }
    return copy.plan_output(planner, shape);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> x, Out<T> y) {
    detail::copy_strided(context, detail::mover_of<T>, x.data(), y.data(), copy);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
