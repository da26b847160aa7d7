#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// GroupNormalization with the channels last, and a scale and a bias for each of them.
struct tyke_ChannelsLastNorm {
  static constexpr OpId id{"ChannelsLastNorm", "tyke"};
  static constexpr std::size_t in_place_input = 0;

  float epsilon = 1e-5F;
  std::int64_t num_groups = 0;

  void attributes(AttributeReader& read) {
    read("epsilon", epsilon);
    read("num_groups", num_groups);
  }

  Status plan(Planner& planner) const {
    const Shape& x = planner.shape(0);
    if (x.rank() < 3) return invalid("the input needs a batch, a spatial and a channel axis");
    if (planner.shape(1) != Shape{x.back()} || planner.shape(2) != Shape{x.back()})
      return invalid("the scale and the bias must have shape [{}]", x.back());
    if (num_groups < 1 || x.back() % num_groups != 0)
      return invalid("{} channels do not form {} equal groups", x.back(), num_groups);
    return planner.output(0, x);
  }

  Status run(Context& context, In<float> x, In<float> scale, In<float> bias, Out<float> y) const {
    const std::size_t channels = scale.size();
    const std::size_t pixels = x.shape().count(1) / channels;
    TYKE_ASSIGN(Moments* const parts, context.scratch<Moments>(detail::ceil_div(pixels, block) * channels));
    TYKE_ASSIGN(float* const lists, context.scratch<float>(3 * channels));
    for (std::size_t first = 0; first < x.size(); first += pixels * channels) {
      const float* const image = x.data() + first;
      context.parallel_for(detail::ceil_div(pixels, block), block * channels,
                           [&](std::size_t begin, std::size_t end, std::size_t) {
                             for (std::size_t i = begin; i < end; ++i)
                               measure(image + i * block * channels, std::min(block, pixels - i * block),
                                       channels, parts + i * channels);
                           });
      join(parts, pixels, scale, bias, lists);
      context.parallel_for(pixels, channels, [&](std::size_t begin, std::size_t end, std::size_t) {
        const auto normalize = [](Floats value, Floats mean, Floats factor, Floats term) {
          return xsimd::fma(value - mean, factor, term);
        };
        for (std::size_t i = begin * channels; i < end * channels; i += channels)
          detail::transform_row(y.data() + first + i, channels, normalize, image + i, lists, lists + channels,
                                lists + 2 * channels);
      });
    }
    return {};
  }

 private:
  using Floats = detail::Batch<float>;
  static constexpr std::size_t block = 64;  // pixels

  /// Of one channel in one block.
  struct Moments {
    double mean;
    double squares;  ///< Of the distances from the mean.
  };

  /// In double, where no square of a float overflows. Distances from the first pixel keep the sums small.
  static void measure(const float* x, std::size_t pixels, std::size_t channels, Moments* moments) {
    const auto measure_some = [&]<std::size_t count>(std::size_t first) {
      double sums[count]{};
      double squares[count]{};
      for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        for (std::size_t i = 0; i < count; ++i) {
          const double distance = double{x[pixel * channels + first + i]} - double{x[first + i]};
          sums[i] += distance;
          squares[i] += distance * distance;
        }
      }
      for (std::size_t i = 0; i < count; ++i) {
        const double shift = sums[i] / static_cast<double>(pixels);
        moments[first + i] = {x[first + i] + shift, squares[i] - shift * sums[i]};
      }
    };
    std::size_t first = 0;
    for (; first + 8 <= channels; first += 8) measure_some.template operator()<8>(first);
    for (; first < channels; ++first) measure_some.template operator()<1>(first);
  }

  /// Writes each channel's mean, then its factor, and then its term.
  void join(const Moments* parts, std::size_t pixels, In<float> scale, In<float> bias, float* lists) const {
    const std::size_t channels = scale.size();
    const std::size_t members = channels / static_cast<std::size_t>(num_groups);
    for (std::size_t first = 0; first < channels; first += members) {
      const auto mean_of = [&](auto term) {
        double sum = 0;
        for (std::size_t pixel = 0; pixel < pixels; pixel += block) {
          const auto count = static_cast<double>(std::min(block, pixels - pixel));
          for (std::size_t i = first; i < first + members; ++i)
            sum += term(parts[pixel / block * channels + i], count);
        }
        return sum / static_cast<double>(pixels * members);
      };
      const double mean = mean_of([](const Moments& part, double count) { return part.mean * count; });
      const double variance = mean_of([mean](const Moments& part, double count) {
        return part.squares + (part.mean - mean) * (part.mean - mean) * count;
      });
      for (std::size_t i = first; i < first + members; ++i) {
        const double factor = scale[i] / std::sqrt(variance + epsilon);
        lists[i] = static_cast<float>(mean);
        lists[channels + i] = static_cast<float>(factor);
        lists[2 * channels + i] = static_cast<float>(bias[i] + (lists[i] - mean) * factor);
      }
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
