#pragma once

#include <cstddef>

#include "tyke/compute/conv/pool.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The p-norm of each window.
struct LpPool {
  static constexpr OpId id{"LpPool"};
  using Plan = detail::Window;

  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
  Dims dilations{};
  Dims kernel_shape{};
  double p = 2;
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    detail::LpNorm::read_order(read, p);
  }

  Status plan(Planner& planner, Plan& window) const {
    return detail::plan_pool(planner, detail::window_spec(*this), window);
  }

  template <class T>
  void run(Context& context, const Plan& window, In<T> x, Out<T> y) const {
    context.parallel_for_until_stopped(
        y.size(), 32 + 4 * window.most_reads(), [&](std::size_t begin, std::size_t end, std::size_t) {
          for (std::size_t output = begin; output < end; ++output) {
            detail::LpNorm norm(p);
            detail::for_each_input(window, output, [&](std::size_t index) { norm.add(x[index]); });
            y[output] = static_cast<T>(norm.result());
          }
        });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
