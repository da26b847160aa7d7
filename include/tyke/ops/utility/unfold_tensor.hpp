#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/strided_copy.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The windows of `size` elements, `step` apart, along axis `dim`. A new last axis runs through each window.
struct com_microsoft_UnfoldTensor {
  static constexpr OpId id{"UnfoldTensor", "com.microsoft"};
  static constexpr Dispatch dispatch = Dispatch::by_size;
  using Plan = detail::StridedCopy;
  std::int64_t dim = -1;
  std::int64_t size = 0;
  std::int64_t step = 1;

  void attributes(AttributeReader& read) {
    read("dim", dim);
    read("size", size);
    read("step", step);
  }

  Status plan(Planner& planner, Plan& copy) const {
    const Shape& x = planner.shape(0);
    TYKE_ASSIGN(const std::size_t along, detail::normalize_axis(dim, x.rank()));
    if (size < 1 || size > x[along] || step < 1)
      return invalid("windows of size {} and step {} do not fit axis {} of shape {}", size, step, along, x);
    Shape shape = x;
    shape[along] = (x[along] - size) / step + 1;
    shape.push_back(size);
    TYKE_TRY(detail::checked_count(shape).status());
    const auto hop = static_cast<std::ptrdiff_t>(std::min(step, x[along]));
    for (std::size_t axis = 0; axis < x.rank(); ++axis)
      copy.add_dense(shape.extent(axis), detail::dense_stride(x, axis) * (axis == along ? hop : 1));
    copy.add_dense(static_cast<std::size_t>(size), detail::dense_stride(x, along));
    return copy.plan_output(planner, shape);
  }

  template <class T>
  static void run(Context& context, const Plan& copy, In<T> x, Out<T> y) {
    detail::copy_strided(context, detail::mover_of<T>, x.data(), y.data(), copy);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
