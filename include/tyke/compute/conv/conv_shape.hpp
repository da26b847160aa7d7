#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/window.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// The sizes of a convolution. For a transposed one the window runs from its result to its input.
struct ConvShape {
  Window window;
  std::size_t batch = 0;
  std::size_t groups = 0;
  std::size_t inputs = 0;   ///< Channels of X in one group.
  std::size_t outputs = 0;  ///< Channels of Y in one group.

  /// Of Y, with its channels on axis 1.
  Shape result(std::int64_t WindowAxis::* extent = &WindowAxis::output) const {
    return window.shape(static_cast<std::int64_t>(batch), static_cast<std::int64_t>(groups * outputs),
                        extent);
  }
};

/// Takes the kernel from the weights' shape, which `kernel_shape` may only repeat.
inline Status adopt_kernel(WindowSpec& spec, const Shape& x, const Shape& w) {
  if (x.rank() < 3 || w.rank() != x.rank()) {
    return invalid("the input and the weights need one rank, at least 3, but have shapes {} and {}", x, w);
  }
  if (!spec.kernel_shape.empty() && Shape(spec.kernel_shape) != Shape(w.axes(2))) {
    return invalid("kernel_shape {} differs from that of the weights, {}", spec.kernel_shape, w);
  }
  spec.kernel_shape = w.axes(2);
  return {};
}

/// Checks X [batch, channels, ...] against W [output channels, channels / group, ...].
[[gnu::noinline]] inline Status describe_conv(WindowSpec spec, std::int64_t group, const Shape& x,
                                              const Shape& w, ConvShape& conv) {
  TYKE_TRY(adopt_kernel(spec, x, w));
  if (group < 1 || w[0] % group != 0 || x[1] % group != 0 || x[1] / group != w[1]) {
    return invalid("weights of shape {} do not suit an input of shape {} with group {}", w, x, group);
  }
  conv.batch = x.extent(0);
  conv.groups = static_cast<std::size_t>(group);
  conv.inputs = w.extent(1);
  conv.outputs = w.extent(0) / conv.groups;
  return slide_window(spec, x.axes(2), conv.window);
}

/// Fails unless the bias is omitted or has one element for each output channel.
inline Status check_bias(bool present, const Shape& bias, const ConvShape& conv) {
  const std::size_t channels = conv.groups * conv.outputs;
  if (!present || (bias.rank() == 1 && bias.extent(0) == channels)) return {};
  return invalid("the bias has shape {}, but there are {} output channels", bias, channels);
}

}  // namespace tyke::detail::inline TYKE_ISA
