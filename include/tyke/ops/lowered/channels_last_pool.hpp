#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/depthwise.hpp"
#include "tyke/compute/conv/channels_last/float_pixels.hpp"
#include "tyke/compute/conv/channels_last/layout.hpp"
#include "tyke/compute/conv/pool.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// MaxPool or AveragePool with the channels last. Without `kernel_shape` the window is the whole image,
/// and the average of an empty one is 0, or with `count_include_pad` NaN, as from ReduceMean.
struct tyke_ChannelsLastPool {
  static constexpr OpId id{"ChannelsLastPool", "tyke"};
  using Plan = detail::Window;

  AutoPad auto_pad = AutoPad::notset;
  bool average = false;
  bool ceil_mode = false;
  bool count_include_pad = false;
  Dims dilations{};
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) {
    detail::read_window(read, *this);
    read("average", average);
    read("count_include_pad", count_include_pad);
  }

  Status plan(Planner& planner, Plan& window) const {
    Shape x = detail::channels_first(planner.shape(0));
    if (x.rank() < 3) return invalid("the input needs a batch, a spatial and a channel axis");
    if (kernel_shape.empty()) {
      std::fill(x.begin() + 2, x.end(), 1);
      return planner.output(0, detail::channels_last(x));
    }
    TYKE_TRY(detail::slide_window(detail::window_spec(*this), x.axes(2), window));
    TYKE_ASSIGN(const std::size_t taps, detail::checked_count(Shape(kernel_shape)));
    if (taps > most_taps)
      return fail(Code::unsupported, "the kernel passes the limit of {} elements", most_taps);
    return planner.output(0, detail::channels_last(window.shape(x[0], x[1])));
  }

  Status run(Context& context, const Plan& window, In<float> x, Out<float> y) const {
    return average ? pool<detail::SumFold>(context, window, x, y)
                   : pool<detail::MaxFold>(context, window, x, y);
  }

 private:
  using Floats = detail::Batch<float>;

  /// Padding is visited too, so a larger window could take hours on a tiny input.
  static constexpr std::size_t most_taps = 1024;

  template <class Fold>
  Status pool(Context& context, const Plan& window, In<float> x, Out<float> y) const {
    if (kernel_shape.empty()) return pool_images<Fold>(context, x, y);
    const auto channels = static_cast<std::size_t>(x.shape().back());
    const detail::ChannelSegment whole[] = {{x.data(), channels}};
    const detail::FloatReader reader{whole};
    detail::PixelSource<float> source = reader.source();
    source.padding = Fold::template identity<float>;
    const auto step = [](Floats total, Floats value, std::size_t) { return Fold::apply(total, value); };
    const auto store = [&](const detail::SumBlock<float>& block) {
      const float* totals = block.sums;
      for (std::size_t pixel = block.pixels.first; pixel < block.pixels.last;
           ++pixel, totals += block.stride) {
        float* const target = y.data() + pixel * channels + block.channels.first;
        if (!average) {
          detail::transform_row(target, block.channels.size(), [](Floats total) { return total; }, totals);
          continue;
        }
        const auto taps = static_cast<float>(
            std::max(detail::averaged_taps(window, window.size(), pixel, count_include_pad), 1.0));
        detail::transform_row(
            target, block.channels.size(), [taps](Floats total) { return total / taps; }, totals);
      }
    };
    return detail::fold_channels<float>(context, window, x.shape().extent(0), source, step, {store});
  }

  /// Folds blocks of pixels in float, and those in double, so that a long sum keeps its precision.
  template <class Fold>
  Status pool_images(Context& context, In<float> x, Out<float> y) const {
    constexpr std::size_t pixels_at_once = 64;
    constexpr std::size_t width = 128;
    const auto channels = static_cast<std::size_t>(x.shape().back());
    const std::size_t pixels = x.size() / y.size();
    const std::size_t strips = detail::ceil_div(channels, width);
    const double divisor = average && (pixels != 0 || count_include_pad) ? static_cast<double>(pixels) : 1;
    context.parallel_for(
        x.shape().extent(0) * strips, pixels * width, [&](std::size_t begin, std::size_t end, std::size_t) {
          for (std::size_t task = begin; task < end; ++task) {
            const std::size_t first = task % strips * width;
            const std::size_t count = std::min(width, channels - first);
            const float* const image = x.data() + task / strips * pixels * channels;
            double totals[width];
            std::fill_n(totals, count, Fold::template identity<double>);
            for (std::size_t start = 0; start < pixels; start += pixels_at_once) {
              float partial[width];
              std::fill_n(partial, count, Fold::template identity<float>);
              for (std::size_t pixel = start; pixel < std::min(start + pixels_at_once, pixels); ++pixel) {
                detail::fold_into<Fold>(partial, image + pixel * channels + first, count);
              }
              for (std::size_t i = 0; i < count; ++i) totals[i] = Fold::apply(totals[i], double{partial[i]});
            }
            for (std::size_t i = 0; i < count; ++i)
              y[task / strips * channels + first + i] = static_cast<float>(totals[i] / divisor);
          }
        });
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
