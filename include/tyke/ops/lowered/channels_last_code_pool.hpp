#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/compute/conv/channels_last/pool_pixels.hpp"
#include "tyke/compute/conv/channels_last/requantize.hpp"
#include "tyke/compute/conv/integer_conv.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// MaxPool of bytes with the channels last, or AveragePool between DequantizeLinear and QuantizeLinear. The
/// maximum needs no scales or zero points.
struct tyke_ChannelsLastCodePool {
  static constexpr OpId id{"ChannelsLastCodePool", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  using Plan = detail::Window;

  detail::PoolSettings settings{};

  void attributes(AttributeReader& read) { settings.attributes(read); }

  Status plan(Planner& planner, Plan& window) const {
    if (settings.kernel_shape.empty() && !settings.average) return invalid("a maximum needs kernel_shape");
    for (std::size_t input = 1; settings.average && input < 5; ++input) {
      if (!planner.has_input(input)) return invalid("an average needs both scales and both zero points");
      TYKE_TRY(detail::check_parameters(planner, {input}));
    }
    return settings.plan(planner, window);
  }

  Status run(Context& context, const Plan& window, In<uint8> x, In<float> x_scale, In<> x_zero,
             In<float> y_scale, In<> y_zero, Out<uint8> y) const {
    const uint8 flip = detail::ByteCodes(x).flip;
    if (!settings.average) return settings.slide(context, Maximum{flip}, window, x, y);
    const Mean mean{flip, detail::ByteCodes(x_zero)[0], x_scale[0], y_scale[0],
                    detail::CodeRange::of(y_zero)};
    if (!settings.kernel_shape.empty()) return settings.slide(context, mean, window, x, y);
    average_images(context, mean, x, y);
    return {};
  }

 private:
  struct Maximum {
    using Element = uint8;
    static constexpr std::size_t width = 16;
    using Totals [[gnu::vector_size(width)]] = uint8;
    uint8 flip;

    static Totals start() { return Totals{}; }
    Totals fold(Totals best, const uint8* x, std::size_t count) const {
      Totals codes{};
      count < width ? std::memcpy(&codes, x, count) : std::memcpy(&codes, x, width);
      codes ^= flip;
      return codes > best ? codes : best;
    }
    void store(Totals best, uint8* y, std::size_t count, float /*taps*/) const {
      best ^= flip;
      count < width ? std::memcpy(y, &best, count) : std::memcpy(y, &best, width);
    }
  };

  struct Mean {
    using Element = uint8;
    using Totals = detail::Batch<int32>;
    static constexpr std::size_t width = detail::lanes<float>;
    int32 flip;
    int32 zero;
    float x_scale;
    float y_scale;
    detail::CodeRange range;

    static Totals start() { return 0; }
    Totals fold(Totals sums, const uint8* x, std::size_t count) const {
      return sums + ((count < width ? detail::load_first_codes(x, count) : detail::load_codes<1>(x)) ^ flip) -
             zero;
    }
    void store(Totals sums, uint8* y, std::size_t count, float taps) const {
      store(xsimd::to_float(sums), y, count, taps);
    }
    void store(detail::Batch<float> sums, uint8* y, std::size_t count, float taps) const {
      const Totals codes = range.codes(sums / taps * x_scale / y_scale);
      count < width ? detail::store_first_codes(codes, y, count) : detail::store_codes<1>(codes, y);
    }
  };

  static void average_images(Context& context, const Mean& mean, In<uint8> x, Out<uint8> y) {
    constexpr std::size_t exact_pixels = std::size_t{1} << 23;  // whose sum fits 32 bits
    const auto channels = static_cast<std::size_t>(x.shape().back());
    const std::size_t pixels = x.size() / y.size();
    const std::size_t strips = detail::ceil_div(channels, Mean::width);
    context.parallel_for(
        x.shape().extent(0) * strips, 2 * pixels, [&](std::size_t begin, std::size_t end, std::size_t) {
          for (std::size_t task = begin; task < end; ++task) {
            const std::size_t first = task % strips * Mean::width;
            const uint8* const image = x.data() + task / strips * pixels * channels + first;
            detail::Batch<float> totals(0.0F);
            for (std::size_t start = 0; start < pixels; start += exact_pixels) {
              Mean::Totals sums(0);
              for (std::size_t pixel = start; pixel < std::min(start + exact_pixels, pixels); ++pixel)
                sums = mean.fold(sums, image + pixel * channels, channels - first);
              totals += xsimd::to_float(sums);
            }
            mean.store(totals, y.data() + task / strips * channels + first, channels - first,
                       static_cast<float>(std::max<std::size_t>(pixels, 1)));
          }
        });
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
