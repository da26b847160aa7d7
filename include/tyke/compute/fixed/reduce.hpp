#pragma once

// Pools, which also serve as reductions, Softmax and ArgMax.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyke/compute/fixed/finish.hpp"
#include "tyke/compute/fixed/window.hpp"

namespace tyke::detail::inline TYKE_ISA::fixed {

/// The places along an axis that count towards an average: those of the input, and perhaps of the padding.
struct Counted {
  std::int32_t first;
  std::int32_t last;

  std::int32_t taps(const Window::Axis& axis, std::int32_t position) const {
    std::int32_t count = 0;
    for (std::int32_t tap = 0; tap < axis.taps; ++tap)
      count += axis.place(position, tap) >= first && axis.place(position, tap) < last;
    return count;
  }
};

/// Folds each window. `Fold` is one of the three structs below.
template <const Window& Shape, class Fold, class T>
[[gnu::noinline, gnu::flatten]] void pool(const T* x, T* y, const Fold fold) {
  static constexpr const Window& window = Shape;
  constexpr bool by_rows = window.taps() > 64;  // which keeps a long sum precise
  for (Pixel pixel; pixel.image < window.batch; pixel.advance(window), y += window.channels) {
    const float share = fold.share(window, pixel);
    for_lanes(window.channels, [&](auto lanes, std::size_t channel) {
      auto totals = fold.start(lanes);
      for (std::int32_t i = 0; i < window.rows.taps; ++i) {
        const std::int32_t row = window.rows.place(pixel.row, i);
        auto of_row = by_rows ? fold.start(lanes) : totals;
        for (std::int32_t j = 0;
             (window.rows.stays_inside() || window.rows.holds(row)) && j < window.columns.taps; ++j) {
          const std::int32_t column = window.columns.place(pixel.column, j);
          if (window.columns.stays_inside() || window.columns.holds(column))
            of_row = fold.join(
                of_row,
                fold.term(load<decltype(totals)>(x + window.offset(pixel.image, row, column) + channel)));
        }
        totals = by_rows ? fold.join(totals, of_row) : of_row;
      }
      store(fold.result(totals, share), y + channel);
    });
  }
}

template <class T>
struct Maximum {
  static float share(const Window& /*window*/, Pixel /*pixel*/) { return 1; }
  template <class V>
  static auto start(V /*lanes*/) {
    return std::conditional_t<Byte<T>, WordsLike<V>, V>(math::bottom<T>);
  }
  static auto term(auto x) { return x; }
  template <class V>
  static V join(V a, V b) {
    using std::max;
    if constexpr (Byte<T>) {
      return max(a, b);
    } else {
      if constexpr (Scalar<V>) return a >= b || math::is_nan(a) ? a : b;
      return math::max(a, b);
    }
  }
  static auto result(auto totals, float /*share*/) { return totals; }
};

/// A sum times `factor`, over the number of taps that count, or over 1 if none does.
struct Average {
  Counted rows;
  Counted columns;
  float factor = 1;

  float share(const Window& window, Pixel pixel) const {
    const std::int32_t taps = rows.taps(window.rows, pixel.row) * columns.taps(window.columns, pixel.column);
    return factor / static_cast<float>(std::max<std::int32_t>(taps, 1));
  }
  template <class V>
  static V start(V /*lanes*/) {
    return V(0);
  }
  static auto term(auto x) { return x; }
  static auto join(auto a, auto b) { return a + b; }
  static auto result(auto totals, float share) { return totals * share; }
};

/// The same of quantised bytes. The factor is their scale over the result's.
struct CodeAverage : Average {
  std::int32_t zero;
  CodeRange range;

  template <class V>
  static WordsLike<V> start(V /*lanes*/) {
    return 0;
  }
  auto term(auto x) const { return x - zero; }
  auto result(auto totals, float share) const { return range.of_scaled(totals, share); }
};

/// A tensor as [outer, length, inner].
struct Lines {
  std::size_t outer;
  std::size_t length;
  std::size_t inner;
};

/// Along the middle axis. `y` may be `x`.
template <Lines Shape, bool Logarithm>
[[gnu::noinline, gnu::flatten]] void softmax(const float* x, float* y) {
  constexpr std::size_t step = Shape.inner;
  for (std::size_t line = 0; line < Shape.outer * step; ++line) {
    const float* const from = x + line / step * Shape.length * step + line % step;
    float* const to = y + (from - x);
    float peak = from[0];
    for (std::size_t i = 1; i < Shape.length; ++i) peak = math::at_least(peak, from[i * step]);
    float sum = 0;
    const auto exponentiate = [&]<class V>(V, std::size_t i) {
      const V lowered = load<V>(from + i * step) - peak;
      const V power = math::exp_nonpositive(lowered);
      store(Logarithm ? lowered : power, to + i * step);
      if constexpr (Scalar<V>) {
        sum += power;
      } else {
        sum += add_up_lanes(power);
      }
    };
    if constexpr (step == 1) {
      for_lanes(Shape.length, exponentiate);
    } else {
      for (std::size_t i = 0; i < Shape.length; ++i) exponentiate(0.0F, i);
    }
    const float total = Logarithm ? math::log(sum) : 1 / sum;
    for (std::size_t i = 0; i < Shape.length; ++i)
      to[i * step] = Logarithm ? to[i * step] - total : to[i * step] * total;
  }
}

/// The index of the first largest element along the middle axis. NaN beats every number.
template <Lines Shape, class T>
[[gnu::noinline]] void arg_max(const T* x, std::int64_t* y) {
  constexpr std::size_t step = Shape.inner;
  for (std::size_t line = 0; line < Shape.outer * step; ++line) {
    const T* const from = x + line / step * Shape.length * step + line % step;
    std::size_t best = 0;
    for (std::size_t i = 1; i < Shape.length && !math::is_nan(from[best * step]); ++i) {
      if (!(from[i * step] <= from[best * step])) best = i;
    }
    y[line] = static_cast<std::int64_t>(best);
  }
}

}  // namespace tyke::detail::inline TYKE_ISA::fixed
