#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/compute/conv/pool.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The mean of each window.
struct AveragePool {
  static constexpr OpId id{"AveragePool"};
  using Plan = detail::Window;

  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  bool count_include_pad = false;
  Dims dilations{};
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    read("count_include_pad", count_include_pad);
  }

  Status plan(Planner& planner, Plan& window) const {
    return detail::plan_pool(planner, detail::window_spec(*this), window);
  }

  template <class T>
  Status run(Context& context, const Plan& window, In<T> x, Out<T> y) const {
    return detail::average_pool<T>(context, window, x.data(), y, count_include_pad);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
