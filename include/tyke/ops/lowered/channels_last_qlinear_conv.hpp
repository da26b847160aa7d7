#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/layout.hpp"
#include "tyke/compute/conv/integer_conv.hpp"
#include "tyke/compute/elementwise/residual.hpp"
#include "tyke/compute/math/activation.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// QLinearConv with the channels of x and y last, and a float bias and a Relu or Clip before y is quantised.
/// With a residual, the output is the sum of that and y, both dequantised, quantised with the sum's scale and
/// zero point.
struct tyke_ChannelsLastQLinearConv {
  static constexpr OpId id{"ChannelsLastQLinearConv", "tyke"};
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
  std::int64_t pixels = 0;  ///< Roughly how many an image of y has, for choosing the algorithm.
  bool sum_relu = false;

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    detail::read_activation(read, activation);
    read("pixels", pixels);
    read("sum_relu", sum_relu);
    if (!activation.only_clamps()) read.reject(invalid("the activation must be Relu or Clip"));
  }

  Status prepare(Preparer& preparer, State& filters) const {
    const TensorView* const w = preparer.constant(detail::qlinear_inputs.w);
    const bool by_winograd =
        w != nullptr && detail::suits_winograd(detail::window_spec(*this), w->shape, group, pixels);
    return detail::prepare_integer_conv(preparer, detail::qlinear_inputs, group, filters, by_winograd);
  }

  Status plan(Planner& planner, Plan& conv) const {
    TYKE_TRY(detail::describe_qlinear_conv(planner, detail::window_spec(*this), group,
                                           detail::channels_first(planner.shape(0)), conv));
    TYKE_TRY(detail::check_bias(planner.has_input(real_bias), planner.shape(real_bias), conv));
    for (std::size_t input = residual_scale; planner.has_input(residual) && input <= sum_zero_point;
         ++input) {
      if (!planner.has_input(input))
        return invalid("a residual needs its own and the sum's scale and zero point");
      TYKE_TRY(detail::check_parameters(planner, {input}));
    }
    return detail::plan_channels_last_sum(planner, conv.result(), residual);
  }

  Status run(Context& context, const State& filters, const Plan& conv, In<> x, Out<uint8> y) const {
    TYKE_ASSIGN(detail::QLinearWriter writer,
                detail::qlinear_writer(context, conv, y.data(), context.input<float>(real_bias).data(),
                                       activation.low(), activation.high()));
    const auto convolve = [&] {
      return detail::convolve_codes(context, conv, detail::qlinear_inputs, filters, x, writer.sink());
    };
    const In<uint8> other = context.input<uint8>(residual);
    if (!other) return convolve();

    const Shape shape = detail::channels_last(conv.result());
    const detail::SumScales scales{context.input<float>(y_scale)[0], context.input<float>(residual_scale)[0],
                                   context.input<float>(sum_scale)[0]};
    const detail::CodeSum sum = describe_sum(context, scales);
    if (other.shape() == shape) {
      writer.add(sum, scales);
      return convolve();
    }
    TYKE_ASSIGN(writer.quick.y, context.scratch<uint8>(shape.count()));
    TYKE_TRY(convolve());
    const int32 own_zero = detail::ByteCodes(context.input(7))[0];
    for (std::size_t i = 0; i < y.size(); ++i) {
      const int32 own = (writer.quick.y[detail::broadcast_source(i, shape, y.shape())] ^ sum.flip) - own_zero;
      y[i] = scales.code(sum, own, other[detail::broadcast_source(i, other.shape(), y.shape())]);
    }
    return {};
  }

 private:
  enum Input : std::uint8_t {
    y_scale = 6,
    residual = 9,
    residual_scale,
    residual_zero_point,
    sum_scale,
    sum_zero_point,
    real_bias
  };

  detail::CodeSum describe_sum(const Context& context, const detail::SumScales& scales) const {
    const detail::ByteCodes other(context.input(residual));
    return {.other = other.data,
            .flip = other.flip,
            .other_zero = detail::ByteCodes(context.input(residual_zero_point))[0],
            .own_weight = scales.own / scales.sum,
            .other_weight = scales.other / scales.sum,
            .range = detail::CodeRange::of(context.input(sum_zero_point),
                                           sum_relu ? 0 : detail::math::bottom<float>)};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
