#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/conv/conv.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Adds each filter of W, scaled by an element of X, to the window of Y from which Conv would compute it.
struct ConvTranspose {
  static constexpr OpId id{"ConvTranspose"};
  using Plan = detail::ConvShape;

  AutoPad auto_pad = AutoPad::notset;
  Dims dilations{};
  std::int64_t group = 1;
  Dims kernel_shape{};
  Dims output_padding{};
  Dims output_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    read("output_padding", output_padding);
    read("output_shape", output_shape);
  }

  Status plan(Planner& planner, Plan& conv) const { return plan_with_bias(planner, conv, 2); }

  /// Each task owns a few channels of Y, so that no two add to one element.
  template <class T>
  static Status run(Context& context, const Plan& conv, In<T> x, In<T> w, In<T> b, Out<T> y) {
    const std::size_t taps = conv.window.taps();
    const std::size_t pixels = x.size() == 0 ? 0 : conv.window.outputs();
    const std::size_t plane = conv.window.inputs();
    const std::size_t channels = std::clamp<std::size_t>(detail::block_rows / taps, 1, conv.outputs);
    const std::size_t tasks = detail::ceil_div(conv.outputs, channels);
    const std::size_t width = std::min(pixels, detail::block_columns);
    const std::size_t block = detail::round_up(channels * taps * width, detail::buffer_alignment);
    const std::size_t room = block + (std::is_same_v<T, float> ? detail::any_gemm_workspace : 0);
    TYKE_ASSIGN(T* const memory, context.scratch<T>(room * context.concurrency()));

    const auto compute = [&](std::size_t set, std::size_t first, T* columns) {
      const std::size_t count = std::min(channels, conv.outputs - first);
      const std::size_t group_index = set % conv.groups;
      T* const planes = y.data() + (set * conv.outputs + first) * plane;
      for (std::size_t i = 0; i < count; ++i) {
        std::fill_n(planes + i * plane, plane, b ? b[group_index * conv.outputs + first + i] : T{0});
      }
      for (std::size_t pixel = 0; pixel < pixels && !context.stopped(); pixel += width) {
        const std::size_t some = std::min(width, pixels - pixel);
        const T* const filters = w.data() + (group_index * conv.inputs * conv.outputs + first) * taps;
        multiply<T>({count * taps,
                     some,
                     conv.inputs,
                     {filters, 1, conv.outputs * taps},
                     {x.data() + set * conv.inputs * pixels + pixel, pixels},
                     columns,
                     width},
                    columns + block);
        detail::scatter_columns<T>(conv.window, {{0, count * taps}, {pixel, pixel + some}, columns, width},
                                   planes, [](T& sum, T term) { sum += term; });
      }
    };
    context.parallel_for_until_stopped(conv.batch * conv.groups * tasks, channels * taps * pixels,
                                       [&](std::size_t begin, std::size_t end, std::size_t worker) {
                                         for (std::size_t i = begin; i < end; ++i)
                                           compute(i / tasks, i % tasks * channels, memory + worker * room);
                                       });
    return {};
  }

 private:
  friend struct com_microsoft_ConvTransposeWithDynamicPads;

  Status plan_with_bias(Planner& planner, Plan& conv, std::size_t bias_input) const {
    const Shape& x = planner.shape(0);
    const Shape& w = planner.shape(1);
    detail::WindowSpec spec = detail::window_spec(*this);
    TYKE_TRY(detail::adopt_kernel(spec, x, w));
    if (group < 1 || x[1] != w[0] || x[1] % group != 0 || w[1] > detail::largest_window_extent / group) {
      return invalid("weights of shape {} do not suit an input of shape {} with group {}", w, x, group);
    }
    conv.batch = x.extent(0);
    conv.groups = static_cast<std::size_t>(group);
    conv.inputs = x.extent(1) / conv.groups;
    conv.outputs = w.extent(1);
    // Some exporters put the batch and channel extents in `output_shape` too.
    const auto spatial = std::span(output_shape).subspan(output_shape.size() == x.rank() ? 2 : 0);
    TYKE_TRY(detail::transpose_window(spec, x.axes(2), output_padding, spatial, conv.window));
    TYKE_TRY(detail::check_bias(planner.has_input(bias_input), planner.shape(bias_input), conv));
    return planner.output(0, conv.result(&detail::WindowAxis::input));
  }

  template <class T>
  static void multiply(const detail::GenericProduct<T>& product, [[maybe_unused]] T* workspace) {
    if constexpr (std::is_same_v<T, float>) {
      detail::gemm_serial({.rows = product.rows,
                           .columns = product.columns,
                           .depth = product.depth,
                           .a = {product.a.data, product.a.row_stride, product.a.column_stride},
                           .b = {product.b.data, product.b.row_stride},
                           .y = {product.y, product.y_stride}},
                          workspace);
    } else {
      detail::gemm_generic_serial(product);
    }
  }
};

/// The same with the pads as an input, before the bias.
struct com_microsoft_ConvTransposeWithDynamicPads {
  static constexpr OpId id{"ConvTransposeWithDynamicPads", "com.microsoft"};
  using Plan = detail::ConvShape;
  ConvTranspose settings{};

  void attributes(AttributeReader& read) { settings.attributes(read); }

  Status plan(Planner& planner, Plan& conv) const {
    ConvTranspose padded = settings;
    TYKE_ASSIGN(padded.pads, planner.integers(2));
    return padded.plan_with_bias(planner, conv, 3);
  }

  template <class T>
  static Status run(Context& context, const Plan& conv, In<T> x, In<T> w, In<> /*pads*/, In<T> b, Out<T> y) {
    return ConvTranspose::run<T>(context, conv, x, w, b, y);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
