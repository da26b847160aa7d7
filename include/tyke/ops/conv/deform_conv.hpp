#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/conv.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A convolution whose taps are moved by `offset`, interpolated linearly, and scaled by `mask`.
struct DeformConv {
  static constexpr OpId id{"DeformConv"};
  using Plan = detail::ConvShape;

  Dims dilations{};
  std::int64_t group = 1;
  Dims kernel_shape{};
  std::int64_t offset_group = 1;
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    read("offset_group", offset_group);
  }

  Status plan(Planner& planner, Plan& conv) const {
    TYKE_TRY(detail::plan_conv(planner, detail::window_spec(*this), group, conv, 3));
    const Shape& x = planner.shape(0);
    const auto taps = static_cast<int64>(conv.window.taps());
    if (offset_group < 1 || x[1] % offset_group != 0 || offset_group > detail::largest_window_extent / taps) {
      return invalid("offset_group {} does not suit an input of shape {}", offset_group, x);
    }
    const Shape offset =
        conv.window.shape(x[0], offset_group * taps * static_cast<int64>(conv.window.size()));
    if (planner.shape(2) != offset)
      return invalid("offset must have shape {}, not {}", offset, planner.shape(2));
    const Shape mask = conv.window.shape(x[0], offset_group * taps);
    if (planner.has_input(4) && planner.shape(4) != mask) {
      return invalid("mask must have shape {}, not {}", mask, planner.shape(4));
    }
    return {};
  }

  template <class T>
  Status run(Context& context, const Plan& conv, In<T> x, In<T> w, In<T> offset, In<T> b, In<T> mask,
             Out<T> y) const {
    const detail::Window& window = conv.window;
    const std::size_t taps = window.taps();
    const std::size_t pixels = window.outputs();
    const std::size_t plane = window.inputs();
    const std::size_t sharing = x.shape().extent(1) / static_cast<std::size_t>(offset_group);
    const auto sample = [&](std::size_t set, const detail::ColumnBlock<T>& block) {
      // Rows of one tap and one offset group read the same places, in planes that follow each other.
      for (std::size_t start = 0; start < std::min(taps, block.rows.size()); ++start) {
        const std::size_t tap = (block.rows.first + start) % taps;
        for (std::size_t row = start, count = 0; row < block.rows.size(); row += count * taps) {
          if (context.stopped()) return;
          const std::size_t channel = set * conv.inputs + (block.rows.first + row) / taps;
          count = std::min(sharing - channel % sharing, detail::ceil_div(block.rows.size() - row, taps));
          const std::size_t field = (channel / sharing * taps + tap) * pixels;
          for (std::size_t pixel = block.columns.first; pixel < block.columns.last; ++pixel) {
            T* const target = block.data + row * block.stride + pixel - block.columns.first;
            const Point<T> point{offset.data() + field * window.size() + pixel, pixels, pixel, tap};
            for_each_corner<T>(window, window.size(), point, mask ? mask[field + pixel] : T{1},
                               [&](std::size_t element, T weight) {
                                 for (std::size_t i = 0; i < count; ++i)
                                   target[i * taps * block.stride] +=
                                       weight * x[(channel + i) * plane + element];
                               });
          }
        }
      }
    };
    const detail::ColumnSource<T> columns(sample);
    return detail::multiply_columns(
        context, conv, detail::ConvOperands<T>{x.data(), w.data(), b.data(), y.data()}, &columns);
  }

 private:
  /// One tap of one output pixel, with its offset along each axis.
  template <class T>
  struct Point {
    const T* offsets;
    std::size_t offset_stride;
    std::size_t pixel;
    std::size_t tap;
  };

  /// Calls `visit(element, weight)` for the elements of a plane that surround a point, over the first `axes`.
  template <class T>
  static void for_each_corner(const detail::Window& window, std::size_t axes, Point<T> point, T scale,
                              FunctionRef<void(std::size_t, T)> visit) {
    if (axes == 0) return visit(0, scale);
    const detail::WindowAxis& axis = window[axes - 1];
    const auto outputs = static_cast<std::size_t>(axis.output);
    const auto kernel = static_cast<std::size_t>(axis.kernel);
    const double at = static_cast<double>(axis.position(point.pixel % outputs, point.tap % kernel)) +
                      point.offsets[(axes - 1) * point.offset_stride];
    if (!(at > -1 && at < static_cast<double>(axis.input))) return;
    const auto low = static_cast<int64>(std::floor(at));
    const double fraction = at - std::floor(at);
    point.pixel /= outputs;
    point.tap /= kernel;
    for_each_corner<T>(window, axes - 1, point, scale, [&](std::size_t outer, T weight) {
      const std::size_t element =
          outer * static_cast<std::size_t>(axis.input) + static_cast<std::size_t>(low);
      if (low >= 0 && low < axis.input) visit(element, weight * static_cast<T>(1 - fraction));
      if (low + 1 < axis.input && fraction != 0) visit(element + 1, weight * static_cast<T>(fraction));
    });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
