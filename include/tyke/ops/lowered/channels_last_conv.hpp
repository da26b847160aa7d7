#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/compute/conv/channels_last/float_filters.hpp"
#include "tyke/compute/conv/channels_last/float_pixels.hpp"
#include "tyke/compute/conv/channels_last/layout.hpp"
#include "tyke/compute/elementwise/residual.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Y = activation(Conv(X', W) * output_scale + B + residual) on float tensors with their channels last. X' is
/// the inputs X joined along their channels, then times `scale` plus `shift` if those are given, then
/// optionally rectified. W and B must be constant, and keep ONNX's layout.
struct tyke_ChannelsLastConv {
  static constexpr OpId id{"ChannelsLastConv", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr std::size_t in_place_input = 2;  // the residual
  using Plan = detail::ConvShape;

  struct State {
    detail::Filters<float> filters;
    const float* bias = nullptr;
  };

  AutoPad auto_pad = AutoPad::notset;
  Dims dilations{};
  std::int64_t group = 1;
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};
  detail::Activation activation{};
  bool input_relu = false;
  std::span<const float> output_scale{};  ///< For each channel of Y, or empty.
  std::int64_t pixels = 0;                ///< Roughly how many an image of Y has, for choosing the algorithm.

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    detail::read_activation(read, activation);
    read("input_relu", input_relu);
    read("output_scale", output_scale);
    read("pixels", pixels);
  }

  template <class T>
  Status prepare(Preparer& preparer, State& state) const {
    return pack(preparer, detail::codec_for<T>(preparer.type(w)), state);
  }

  Status plan(Planner& planner, Plan& conv) const {
    Shape joined = detail::channels_first(planner.shape(first_x));
    if (joined.rank() < 3) return invalid("the input needs a batch, a spatial and a channel axis");
    for (std::size_t input = first_x + 1; input < planner.input_count(); ++input) {
      const Shape more = detail::channels_first(planner.shape(input));
      if (more.rank() != joined.rank() || more[0] != joined[0] ||
          !std::ranges::equal(more.axes(2), joined.axes(2)) || joined[1] > detail::largest_window_extent) {
        return invalid("shapes {} and {} cannot be joined along their channels", joined, more);
      }
      joined[1] += more[1];
    }
    TYKE_TRY(detail::describe_conv(detail::window_spec(*this), group, joined, planner.shape(w), conv));
    const bool adjusted = input_relu || planner.has_input(scale) || planner.has_input(shift);
    if (adjusted && (planner.shape(scale) != Shape{joined[1]} || planner.shape(shift) != Shape{joined[1]})) {
      return invalid("scale and shift must both have shape [{}]", joined[1]);
    }
    if (!output_scale.empty() && std::ssize(output_scale) != conv.result()[1])
      return invalid("'output_scale' must have {} numbers", conv.result()[1]);
    return detail::plan_channels_last_sum(planner, conv.result(), residual);
  }

  Status run(Context& context, const State& state, const Plan& conv, Out<float> y) const {
    const std::size_t count = context.input_count() - first_x;
    TYKE_ASSIGN(auto* const segments, context.scratch<detail::ChannelSegment>(count));
    for (std::size_t i = 0; i < count; ++i) {
      const In<float> x = context.input<float>(first_x + i);
      segments[i] = {x.data(), static_cast<std::size_t>(x.shape().back())};
    }
    const detail::FloatReader reader{{segments, count},
                                     context.input<float>(scale).data(),
                                     context.input<float>(shift).data(),
                                     input_relu ? 0 : detail::math::bottom<float>};
    const Shape shape = detail::channels_last(conv.result());
    const In<float> other = context.input<float>(residual);
    detail::FloatWriter writer{y.data(), conv.groups * conv.outputs, state.bias, other.data(), activation};
    if (!output_scale.empty()) writer.factors = output_scale.data();
    return detail::write_with_residual(
        context, shape, other, y, writer, [&](const detail::FloatWriter& chosen) {
          return detail::convolve_floats(context, conv, state.filters, reader, chosen);
        });
  }

 private:
  enum Input : std::uint8_t { w, b, residual, scale, shift, first_x };

  Status pack(Preparer& preparer, const detail::Codec* codec, State& state) const {
    const TensorView* const weights = preparer.constant(w);
    const TensorView* const bias = preparer.constant(b);
    if (weights == nullptr || weights->size() == 0 ||
        (bias == nullptr && preparer.type(b) != ElementType::undefined)) {
      return fail(Code::unsupported, "the weights and the bias must be constant, and not empty");
    }
    TYKE_ASSIGN(const auto shape, detail::FilterShape::of(weights->shape, group));
    if (bias != nullptr && bias->shape != Shape{weights->shape[0]}) {
      return invalid("the bias has shape {}, but there are {} output channels", bias->shape,
                     shape.channels());
    }
    TYKE_ASSIGN(float* const terms, detail::filter_memory<float>(preparer, shape.channels()));
    std::fill_n(terms, shape.channels(), 0.0F);
    if (bias != nullptr) std::copy_n(static_cast<const float*>(bias->data), shape.channels(), terms);
    state.bias = terms;

    const std::size_t block =
        detail::winograd_block(detail::window_spec(*this), weights->shape, group, pixels);
    const bool dilated = !dilations.empty() && dilations.back() != 1;
    const auto filters = [&] {
      return detail::float_filters(preparer, shape, {weights->data, codec}, block, dilated);
    };
    TYKE_ASSIGN(state.filters, preparer.pack_once({weights}, {shape.groups, block, dilated}, filters));
    preparer.release(w);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
