#pragma once

// Where each output index along one axis of a resize reads its input.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/ops/image/interpolation.hpp"

namespace tyke::ops::inline TYKE_ISA {

enum class CoordinateTransform : std::uint8_t {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  align_corners,
  asymmetric,
  tf_half_pixel_for_nn,
  tf_crop_and_resize,
};

/// `by_scale` is the rule before opset 11: down where an axis grows, and up where it shrinks.
enum class NearestMode : std::uint8_t { round_prefer_floor, round_prefer_ceil, floor, ceil, by_scale };

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

/// The attributes of Resize that say how to sample. The defaults are the rules before opset 11.
struct ResizeSampling {
  ops::Interpolation mode = ops::Interpolation::nearest;
  ops::CoordinateTransform transform = ops::CoordinateTransform::asymmetric;
  ops::NearestMode nearest_mode = ops::NearestMode::by_scale;
  bool antialias = false;
  bool exclude_outside = false;
  float cubic_coeff_a = 0;
  float extrapolation_value = 0;
};

struct ResizeAxis {
  std::size_t input = 0;
  std::size_t output = 0;

  /// The scale is kept as a fraction, so that positions half way between two elements come out exactly.
  double numerator = 1;
  double denominator = 1;

  double roi_start = 0;
  double roi_end = 1;

  bool changes() const {
    return input != output || numerator != denominator || roi_start != 0 || roi_end != 1;
  }

  /// The output's extent before it is made whole.
  double scaled_extent() const { return static_cast<double>(input) * numerator / denominator; }

  /// Where output `index` lies in the input, or NaN if it is to be extrapolated.
  [[gnu::noinline]] double position(std::size_t index, ops::CoordinateTransform transform) const {
    using enum ops::CoordinateTransform;
    const auto x = static_cast<double>(index);
    const auto count = static_cast<double>(output);
    const double last = static_cast<double>(input) - 1;
    const double centre = (x + 0.5) * denominator / numerator;
    switch (transform) {
      case half_pixel:
        return centre - 0.5;
      case half_pixel_symmetric:
        return (x + 0.5 - count / 2) * denominator / numerator + last / 2;
      case pytorch_half_pixel:
        return output > 1 ? centre - 0.5 : 0;
      case align_corners:
        return output > 1 ? x * last / (count - 1) : 0;
      case asymmetric:
        return x * denominator / numerator;
      case tf_half_pixel_for_nn:
        return centre;
      case tf_crop_and_resize:
        break;
    }
    const double at = output > 1 ? (roi_start * (count - 1 - x) + roi_end * x) * last / (count - 1)
                                 : (roi_start + roi_end) * last / 2;
    return at >= 0 && at <= last ? at : std::nan("");
  }

  /// The input's element nearest to output `index`, or -1 if that is to be extrapolated.
  [[gnu::noinline]] std::int64_t nearest(std::size_t index, const ResizeSampling& sampling) const {
    using enum ops::NearestMode;
    if (!changes()) return static_cast<std::int64_t>(index);
    const double at = position(index, sampling.transform);
    if (std::isnan(at)) return -1;
    ops::NearestMode mode = sampling.nearest_mode;
    if (mode == by_scale) mode = numerator < denominator ? ceil : floor;
    const double below = std::floor(at);
    const double part = at - below;
    const bool up = mode == round_prefer_floor  ? part > 0.5
                    : mode == round_prefer_ceil ? part >= 0.5
                                                : mode == ceil && part > 0;
    return clamp(below + (up ? 1 : 0));
  }

  /// How much antialiasing widens the filter.
  double stretch(const ResizeSampling& sampling) const {
    return sampling.antialias ? std::max(denominator / numerator, 1.0) : 1;
  }

  /// The number of the input's elements that each output mixes.
  std::size_t taps(const ResizeSampling& sampling) const {
    return 2 * static_cast<std::size_t>(std::ceil(filter_radius(sampling.mode) * stretch(sampling)));
  }

  /// The elements that output `index` mixes, and their weights, which sum to 1. What lies outside repeats the
  /// edge.
  [[gnu::noinline]] void write_taps(std::size_t index, const ResizeSampling& sampling, std::size_t* sources,
                                    double* weights) const {
    const std::size_t count = taps(sampling);
    const double width = stretch(sampling);
    const double given = position(index, sampling.transform);
    const double at = std::isnan(given) ? 0 : given;
    double sum = 0;
    double tap = std::floor(at) - static_cast<double>(count) / 2 + 1;
    for (std::size_t i = 0; i < count; ++i, tap += 1) {
      sources[i] = static_cast<std::size_t>(clamp(tap));
      const bool excluded = sampling.exclude_outside && static_cast<double>(sources[i]) != tap;
      weights[i] = excluded ? 0 : filter_weight(sampling.mode, (tap - at) / width, sampling.cubic_coeff_a);
      sum += weights[i];
    }
    for (std::size_t i = 0; i < count && sum != 0; ++i) weights[i] /= sum;
  }

 private:
  std::int64_t clamp(double index) const {
    return static_cast<std::int64_t>(std::clamp(index, 0.0, static_cast<double>(input - 1)));
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
