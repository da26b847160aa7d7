#pragma once

// Convolutions whose groups have one channel each. Weights are [taps, channels], in their stored type.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/fixed/finish.hpp"
#include "tyke/compute/fixed/window.hpp"
#include "tyke/compute/simd/word_lanes.hpp"
#include "tyke/core/shape.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

/// The pixels of a row that are computed together.
inline constexpr std::size_t depthwise_pixels = has_vectors ? 7 : 1;

/// Its scratch has the addresses of the pixels under those windows, their sums, and one pixel of padding.
template <class X>
struct DepthwisePlan {
  std::size_t sums_at;
  std::size_t padding_at;
  std::size_t bytes;

  explicit constexpr DepthwisePlan(const Window& window)
      : sums_at(round_up(depthwise_pixels * window.taps() * sizeof(X*), sizeof(Floats))),
        padding_at(sums_at + depthwise_pixels * window.channels * 4),
        bytes(padding_at + window.channels * sizeof(X)) {}
};

template <class X, class Weight>
class Depthwise {
 public:
  using Sum = std::conditional_t<Byte<X>, std::int32_t, float>;

  /// `zero` is what the padding holds.
  [[gnu::noinline]] static void run(const Window& window, const X* x, X zero, const Weight* weights,
                                    std::byte* scratch, Finish<Sum> finish) {
    const DepthwisePlan<X> plan(window);
    const Work work{reinterpret_cast<const X**>(scratch), weights,
                    reinterpret_cast<Sum*>(scratch + plan.sums_at), window.channels, window.taps()};
    X* const padding = reinterpret_cast<X*>(scratch + plan.padding_at);
    std::fill_n(padding, window.channels, zero);
    const Window::Axis columns = window.columns;
    const bool slides = has_vectors && window.channels >= width && columns.dilation == 1 &&
                        columns.stride <= 2 && (columns.taps == 3 || columns.taps == 5);
    std::size_t done = 0;
    for (Pixel pixel; pixel.image < window.batch; pixel.advance(window)) {
      const X** place = work.pixels;
      for (std::int32_t i = 0; i < window.rows.taps; ++i) {
        const std::int32_t row = window.rows.place(pixel.row, i);
        const X* const line = window.rows.holds(row) ? x + window.offset(pixel.image, row, 0) : nullptr;
        const auto add = [&](std::int32_t column) {
          *place++ = line != nullptr && columns.holds(column)
                         ? line + static_cast<std::size_t>(column) * work.channels
                         : padding;
        };
        for (std::int32_t j = 0; slides && j < (count - 1) * columns.stride + columns.taps; ++j)
          add(columns.place(pixel.column, j));
        for (std::int32_t j = 0; !slides && j < count * columns.taps; ++j)
          add(columns.place(pixel.column + j % count, j / count));
      }
      sum_windows(work, slides ? columns.taps : 1, slides ? columns.stride : 1);
      const std::int32_t made = std::min(count, columns.output - pixel.column);
      finish(work.sums, work.channels, done, static_cast<std::size_t>(made));
      done += static_cast<std::size_t>(made);
      pixel.column += made - 1;
    }
  }

 private:
  using Sums = std::conditional_t<Byte<X>, Words, Floats>;
  static constexpr auto count = static_cast<std::int32_t>(depthwise_pixels);

  struct Work {
    const X** pixels;
    const Weight* weights;
    Sum* sums;
    std::size_t channels;
    std::size_t taps;
  };

  static void sum_windows(const Work& work, [[maybe_unused]] std::int32_t run,
                          [[maybe_unused]] std::int32_t stride) {
    if constexpr (has_vectors) {
      if (run == 3) return stride == 1 ? slide<Sums, 1, 3, 1>(work) : slide<Sums, 1, 3, 2>(work);
      if (run == 5) return stride == 1 ? slide<Sums, 1, 5, 1>(work) : slide<Sums, 1, 5, 2>(work);
    }
    constexpr std::size_t vectors = has_vectors ? 1 : 4;
    work.channels >= vectors* width ? slide<Sums, vectors, 1, 1>(work) : slide<Sum, 1, 1, 1>(work);
  }

  template <class V>
  [[gnu::always_inline]] static V multiply_add(V x, V weight, V sum) {
    if constexpr (Byte<X> && !Scalar<V>) {
      return add_pair_products(sum, x, weight);
    } else if constexpr (Byte<X>) {
      return x * weight + sum;
    } else {
      return math::multiply_add(x, weight, sum);
    }
  }

  /// Takes `Run` neighbouring taps at a time, so that it loads each pixel under them once. The last channels
  /// overlap those before.
  template <class V, std::size_t Vectors, std::size_t Run, std::size_t Stride>
  [[gnu::noinline, gnu::flatten]] static void slide(const Work& given) {
    constexpr std::size_t strip = Vectors * width_of<V>;
    constexpr std::size_t span = (depthwise_pixels - 1) * Stride + Run;
    const Work work = given;
    for (std::size_t next = 0; next < work.channels; next += strip) {
      const std::size_t first = std::min(next, work.channels - strip);
      V totals[depthwise_pixels * Vectors];
#pragma GCC unroll 8
      for (V& total : totals) total = V(0);
      const Weight* weights = work.weights + first;
      const X* const* const end = work.pixels + work.taps / Run * span;
      for (const X* const* pixels = work.pixels; pixels != end;
           pixels += span, weights += Run * work.channels) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < Vectors; ++v) {
          V factors[Run];
#pragma GCC unroll 5
          for (std::size_t tap = 0; tap < Run; ++tap) {
            factors[tap] = load<V>(weights + tap * work.channels + v * width_of<V>);
            if constexpr (Byte<X> && !Scalar<V>)
              factors[tap] &= 0xFFFF;  // the second of each pair adds nothing
          }
#pragma GCC unroll 17
          for (std::size_t column = 0; column < span; ++column) {
            const V value = load<V>(pixels[column] + first + v * width_of<V>);
#pragma GCC unroll 5
            for (std::size_t tap = 0; tap < Run; ++tap) {
              const std::size_t pixel = (column - tap) / Stride;
              if (column >= tap && (column - tap) % Stride == 0 && pixel < depthwise_pixels)
                totals[pixel * Vectors + v] = multiply_add(value, factors[tap], totals[pixel * Vectors + v]);
            }
          }
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < depthwise_pixels * Vectors; ++i)
        store(totals[i], work.sums + i / Vectors * work.channels + first + i % Vectors * width_of<V>);
    }
  }
};

}  // namespace tyke::detail::inline TYKE_ISA::fixed
