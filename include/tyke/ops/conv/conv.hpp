#pragma once

#include <cstdint>

#include "tyke/compute/conv/conv.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Correlates X with each filter of W, over any number of spatial axes, and adds B.
struct Conv {
  static constexpr OpId id{"Conv"};
  using Plan = detail::ConvShape;

  AutoPad auto_pad = AutoPad::notset;
  Dims dilations{};
  std::int64_t group = 1;
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) { detail::read_window(read, *this); }

  Status plan(Planner& planner, Plan& conv) const {
    return detail::plan_conv(planner, detail::window_spec(*this), group, conv);
  }

  template <class T>
  static Status run(Context& context, const Plan& conv, In<T> x, In<T> w, In<T> b, Out<T> y) {
    return detail::convolve<T>(context, conv, {x.data(), w.data(), b.data(), y.data()});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
