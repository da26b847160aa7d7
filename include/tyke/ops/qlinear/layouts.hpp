#pragma once

// For the operators on images that have an attribute `channels_last`.

#include <cstddef>

#include "tyke/compute/move/transpose.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// [batch, channels, spatial axes...] for a shape that has its channels last, if it has.
inline Shape channels_first_shape(const Shape& shape, bool channels_last) {
  if (!channels_last || shape.rank() < 3) return shape;
  Shape moved{shape[0], shape.back()};
  moved.append(shape.axes(1, shape.rank() - 1));
  return moved;
}

/// The inverse.
inline Shape stored_shape(const Shape& shape, bool channels_last) {
  if (!channels_last) return shape;
  Shape moved{shape[0]};
  moved.append(shape.axes(2));
  moved.push_back(shape[1]);
  return moved;
}

/// Lets `compute` see the bytes of input 0 and output 0 with their channels first.
[[gnu::noinline]] inline Status with_channels_first(
    Context& context, bool channels_last,
    FunctionRef<Status(const TensorView& x, const TensorView& y)> compute) {
  const TensorView& x = context.input(0);
  const TensorView& y = context.output(0);
  if (!channels_last) return compute(x, y);
  TensorView source{x.type, channels_first_shape(x.shape, true)};
  TensorView target{y.type, channels_first_shape(y.shape, true)};
  TYKE_ASSIGN(source.data, context.scratch<std::byte>(x.size()));
  TYKE_ASSIGN(target.data, context.scratch<std::byte>(y.size()));
  const std::size_t batch = y.shape.extent(0);
  const std::size_t channels = target.shape.extent(1);
  transpose_matrices<Bits<1>>(context, x.data, source.data, batch, source.shape.count(2), channels);
  TYKE_TRY(compute(source, target));
  transpose_matrices<Bits<1>>(context, target.data, y.data, batch, channels, target.shape.count(2));
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
