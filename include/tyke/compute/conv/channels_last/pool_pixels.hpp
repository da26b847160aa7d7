#pragma once

// Pooling with the channels last. The input is read where it lies, and padding is never visited.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/conv/channels_last/layout.hpp"
#include "tyke/compute/conv/pool.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Pools by `How`, which has an `Element`, a vector `Totals` of `width` of them, and:
///
///     Totals start();
///     Totals fold(Totals, const Element*, count);
///     void store(Totals, Element*, count, taps);
///
/// `count` is below `width` only if there are so few channels. `taps` is what an average divides by.
template <class How>
class PixelPool {
 public:
  using Element = typename How::Element;

  PixelPool(const How& how, const Window& window, std::size_t channels, bool count_padding)
      : how_(how), window_(window), channels_(channels), count_padding_(count_padding) {}

  Status run(Context& context, std::size_t batch, const Element* x, Element* y) const {
    const WindowAxis& along = window_.back();
    const std::size_t outer = window_.size() - 1;
    const std::size_t most_rows = window_.product(&WindowAxis::kernel, 0, outer);
    TYKE_ASSIGN(const Element** const table,
                context.scratch<const Element*>(most_rows * context.concurrency()));
    const auto width = static_cast<std::size_t>(along.output);
    const IndexRange interior{along.outputs_inside(0).first,
                              along.outputs_inside(static_cast<std::size_t>(along.kernel - 1)).last};
    const auto pool_pixels = [&](std::size_t pixel, std::size_t end, std::size_t worker) {
      const Element** const rows = table + worker * most_rows;
      while (pixel < end) {
        std::size_t count = 0;
        for_each_input_row(window_, outer, pixel / width, [&](std::size_t row) {
          rows[count++] = x + row * static_cast<std::size_t>(along.input) * channels_;
        });
        const auto down = static_cast<float>(averaged_taps(window_, outer, pixel / width, count_padding_));
        for (std::size_t at = pixel % width; at < width && pixel < end; ++at, ++pixel) {
          const bool whole = interior.contains(at);
          const IndexRange taps =
              whole ? IndexRange{0, static_cast<std::size_t>(along.kernel)} : along.taps_inside(at);
          const std::size_t across = whole ? taps.size() : along.averaged_taps(at, count_padding_);
          pool_pixel({{rows, count},
                      static_cast<std::size_t>(along.position(at, taps.first)) * channels_,
                      static_cast<std::size_t>(along.dilation) * channels_,
                      taps.size(),
                      std::max(down * static_cast<float>(across), 1.0F),
                      y + pixel * channels_});
        }
      }
    };
    context.parallel_for_until_stopped(batch * window_.outputs(), ceil_div(channels_ * window_.taps(), 8),
                                       pool_pixels);
    return {};
  }

 private:
  struct Pixel {
    std::span<const Element* const> rows;
    std::size_t first;  ///< The offset of the first tap in a row.
    std::size_t gap;
    std::size_t taps;  ///< In a row.
    float divisor;
    Element* target;
  };

  /// The last vectors overlap those before them.
  [[gnu::always_inline]] void pool_pixel(const Pixel& pixel) const {
    constexpr std::size_t width = How::width;
    if (channels_ <= width) return pool_vectors<1>(pixel, {0}, channels_);
    const std::size_t last = channels_ - width;
    if (last <= width) return pool_vectors<2>(pixel, {0, last}, width);
    for (std::size_t at = 0; at < channels_; at += 4 * width) {
      pool_vectors<4>(pixel,
                      {std::min(at, last), std::min(at + width, last), std::min(at + 2 * width, last),
                       std::min(at + 3 * width, last)},
                      width);
    }
  }

  template <std::size_t Vectors>
  [[gnu::always_inline]] void pool_vectors(const Pixel& pixel, std::array<std::size_t, Vectors> channels,
                                           std::size_t count) const {
    typename How::Totals totals[Vectors];
#pragma GCC unroll 4
    for (auto& total : totals) total = how_.start();
    for (const Element* row : pixel.rows) {
      for (std::size_t tap = 0, at = pixel.first; tap < pixel.taps; ++tap, at += pixel.gap) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v)
          totals[v] = how_.fold(totals[v], row + at + channels[v], count);
      }
    }
#pragma GCC unroll 4
    for (std::size_t v = 0; v < Vectors; ++v)
      how_.store(totals[v], pixel.target + channels[v], count, pixel.divisor);
  }

  How how_;
  const Window& window_;
  std::size_t channels_;
  bool count_padding_;
};

/// The attributes of the pools that keep channels last. Without `kernel_shape` the window is the whole image.
struct PoolSettings {
  AutoPad auto_pad = AutoPad::notset;
  bool average = false;
  bool ceil_mode = false;
  bool count_include_pad = false;
  Dims dilations{};
  Dims kernel_shape{};
  Dims pads{};
  Dims strides{};

  void attributes(AttributeReader& read) {
    read_window(read, *this);
    read("average", average);
    read("count_include_pad", count_include_pad);
  }

  [[gnu::noinline]] Status plan(Planner& planner, Window& window) const {
    constexpr std::size_t most_taps = 1024;  // so that a float holds their sum well
    Shape x = channels_first(planner.shape(0));
    if (x.rank() < 3) return invalid("the input needs a batch, a spatial and a channel axis");
    if (kernel_shape.empty()) {
      std::fill(x.begin() + 2, x.end(), 1);
      return planner.output(0, channels_last(x));
    }
    TYKE_TRY(slide_window(window_spec(*this), x.axes(2), window));
    TYKE_ASSIGN(const std::size_t taps, checked_count(Shape(kernel_shape)));
    if (taps > most_taps)
      return fail(Code::unsupported, "the kernel passes the limit of {} elements", most_taps);
    return planner.output(0, channels_last(window.shape(x[0], x[1])));
  }

  template <class How>
  Status slide(Context& context, const How& how, const Window& window, const TensorView& x,
               const TensorView& y) const {
    using Element = typename How::Element;
    return PixelPool(how, window, static_cast<std::size_t>(x.shape.back()), count_include_pad)
        .run(context, x.shape.extent(0), static_cast<const Element*>(x.data), static_cast<Element*>(y.data));
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
