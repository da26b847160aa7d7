#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/integer_conv.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Conv of 8-bit codes less their zero points. Sums are exact, and wrap at 32 bits.
struct ConvInteger {
  static constexpr OpId id{"ConvInteger"};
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
    return detail::prepare_integer_conv(preparer, inputs, group, filters);
  }

  Status plan(Planner& planner, Plan& conv) const {
    TYKE_TRY(
        detail::describe_conv(detail::window_spec(*this), group, planner.shape(0), planner.shape(1), conv));
    TYKE_TRY(detail::check_parameters(planner, {inputs.x_zero_point}));
    TYKE_TRY(detail::check_parameters(planner, {inputs.w_zero_point}, conv.groups * conv.outputs));
    return planner.output(0, conv.result());
  }

  static Status run(Context& context, const State& filters, const Plan& conv, Out<int32> y) {
    TYKE_ASSIGN(int32* const y_last, context.scratch<int32>(y.size()));
    const auto store = [y_last, channels = y.shape().extent(1)](const detail::SumBlock<int32>& block) {
      for (std::size_t i = 0; i < block.pixels.size(); ++i) {
        std::copy_n(block.sums + i * block.stride, block.channels.size(),
                    y_last + (block.pixels.first + i) * channels + block.channels.first);
      }
    };
    return detail::convolve_codes_channels_first<Bits<4>>(context, conv, inputs, filters, {store}, y_last);
  }

 private:
  static constexpr detail::IntegerConvInputs inputs{.x_zero_point = 2, .w = 1, .w_zero_point = 3};
};

}  // namespace tyke::ops::inline TYKE_ISA
