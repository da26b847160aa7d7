#pragma once

#include <algorithm>
#include <cstddef>

#include "tyke/compute/conv/channels_last/float_pixels.hpp"
#include "tyke/compute/elementwise/residual.hpp"
#include "tyke/core/shape.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// [batch, spatial axes..., channels] as [batch, channels, spatial axes...].
inline Shape channels_first(Shape shape) {
  if (shape.rank() > 2) std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  return shape;
}

/// The reverse of `channels_first`.
inline Shape channels_last(Shape shape) {
  if (shape.rank() > 2) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

/// `plan_sum` for a channels-last output. `result` has its channels first, and so have the shapes in a
/// failure.
inline Status plan_channels_last_sum(Planner& planner, const Shape& result, std::size_t residual) {
  if (planner.has_input(residual) && planner.shape(residual).rank() == result.rank())
    TYKE_TRY(broadcast_shapes(result, channels_first(planner.shape(residual))).status());
  return plan_sum(planner, channels_last(result), residual);
}

/// Calls `convolve` with `writer`, whose sums have this shape. A residual of another shape is added
/// afterwards.
inline Status write_with_residual(Context& context, const Shape& shape, In<float> residual, Out<float> y,
                                  FloatWriter writer, FunctionRef<Status(const FloatWriter&)> convolve) {
  if (!residual || residual.shape() == shape) return convolve(writer);
  const Activation activation = std::exchange(writer.activation, {});
  writer.residual = nullptr;
  TYKE_ASSIGN(writer.y, context.scratch<float>(shape.count()));
  TYKE_TRY(convolve(writer));
  add_and_activate(context, writer.y, shape, residual, activation, y);
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
