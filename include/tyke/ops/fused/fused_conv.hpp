#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/conv.hpp"
#include "tyke/compute/elementwise/residual.hpp"
#include "tyke/compute/reduce/normalize_row.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = activation(Conv(X, W, B) * scale + shift + residual), where the last sum broadcasts as Add's does. The
/// scale and shift are optional, and have a float for each channel: narrow weights could not hold them.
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
    Shape by_channel{conv.result()[1]};
    by_channel.resize(conv.result().rank() - 1, 1);
    const bool rescales = planner.has_input(4) || planner.has_input(5);
    if (rescales && (planner.shape(4) != by_channel || planner.shape(5) != by_channel))
      return invalid("scale and shift must both have shape {}", by_channel);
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
    if (context.input<float>(4)) rescale(context, sums, shape);
    detail::add_and_activate(context, sums, shape, residual, activation, y);
    return {};
  }

 private:
  template <class T>
  static void rescale(Context& context, T* sums, const Shape& shape) {
    const In<float> scale = context.input<float>(4);
    const In<float> shift = context.input<float>(5);
    const std::size_t plane = shape.count(2);
    context.parallel_for(shape.count(0, 2), plane, [&](std::size_t begin, std::size_t end, std::size_t) {
      for (std::size_t i = begin; i < end; ++i) {
        const std::size_t channel = i % scale.size();
        detail::rescale_row<T>(sums + i * plane, sums + i * plane, plane, 0, scale[channel], shift[channel]);
      }
    });
  }
};

/// What ONNX Runtime's optimiser saves: the same, without the scale and the shift.
struct com_microsoft_FusedConv {
  static constexpr OpId id{"FusedConv", "com.microsoft"};
  using Kernel = tyke_FusedConv;
};

}  // namespace tyke::ops::inline TYKE_ISA
