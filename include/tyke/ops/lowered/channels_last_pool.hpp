#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/pool_pixels.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// MaxPool or AveragePool with the channels last. The average of an empty image is 0, or with
/// `count_include_pad` NaN, as from ReduceMean.
struct tyke_ChannelsLastPool {
  static constexpr OpId id{"ChannelsLastPool", "tyke"};
  using Plan = detail::Window;

  detail::PoolSettings settings{};

  void attributes(AttributeReader& read) { settings.attributes(read); }

  Status plan(Planner& planner, Plan& window) const { return settings.plan(planner, window); }

  Status run(Context& context, const Plan& window, In<float> x, Out<float> y) const {
    return settings.average ? pool<detail::SumFold>(context, window, x, y)
                            : pool<detail::MaxFold>(context, window, x, y);
  }

 private:
  using Floats = detail::Batch<float>;

  template <class Fold>
  struct Folding {
    using Element = float;
    using Totals = Floats;
    static constexpr std::size_t width = detail::lanes<float>;

    static Floats start() { return Fold::template identity<float>; }
    static Floats fold(Floats totals, const float* x, std::size_t count) {
      return Fold::apply(totals,
                         count < width ? detail::load_first<Floats>(x, count, 0) : Floats::load_unaligned(x));
    }
    static void store(Floats totals, float* y, std::size_t count, float taps) {
      if (std::is_same_v<Fold, detail::SumFold>) totals /= taps;
      count < width ? detail::store_first(totals, y, count) : totals.store_unaligned(y);
    }
  };

  template <class Fold>
  Status pool(Context& context, const Plan& window, In<float> x, Out<float> y) const {
    return settings.kernel_shape.empty() ? pool_images<Fold>(context, x, y)
                                         : settings.slide(context, Folding<Fold>{}, window, x, y);
  }

  /// Folds blocks of pixels in float, and those in double, so that a long sum keeps its precision.
  template <class Fold>
  Status pool_images(Context& context, In<float> x, Out<float> y) const {
    constexpr std::size_t pixels_at_once = 64;
    constexpr std::size_t width = Folding<Fold>::width;
    constexpr std::size_t strip = 128;
    const auto channels = static_cast<std::size_t>(x.shape().back());
    const std::size_t pixels = x.size() / y.size();
    const std::size_t strips = detail::ceil_div(channels, strip);
    const double divisor =
        settings.average && (pixels != 0 || settings.count_include_pad) ? static_cast<double>(pixels) : 1;
    const auto pool_strip = [&](const float* image, std::size_t count, float* target) {
      double totals[strip];
      std::fill_n(totals, strip, Fold::template identity<double>);
      for (std::size_t start = 0; start < pixels; start += pixels_at_once) {
        const std::size_t end = std::min(start + pixels_at_once, pixels);
        for (std::size_t first = 0; first < count; first += width) {
          Floats even = Folding<Fold>::start();
          Floats odd = even;
          for (std::size_t pixel = start; pixel < end; ++pixel)
            even = std::exchange(odd,
                                 Folding<Fold>::fold(even, image + pixel * channels + first, count - first));
          float partial[width];
          Fold::apply(even, odd).store_unaligned(partial);
          for (std::size_t i = 0; i < width; ++i)
            totals[first + i] = Fold::apply(totals[first + i], double{partial[i]});
        }
      }
      for (std::size_t i = 0; i < count; ++i) target[i] = static_cast<float>(totals[i] / divisor);
    };
    context.parallel_for(x.shape().extent(0) * strips, pixels * strip / 4,
                         [&](std::size_t begin, std::size_t end, std::size_t) {
                           for (std::size_t task = begin; task < end; ++task) {
                             const std::size_t first = task % strips * strip;
                             pool_strip(x.data() + task / strips * pixels * channels + first,
                                        std::min(strip, channels - first),
                                        y.data() + task / strips * channels + first);
                           }
                         });
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
