#pragma once

// The geometry of a window that slides over the spatial axes of a tensor, for convolution and pooling.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/attributes.hpp"
#include "tyke/core/function_ref.hpp"
#include "tyke/core/shape.hpp"

namespace tyke {

/// The values of the `auto_pad` attribute. Any but `notset` overrides `pads`.
enum class AutoPad : std::uint8_t { notset, same_upper, same_lower, valid };

namespace detail {

/// The integers in [first, last).
struct IndexRange {
  std::size_t first = 0;
  std::size_t last = 0;

  constexpr std::size_t size() const { return last - first; }
  constexpr bool contains(std::size_t index) const { return first <= index && index < last; }
};

/// Each i in [0, count) for which `start + i * step` lies in [0, limit).
[[gnu::noinline]] inline IndexRange steps_within(std::int64_t start, std::int64_t step, std::int64_t count,
                                                 std::int64_t limit) {
  const auto steps_to_reach = [&](std::int64_t distance) {
    if (distance <= 0) return std::size_t{0};
    if (distance > (count - 1) * step) return static_cast<std::size_t>(count);
    return static_cast<std::size_t>(step == 1 ? distance : (distance + step - 1) / step);
  };
  return {steps_to_reach(-start), steps_to_reach(limit - start)};
}

/// One spatial axis. A tap is one element of the kernel.
struct WindowAxis {
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t kernel = 0;
  std::int64_t stride = 0;
  std::int64_t dilation = 0;
  std::int64_t pad_begin = 0;
  std::int64_t pad_end = 0;

  /// The span from the first tap to the last.
  constexpr std::int64_t reach() const { return (kernel - 1) * dilation + 1; }

  /// The input coordinate that a tap of an output reads; outside [0, input) it is padding.
  constexpr std::int64_t position(std::size_t at, std::size_t tap = 0) const {
    return static_cast<std::int64_t>(at) * stride + static_cast<std::int64_t>(tap) * dilation - pad_begin;
  }

  /// The taps of one output that read the input.
  IndexRange taps_inside(std::size_t at) const { return steps_within(position(at), dilation, kernel, input); }

  /// The outputs for which one tap reads the input.
  IndexRange outputs_inside(std::size_t tap) const {
    return steps_within(position(0, tap), stride, output, input);
  }

  /// What an average divides by. Taps that `ceil_mode` puts beyond the padding never count.
  std::size_t averaged_taps(std::size_t at, bool count_padding) const {
    if (!count_padding) return taps_inside(at).size();
    return steps_within(position(at) + pad_begin, dilation, kernel, pad_begin + input + pad_end).size();
  }
};

/// All spatial axes, outermost first. There is at least one.
class Window : public SmallVector<WindowAxis, max_rank - 2> {
 public:
  /// The product of one field over axes [first, last).
  [[gnu::noinline]] std::size_t product(std::int64_t WindowAxis::* field, std::size_t first = 0,
                                        std::size_t last = max_rank) const {
    std::size_t result = 1;
    for (std::size_t axis = first; axis < std::min(last, size()); ++axis) {
      result *= static_cast<std::size_t>((*this)[axis].*field);
    }
    return result;
  }

  std::size_t inputs() const { return product(&WindowAxis::input); }
  std::size_t outputs() const { return product(&WindowAxis::output); }
  std::size_t taps() const { return product(&WindowAxis::kernel); }

  /// The most input elements that one output reads.
  std::size_t most_reads() const {
    std::size_t reads = 1;
    for (const WindowAxis& axis : *this) reads *= static_cast<std::size_t>(std::min(axis.kernel, axis.input));
    return reads;
  }

  /// Whether each output reads just the input at its own position.
  bool is_identity() const {
    bool identity = true;
    for (const WindowAxis& axis : *this) {
      identity &= axis.kernel == 1 && axis.stride == 1 && axis.pad_begin == 0 && axis.input == axis.output;
    }
    return identity;
  }

  /// [batch, channels, each axis's `field`...].
  [[gnu::noinline]] Shape shape(std::int64_t batch, std::int64_t channels,
                                std::int64_t WindowAxis::* field = &WindowAxis::output) const {
    Shape result{batch, channels};
    for (const WindowAxis& axis : *this) result.push_back(axis.*field);
    return result;
  }
};

/// The attributes that place a window. An empty list takes its default.
struct WindowSpec {
  std::span<const std::int64_t> kernel_shape{};
  std::span<const std::int64_t> strides{};
  std::span<const std::int64_t> dilations{};
  std::span<const std::int64_t> pads{};
  AutoPad auto_pad = AutoPad::notset;
  bool ceil_mode = false;
};

/// Reads those of the window's attributes for which the operator has a field.
template <class Op>
void read_window(AttributeReader& read, Op& op) {
  read("strides", op.strides);
  read("pads", op.pads);
  if constexpr (requires { op.kernel_shape; }) read("kernel_shape", op.kernel_shape);
  if constexpr (requires { op.dilations; }) read("dilations", op.dilations);
  if constexpr (requires { op.auto_pad; })
    read("auto_pad", op.auto_pad, "NOTSET|SAME_UPPER|SAME_LOWER|VALID");
  if constexpr (requires { op.ceil_mode; }) read("ceil_mode", op.ceil_mode);
  if constexpr (requires { op.group; }) read("group", op.group);
}

template <class Op>
WindowSpec window_spec(const Op& op) {
  WindowSpec spec{.strides = op.strides, .pads = op.pads};
  if constexpr (requires { op.kernel_shape; }) spec.kernel_shape = op.kernel_shape;
  if constexpr (requires { op.dilations; }) spec.dilations = op.dilations;
  if constexpr (requires { op.auto_pad; }) spec.auto_pad = op.auto_pad;
  if constexpr (requires { op.ceil_mode; }) spec.ceil_mode = op.ceil_mode;
  return spec;
}

/// No kernel, stride, pad or reach is larger, so that sums of a few of them cannot overflow.
inline constexpr std::int64_t largest_window_extent = std::int64_t{1} << 58;

/// Fills all but the axes' `input` and `output`, after checking the attributes.
[[gnu::noinline]] inline Status describe_window(const WindowSpec& spec, std::size_t axes, Window& window) {
  if (axes == 0 || axes > Window::capacity())
    return invalid("the input needs a batch, a channel and a spatial axis");
  const struct {
    const char* name;
    const std::span<const std::int64_t>& values;
    std::size_t count;
    std::int64_t least;
  } lists[] = {{"kernel_shape", spec.kernel_shape, axes, 1},
               {"strides", spec.strides, axes, 1},
               {"dilations", spec.dilations, axes, 1},
               {"pads", spec.pads, 2 * axes, 0}};
  for (const auto& list : lists) {
    bool valid = list.values.size() == list.count || (list.values.empty() && &list != lists);
    for (const std::int64_t value : list.values)
      valid &= list.least <= value && value <= largest_window_extent;
    if (!valid) {
      return invalid("{} is {}, but needs {} values from {} to 2^58", list.name, list.values, list.count,
                     list.least);
    }
  }
  const bool padded = !spec.pads.empty() && spec.auto_pad == AutoPad::notset;
  window.clear();
  for (std::size_t i = 0; i < axes; ++i) {
    const WindowAxis axis{
        .kernel = spec.kernel_shape[i],
        .stride = spec.strides.empty() ? 1 : spec.strides[i],
        .dilation = spec.dilations.empty() || spec.kernel_shape[i] == 1 ? 1 : spec.dilations[i],
        .pad_begin = padded ? spec.pads[i] : 0,
        .pad_end = padded ? spec.pads[axes + i] : 0};
    if (axis.kernel > largest_window_extent / axis.dilation)
      return invalid("the dilated kernel is too large");
    window.push_back(axis);
  }
  return {};
}

/// Shares `total` between the ends. The odd one goes last for `same_upper`, and otherwise first.
constexpr void split_padding(WindowAxis& axis, std::int64_t total, AutoPad auto_pad) {
  total = std::max<std::int64_t>(total, 0);
  axis.pad_begin = (auto_pad == AutoPad::same_upper ? total : total + 1) / 2;
  axis.pad_end = total - axis.pad_begin;
}

/// The window over an input with these spatial extents.
[[gnu::noinline]] inline Status slide_window(const WindowSpec& spec, std::span<const std::int64_t> input,
                                             Window& window) {
  TYKE_TRY(describe_window(spec, input.size(), window));
  const std::int64_t* extent = input.data();
  for (WindowAxis& axis : window) {
    axis.input = *extent++;
    if (spec.auto_pad == AutoPad::same_upper || spec.auto_pad == AutoPad::same_lower) {
      axis.output = (axis.input + axis.stride - 1) / axis.stride;
      split_padding(axis, (axis.output - 1) * axis.stride + axis.reach() - axis.input, spec.auto_pad);
    } else {
      const bool ceil = spec.ceil_mode && spec.auto_pad == AutoPad::notset;
      const std::int64_t travel = axis.pad_begin + axis.input + axis.pad_end - axis.reach() +
                                  (ceil ? 2 * axis.stride - 1 : axis.stride);
      if (travel < 0)
        return invalid("kernel {} is larger than the padded input {}", spec.kernel_shape, input);
      axis.output = travel / axis.stride;
      if (ceil && axis.output > 0 && (axis.output - 1) * axis.stride >= axis.pad_begin + axis.input)
        --axis.output;
    }
    if (axis.output <= 1) axis.stride = 1;  // a stride that is never taken could overflow an offset
  }
  return {};
}

/// The window of which an operator is the transpose: its `output` is that operator's input, of these
/// `extents`, and its `input` is that operator's result. The last two lists may be empty.
inline Status transpose_window(const WindowSpec& spec, std::span<const std::int64_t> extents,
                               std::span<const std::int64_t> output_padding,
                               std::span<const std::int64_t> output_shape, Window& window) {
  TYKE_TRY(describe_window(spec, extents.size(), window));
  for (const auto list : {output_padding, output_shape}) {
    const auto in_range = [](std::int64_t value) { return 0 <= value && value <= largest_window_extent; };
    if ((!list.empty() && list.size() != extents.size()) || !std::ranges::all_of(list, in_range)) {
      return invalid("output_padding and output_shape need {} values from 0 to 2^58, not {}", extents.size(),
                     list);
    }
  }
  const bool same = spec.auto_pad == AutoPad::same_upper || spec.auto_pad == AutoPad::same_lower;
  for (std::size_t i = 0; i < window.size(); ++i) {
    WindowAxis& axis = window[i];
    axis.output = extents[i];
    if (axis.output > largest_window_extent / axis.stride)
      return invalid("strides {} are too large", spec.strides);
    const std::int64_t unpadded =
        (axis.output - 1) * axis.stride + axis.reach() + (output_padding.empty() ? 0 : output_padding[i]);
    if (same || !output_shape.empty()) {
      axis.input = output_shape.empty() ? axis.output * axis.stride : output_shape[i];
      split_padding(axis, unpadded - axis.input, spec.auto_pad);
    } else {
      axis.input = unpadded - axis.pad_begin - axis.pad_end;
    }
    if (axis.input < 0) return invalid("pads {} are larger than the output", spec.pads);
  }
  return {};
}

}  // namespace detail
}  // namespace tyke
