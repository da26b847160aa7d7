#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/move/gather.hpp"
#include "tyke/ops/image/interpolation.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Samples each channel at the points of a grid, whose coordinates span [-1, 1] and start with the last axis.
struct GridSample {
  static constexpr OpId id{"GridSample"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;

  enum class PaddingMode : std::uint8_t { zeros, border, reflection };

  bool align_corners = false;
  Interpolation mode = Interpolation::linear;
  PaddingMode padding_mode = PaddingMode::zeros;
  double reach = 0;  ///< How far past an edge a point may lie before `border` padding moves it to the edge.

  void attributes(AttributeReader& read) {
    read("align_corners", align_corners);
    read("mode", mode, read.version() <= 16 ? "nearest|bilinear|bicubic" : "nearest|linear|cubic");
    read("padding_mode", padding_mode, "zeros|border|reflection");
  }

  static Status plan(Planner& planner) {
    const Shape& x = planner.shape(0);
    const Shape& grid = planner.shape(1);
    if (x.rank() < 3 || grid.rank() != x.rank() || grid[0] != x[0] ||
        grid.extent(x.rank() - 1) != x.rank() - 2) {
      return invalid("a grid of shape {} does not fit an input of shape {}", grid, x);
    }
    Shape shape{x[0], x[1]};
    shape.append(grid.axes(1, grid.rank() - 1));
    return planner.output(0, shape);
  }

  template <class T>
  Status run(Context& context) const {
    using Mix = detail::Mixing<T>;
    if (mode != Interpolation::nearest) {
      return Mix::run(context, Interpolator<typename Mix::Real>{*this, context, Mix::reals_per_element});
    }
    const typename Mix::Element zero{};
    return pick_nearest(context, detail::mover_for<T>(context.input(0).type()), &zero);
  }

 private:
  /// An element of a channel, and its share in a sample.
  struct Tap {
    std::int64_t index;
    double weight;
  };

  std::size_t taps_per_axis() const {
    return mode == Interpolation::nearest ? 1 : 2 * static_cast<std::size_t>(detail::filter_radius(mode));
  }

  /// Writes the distinct elements of an axis that a coordinate samples, and returns their number.
  std::size_t taps_on_axis(double coordinate, std::int64_t extent, Tap* taps) const {
    const auto size = static_cast<double>(extent);
    double at = align_corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
    if (mode == Interpolation::linear && at >= 0 &&
        at < size - 1) {  // the usual case, which needs no padding
      const auto below = static_cast<std::int64_t>(at);
      const double part = at - static_cast<double>(below);
      taps[0] = {below, 1 - part};
      taps[1] = {below + 1, part};
      return 2;
    }
    const std::int64_t period = std::max<std::int64_t>(2 * (align_corners ? extent - 1 : extent), 1);
    const double margin = align_corners ? 0 : 0.5;
    if (at < -margin || at > size - 1 + margin) {
      if (padding_mode == PaddingMode::border) at = std::clamp(at, -reach, std::max(size - 1, 0.0) + reach);
      if (padding_mode == PaddingMode::reflection) at = std::fmod(at, static_cast<double>(period));
    }
    if (extent == 0 || !(std::abs(at) < 2 * size + 2)) return 0;

    const bool nearest = mode == Interpolation::nearest;
    const auto first =
        static_cast<std::int64_t>(nearest ? std::rint(at) : std::floor(at)) + 1 - detail::filter_radius(mode);
    std::size_t count = 0;
    for (std::int64_t tap = first; tap < first + static_cast<std::int64_t>(taps_per_axis()); ++tap) {
      std::int64_t index = tap;
      if (tap < 0 || tap >= extent) {
        if (padding_mode == PaddingMode::zeros) continue;
        const std::int64_t turn = (tap % period + period) % period;
        const std::int64_t reflected = turn < extent ? turn : period - turn - (align_corners ? 0 : 1);
        index =
            padding_mode == PaddingMode::border ? std::clamp<std::int64_t>(tap, 0, extent - 1) : reflected;
      }
      std::size_t slot = 0;
      while (slot < count && taps[slot].index != index) ++slot;
      if (slot == count) taps[count++] = {index, 0};
      taps[slot].weight += nearest ? 1 : detail::filter_weight(mode, static_cast<double>(tap) - at, -0.75);
    }
    return count;
  }

  /// The same for a point, which samples each combination of its axes' taps.
  [[gnu::noinline]] std::size_t taps_at_point(const double* point, const Shape& x, Tap* taps) const {
    std::size_t count = 1;
    taps[0] = {0, 1};
    for (std::size_t axis = 2; axis < x.rank(); ++axis) {
      std::array<Tap, 4> along;
      const std::size_t factor = taps_on_axis(point[x.rank() - 1 - axis], x[axis], along.data());
      for (std::size_t i = count; i-- > 0;) {
        const Tap outer = taps[i];
        for (std::size_t j = 0; j < factor; ++j) {
          taps[i * factor + j] = {outer.index * x[axis] + along[j].index, outer.weight * along[j].weight};
        }
      }
      count *= factor;
    }
    return count;
  }

  [[gnu::noinline]] Status pick_nearest(Context& context, const detail::Mover& mover,
                                        const void* zero) const {
    const In<> x = context.input(0);
    const Out<> y = context.output(0);
    const std::size_t points = y.shape().count(2);
    TYKE_ASSIGN(const double* point, detail::read_as<double>(context, context.input(1)));
    TYKE_ASSIGN(std::int64_t* const picks, context.scratch<std::int64_t>(points));
    for (std::size_t image = 0; image < x.shape().extent(0); ++image) {
      for (std::size_t i = 0; i < points; ++i, point += x.shape().rank() - 2) {
        Tap tap{};
        picks[i] = taps_at_point(point, x.shape(), &tap) == 0 ? -1 : tap.index;
      }
      detail::gather_runs(context, mover, mover.at(x.data(), image * x.shape().count(1)),
                          mover.at(y.data(), image * y.shape().count(1)), {picks, points, 1},
                          x.shape().extent(1), x.shape().count(2), zero);
    }
    return {};
  }

  /// Finds the taps of a block of points once, and applies them to every channel.
  template <class Real>
  struct Interpolator {
    static constexpr std::size_t most_points = 128;

    const GridSample& op;
    Context& context;
    std::size_t parts;  ///< The reals in an element.

    Status operator()(const Real* input, Real* output) const {
      const Shape& x = context.input(0).shape();
      const std::size_t channels = x.extent(1);
      const std::size_t plane = x.count(2);
      const std::size_t points = context.output(0).shape().count(2);
      std::size_t most_taps = 1;
      for (std::size_t axis = 2; axis < x.rank(); ++axis) {
        most_taps *= std::clamp<std::size_t>(x.extent(axis), 1, op.taps_per_axis());
      }
      const std::size_t block = std::clamp<std::size_t>(8 * most_points / most_taps, 1, most_points);
      const std::size_t blocks = detail::ceil_div(points, block);
      TYKE_ASSIGN(const double* const grid, detail::read_as<double>(context, context.input(1)));
      TYKE_ASSIGN(Tap* const all_taps, context.scratch<Tap>(block * most_taps * context.concurrency()));

      const auto task = [&](std::size_t begin, std::size_t end, std::size_t worker) {
        Tap* const taps = all_taps + worker * block * most_taps;
        std::array<std::size_t, most_points + 1> starts{};
        for (; begin < end; ++begin) {
          const std::size_t image = begin / blocks;
          const std::size_t first = begin % blocks * block;
          const std::size_t count = std::min(block, points - first);
          for (std::size_t i = 0; i < count; ++i) {
            const double* const point = grid + (image * points + first + i) * (x.rank() - 2);
            starts[i + 1] = starts[i] + op.taps_at_point(point, x, taps + starts[i]);
          }
          for (std::size_t channel = image * channels; channel < (image + 1) * channels; ++channel) {
            mix(input + channel * plane * parts, output + (channel * points + first) * parts, taps,
                starts.data(), count);
          }
        }
      };
      context.parallel_for_until_stopped(x.extent(0) * blocks, block * most_taps * (channels + 8), task);
      return {};
    }

    void mix(const Real* channel, Real* samples, const Tap* taps, const std::size_t* starts,
             std::size_t count) const {
      for (std::size_t part = 0; part < parts; ++part) {
        const auto share = [&](const Tap& tap) {
          return channel[static_cast<std::size_t>(tap.index) * parts + part] * static_cast<Real>(tap.weight);
        };
        for (std::size_t i = 0; i < count; ++i) {
          const Tap* tap = taps + starts[i];
          const Tap* const end = taps + starts[i + 1];
          Real sum = 0;
          for (; end - tap >= 4; tap += 4)
            sum += (share(tap[0]) + share(tap[1])) + (share(tap[2]) + share(tap[3]));
          for (; tap != end; ++tap) sum += share(*tap);
          samples[i * parts + part] = sum;
        }
      }
    }
  };
};

/// From before the standard had it. With `border` padding it moves each tap to the edge, and not the point.
struct com_microsoft_GridSample {
  static constexpr OpId id{"GridSample", "com.microsoft"};
  struct Kernel : GridSample {
    Kernel() { reach = 1; }
  };
};

}  // namespace tyke::ops::inline TYKE_ISA
