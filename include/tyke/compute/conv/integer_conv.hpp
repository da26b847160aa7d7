#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/code_rows.hpp"
#include "tyke/compute/conv/channels_last/integer_filters.hpp"
#include "tyke/compute/conv/channels_last/requantize_precisely.hpp"
#include "tyke/compute/move/transpose.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::detail::inline TYKE_ISA {

// What the quantised convolutions share. All compute with their channels last.

/// The positions of the operands that every such operator has. X is input 0.
struct IntegerConvInputs {
  std::size_t x_zero_point;
  std::size_t w;
  std::size_t w_zero_point;
};

inline constexpr IntegerConvInputs qlinear_inputs{2, 3, 5};

/// Whether a scale or zero point has one element, or one for each of so many channels.
inline bool fits_channels(const Shape& shape, std::size_t channels) {
  return shape.count() == 1 || (shape.rank() == 1 && shape.extent(0) == channels);
}

/// Fails unless each of these inputs is omitted or `fits_channels`.
inline Status check_parameters(const Planner& planner, std::initializer_list<std::size_t> inputs,
                               std::size_t channels = 1) {
  for (const std::size_t input : inputs) {
    if (!planner.has_input(input) || fits_channels(planner.shape(input), channels)) continue;
    return invalid("input {} has shape {}, but must be a scalar or have shape [{}]", input,
                   planner.shape(input), channels);
  }
  return {};
}

/// Checks the nine inputs of QLinearConv, given X's shape with its channels first.
inline Status describe_qlinear_conv(const Planner& planner, const WindowSpec& spec, std::int64_t group,
                                    const Shape& x, ConvShape& conv) {
  TYKE_TRY(describe_conv(spec, group, x, planner.shape(3), conv));
  TYKE_TRY(check_parameters(planner, {1, 2, 6, 7}));
  TYKE_TRY(check_parameters(planner, {4, 5}, conv.groups * conv.outputs));
  return check_bias(planner.has_input(8), planner.shape(8), conv);
}

/// Packs the weights if they and their zero points are constant. What is amiss is left for `plan` to report.
inline Status prepare_integer_conv(Preparer& preparer, IntegerConvInputs inputs, std::int64_t group,
                                   Filters<std::int32_t>& filters, bool by_winograd = false) {
  const TensorView* const w = preparer.constant(inputs.w);
  const TensorView* const zero = preparer.type(inputs.w_zero_point) == ElementType::undefined
                                     ? &omitted_tensor
                                     : preparer.constant(inputs.w_zero_point);
  if (w == nullptr || zero == nullptr || w->size() == 0) return {};
  const Result<FilterShape> shape = FilterShape::of(w->shape, group);
  if (!shape.ok() || !fits_channels(zero->shape, shape->channels())) return {};
  const auto pack = [&] { return integer_filters(preparer, *shape, *w, *zero, by_winograd); };
  TYKE_ASSIGN(filters, preparer.pack_once({w, zero}, {shape->groups, by_winograd}, pack));
  preparer.release(inputs.w);
  return {};
}

/// Sends the sums over a channels-last `x` to the sink. `filters` are packed now if they were not prepared.
inline Status convolve_codes(Context& context, const ConvShape& conv, IntegerConvInputs inputs,
                             Filters<std::int32_t> filters, const TensorView& x, SumSink<std::int32_t> sink) {
  const FilterShape shape{conv.groups, conv.outputs, conv.inputs, conv.window.taps()};
  if (conv.inputs == 0) {
    alignas(buffer_alignment) constexpr std::int32_t zeros[panel_columns]{};
    for (std::size_t first = 0; first < shape.channels(); first += panel_columns) {
      sink.store({zeros,
                  0,
                  {0, conv.batch * conv.window.outputs()},
                  {first, std::min(first + panel_columns, shape.channels())}});
    }
    return {};
  }
  if (filters.weights.data == nullptr) {
    TYKE_ASSIGN(filters,
                integer_filters(context, shape, context.input(inputs.w), context.input(inputs.w_zero_point)));
  }
  const ByteCodes codes(x);
  const auto zero = static_cast<std::uint8_t>(ByteCodes(context.input(inputs.x_zero_point), x.type)[0]);
  if (filters.weight_sums == nullptr) {
    const CodeReader reader{codes, zero, shape};
    return filters.convolve(context, conv, reader.source(), sink);
  }
  const std::size_t count = filters.algorithm == nullptr ? round_up(conv.groups, lanes<float>)
                                                         : conv.groups * round_up(conv.outputs, lanes<float>);
  TYKE_ASSIGN(std::int32_t* const starts, context.scratch<std::int32_t>(count));
  for (std::size_t i = 0; i < count; i += lanes<float>)
    (Batch<std::int32_t>::load_aligned(filters.weight_sums + i) * -std::int32_t{zero})
        .store_aligned(starts + i);
  if (filters.algorithm != nullptr) {
    const QuadReader reader{codes.data, x.size(), codes.flip, shape};
    return filters.convolve(context, conv, reader.source(zero, starts), sink);
  }
  const auto* const weights = static_cast<const std::int32_t*>(filters.weights.data);
  if constexpr (!quad_products_saturate) {
    if (filters.weights.stored_bytes == 1)
      return CodeRows<4>(conv, codes.data, codes.flip, zero, weights, starts).run(context, sink);
  }
  return CodeRows<2>(conv, codes.data, codes.flip, zero, weights, starts).run(context, sink);
}

/// The writer for QLinearConv's inputs. `real_bias`, which may be null, is added to the dequantised sums,
/// and they are then clamped to [low, high].
inline Result<QLinearWriter> qlinear_writer(Context& context, const ConvShape& conv, void* y,
                                            const float* real_bias = nullptr, float low = math::bottom<float>,
                                            float high = math::top<float>) {
  const std::size_t channels = conv.groups * conv.outputs;
  const std::size_t room = channels + lanes<float>;
  TYKE_ASSIGN(std::int32_t* const bias, context.scratch<std::int32_t>(room));
  TYKE_ASSIGN(float* const multiplier, context.scratch<float>(2 * room));
  float* const offset = multiplier + room;
  std::fill_n(bias, room, 0);
  std::fill_n(multiplier, 2 * room, 0.0F);
  const float x_scale = context.input<float>(1)[0];
  const In<float> w_scale = context.input<float>(4);
  const float y_scale = context.input<float>(6)[0];
  const std::size_t step = w_scale.size() > 1 ? 1 : 0;
  bool in_range = true;
  bool round_scales = can_miss_ties(y_scale) && is_round_number(x_scale);
  for (std::size_t i = 0; i < channels; ++i) {
    const float product = x_scale * w_scale[i * step];
    multiplier[i] = product / y_scale;
    if (real_bias != nullptr) offset[i] = real_bias[i] / y_scale;
    in_range = in_range && (std::isnormal(product) || w_scale[i * step] == 0) &&
               std::isfinite(multiplier[i] + offset[i]);
    round_scales = round_scales && is_round_number(w_scale[i * step]);
  }
  if (const auto given = context.input<std::int32_t>(8)) std::copy_n(given.data(), channels, bias);
  const bool bounded = low != math::bottom<float> || high != math::top<float>;
  const CodeRange range = bounded ? CodeRange::of(context.input(7), low / y_scale, high / y_scale)
                                  : CodeRange::of(context.input(7));
  const bool deep = sums_can_wrap(ceil_div(conv.inputs, 2) * conv.window.taps());
  return QLinearWriter{.quick = {static_cast<std::uint8_t*>(y), channels, bias, multiplier, offset, range},
                       .x_scale = x_scale,
                       .w_scale = w_scale.data(),
                       .w_step = step,
                       .real_bias = real_bias,
                       .y_scale = y_scale,
                       .quick_suffices = in_range && !round_scales && !deep};
}

/// As `convolve_codes` for X and Y with their channels first. The sink stores in `y_last`, which is then
/// moved to Y.
template <class Element>
Status convolve_codes_channels_first(Context& context, const ConvShape& conv, IntegerConvInputs inputs,
                                     const Filters<std::int32_t>& filters, SumSink<std::int32_t> sink,
                                     const void* y_last) {
  TensorView x = context.input(0);
  TYKE_ASSIGN(std::uint8_t* const x_last, context.scratch<std::uint8_t>(x.size()));
  transpose_matrices<Bits<1>>(context, x.data, x_last, conv.batch, conv.groups * conv.inputs,
                              conv.window.inputs());
  x.data = x_last;
  TYKE_TRY(convolve_codes(context, conv, inputs, filters, x, sink));
  transpose_matrices<Element>(context, y_last, context.output(0).data(), conv.batch, conv.window.outputs(),
                              conv.groups * conv.outputs);
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
