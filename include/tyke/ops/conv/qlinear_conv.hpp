#pragma once

#include <cstdint>

#include "tyke/compute/conv/integer_conv.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Conv of quantised tensors. Sums are exact; they are scaled in float, rounded to even, and saturated.
struct QLinearConv {
  static constexpr OpId id{"QLinearConv"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using State = detail::Filters<int32>;
  using Plan = detail::ConvShape;

  AutoPad auto_pad = AutoPad::notset;
  Dims dilations{};
  std::int64_t group = 1;
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) { detail::read_window(read, *this); }

  Status prepare(Preparer& preparer, State& filters) const {
    return detail::prepare_integer_conv(preparer, detail::qlinear_inputs, group, filters);
  }

  Status plan(Planner& planner, Plan& conv) const {
    TYKE_TRY(
        detail::describe_qlinear_conv(planner, detail::window_spec(*this), group, planner.shape(0), conv));
    return planner.output(0, conv.result());
  }

  static Status run(Context& context, const State& filters, const Plan& conv, Out<> y) {
    TYKE_ASSIGN(uint8* const y_last, context.scratch<uint8>(y.size()));
    TYKE_ASSIGN(const detail::QLinearWriter writer, detail::qlinear_writer(context, conv, y_last));
    return detail::convolve_codes_channels_first<Bits<1>>(context, conv, detail::qlinear_inputs, filters,
                                                          writer.sink(), y_last);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
