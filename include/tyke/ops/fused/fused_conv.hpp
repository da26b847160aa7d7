#pragma once

#include <cstdint>

#include "tyke/compute/conv/conv.hpp"
#include "tyke/compute/elementwise/residual.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = activation(Conv(X, W, B) + residual), where the sum broadcasts as Add's does.
struct tyke_FusedConv {
  static constexpr OpId id{"FusedConv", "tyke"};
  using Plan = detail::ConvShape;

  AutoPad auto_pad = AutoPad::notset;
  Dims dilations{};
  std::int64_t group = 1;
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};
  detail::Activation activation{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    detail::read_activation(read, activation);
  }

  Status plan(Planner& planner, Plan& conv) const {
    TYKE_TRY(
        detail::describe_conv(detail::window_spec(*this), group, planner.shape(0), planner.shape(1), conv));
    TYKE_TRY(detail::check_bias(planner.has_input(2), planner.shape(2), conv));
    return detail::plan_sum(planner, conv.result(), 3);
  }

  template <class T>
  Status run(Context& context, const Plan& conv, In<T> x, In<T> w, In<T> b, In<T> residual, Out<T> y) const {
    const Shape shape = conv.result();
    T* sums = y.data();
    if (shape.count() != y.size()) {
      TYKE_ASSIGN(sums, context.scratch<T>(shape.count()));
    }
    TYKE_TRY(detail::convolve<T>(context, conv, {x.data(), w.data(), b.data(), sums}));
    detail::add_and_activate(context, sums, shape, residual, activation, y);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
