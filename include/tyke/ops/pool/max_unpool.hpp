#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/compute/conv/window.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Puts each element at its flat index in a tensor of zeros. The last of several with one index stays.
struct MaxUnpool {
  static constexpr OpId id{"MaxUnpool"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) { detail::read_window(read, *this); }

  Status plan(Planner& planner) const {
    const Shape& x = planner.shape(0);
    if (planner.shape(1) != x)
      return invalid("the indices have shape {}, but the input {}", planner.shape(1), x);
    detail::WindowSpec spec = detail::window_spec(*this);
    if (planner.has_input(2)) spec.pads = {};
    detail::Window window;
    TYKE_TRY(detail::transpose_window(spec, x.axes(2), {}, {}, window));
    if (!planner.has_input(2)) return planner.output(0, window.shape(x[0], x[1], &detail::WindowAxis::input));

    TYKE_ASSIGN(const Dims given, planner.integers(2));
    const Shape output(given);
    if (given.size() != x.rank() || output[0] != x[0] || output[1] != x[1]) {
      return invalid("output_shape {} does not suit an input of shape {}", given, x);
    }
    return planner.output(0, output);
  }

  template <class T>
  static Status run(Context& /*context*/, In<T> x, In<int64> indices, Out<T> y) {
    const std::size_t limit = y.size();
    std::fill_n(y.data(), limit, T{});
    for (std::size_t i = 0, count = x.size(); i < count; ++i) {
      const auto index = static_cast<std::size_t>(indices[i]);
      if (index >= limit)
        return fail(Code::run_failed, "index {} is out of range for shape {}", indices[i], y.shape());
      y[index] = x[i];
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
