#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "tyke/compute/conv/window.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Puts each element at its flat index in a tensor of zeros. The last of several with one index stays.
struct MaxUnpool {
  static constexpr OpId id{"MaxUnpool"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  /// The shape in which indices count: the one that the attributes imply if `output_shape` contains it.
  using Plan = Shape;

  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) { detail::read_window(read, *this); }

  Status plan(Planner& planner, Plan& indexed) const {
    const Shape& x = planner.shape(0);
    if (planner.shape(1) != x)
      return invalid("the indices have shape {}, but the input {}", planner.shape(1), x);
    detail::WindowSpec spec = detail::window_spec(*this);
    if (planner.has_input(2)) spec.pads = {};
    detail::Window window;
    TYKE_TRY(detail::transpose_window(spec, x.axes(2), {}, {}, window));
    indexed = window.shape(x[0], x[1], &detail::WindowAxis::input);
    if (!planner.has_input(2)) return planner.output(0, indexed);

    TYKE_ASSIGN(const Dims given, planner.integers(2));
    const Shape output(given);
    if (given.size() != x.rank() || output[0] != x[0] || output[1] != x[1]) {
      return invalid("output_shape {} does not suit an input of shape {}", given, x);
    }
    if (!std::ranges::equal(indexed, output, std::less_equal{})) indexed = output;
    return planner.output(0, output);
  }

  template <class T>
  static Status run(Context& /*context*/, const Plan& indexed, In<T> x, In<int64> indices, Out<T> y) {
    std::fill_n(y.data(), y.size(), T{});
    const std::size_t limit = indexed.count();
    const bool same_shape = indexed == y.shape();
    for (std::size_t i = 0, count = x.size(); i < count; ++i) {
      const auto index = static_cast<std::size_t>(indices[i]);
      if (index >= limit)
        return fail(Code::run_failed, "index {} is out of range for shape {}", indices[i], indexed);
      y[same_shape ? index : reindex(index, indexed, y.shape())] = x[i];
    }
    return {};
  }

 private:
  /// The flat index of the same coordinates in a larger shape.
  static std::size_t reindex(std::size_t index, const Shape& from, const Shape& to) {
    std::size_t result = 0;
    for (std::size_t axis = from.rank(), stride = 1; axis-- > 0; stride *= to.extent(axis)) {
      result += index % from.extent(axis) * stride;
      index /= from.extent(axis);
    }
    return result;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
