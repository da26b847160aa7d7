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
    const auto width = static_cast<std::size_t>(window.back().output);
    TYKE_ASSIGN(T* const taps_along, context.scratch<T>(width));
    for (std::size_t at = 0; at < width; ++at) {
      taps_along[at] = static_cast<T>(window.back().averaged_taps(at, count_include_pad));
    }
    return detail::pool<detail::SumFold>(context, window, x.data(), y, [&](std::size_t row) {
      const auto across =
          static_cast<T>(detail::averaged_taps(window, window.size() - 1, row, count_include_pad));
      T* const sums = y.data() + row * width;
      for (std::size_t at = 0; at < width; ++at) sums[at] /= std::max(T{1}, across * taps_along[at]);
    });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
