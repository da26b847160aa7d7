#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/layout.hpp"
#include "tyke/compute/conv/integer_conv.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = activation(float(ConvInteger(x, w, x_zero, w_zero)) * scale + B + residual), with the channels of x,
/// the residual and Y last. `scale` and B have one number, or one for each channel.
struct tyke_ChannelsLastConvInteger {
  static constexpr OpId id{"ChannelsLastConvInteger", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using State = detail::Filters<int32>;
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

  Status prepare(Preparer& preparer, State& filters) const {
    return detail::prepare_integer_conv(preparer, operands, group, filters);
  }

  Status plan(Planner& planner, Plan& conv) const {
    TYKE_TRY(detail::describe_conv(detail::window_spec(*this), group,
                                   detail::channels_first(planner.shape(0)), planner.shape(operands.w),
                                   conv));
    TYKE_TRY(detail::check_parameters(planner, {operands.x_zero_point}));
    TYKE_TRY(
        detail::check_parameters(planner, {operands.w_zero_point, scale, bias}, conv.groups * conv.outputs));
    return detail::plan_channels_last_sum(planner, conv.result(), residual);
  }

  Status run(Context& context, const State& filters, const Plan& conv, In<> x, Out<float> y) const {
    const std::size_t channels = conv.groups * conv.outputs;
    TYKE_ASSIGN(float* const lists, context.scratch<float>(2 * channels));
    spread(context.input<float>(scale), lists, channels);
    spread(context.input<float>(bias), lists + channels, channels);
    const In<float> other = context.input<float>(residual);
    const detail::FloatWriter writer{y.data(), channels, lists + channels, other.data(), activation,
                                     lists,    true};
    const auto convolve = [&](const detail::FloatWriter& chosen) {
      const auto store = [&](const detail::SumBlock<int32>& block) {
        chosen({reinterpret_cast<const float*>(block.sums), block.stride, block.pixels, block.channels});
      };
      return detail::convolve_codes(context, conv, operands, filters, x,
                                    {store, {chosen.y, chosen.residual}, channels * sizeof(float)});
    };
    return detail::write_with_residual(context, detail::channels_last(conv.result()), other, y, writer,
                                       convolve);
  }

 private:
  static constexpr detail::IntegerConvInputs operands{2, 1, 3};
  enum Input : std::uint8_t { scale = 4, bias, residual };

  static void spread(In<float> given, float* list, std::size_t channels) {
    if (given && given.size() != 1) {
      std::copy_n(given.data(), channels, list);
    } else {
      std::fill_n(list, channels, given ? given[0] : 0);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
