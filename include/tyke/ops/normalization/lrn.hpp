#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "tyke/compute/math/row.hpp"
#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// x / (bias + alpha / size * the sum of the squares over `size` neighbouring channels)^beta.
struct LRN {
  static constexpr OpId id{"LRN"};

  float alpha = 1e-4F;
  float beta = 0.75F;
  float bias = 1.0F;
  std::int64_t size = 1;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
    read("bias", bias);
    read("size", size);
  }

  Status plan(Planner& planner) const {
    if (size < 1) return invalid("'size' must be positive, not {}", size);
    if (planner.shape(0).rank() < 2)
      return invalid("the input must have a channel axis, but has shape {}", planner.shape(0));
    return planner.output(0, planner.shape(0));
  }

  template <class T>
  void run(Context& context, In<T> x, Out<T> y) const {
    const std::size_t channels = x.shape().extent(1);
    const std::size_t plane = x.shape().count(2);
    const auto before = static_cast<std::size_t>(std::min((size - 1) / 2, x.shape()[1]));
    const auto after = static_cast<std::size_t>(std::min(size / 2, x.shape()[1]));
    context.parallel_for_until_stopped(
        x.shape().count(0, 2), plane * (before + after + 1),
        [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
          for (std::size_t index = begin; index < end; ++index) {
            const std::size_t channel = index % channels;
            const std::size_t first = index - std::min(before, channel);
            const std::size_t last = index + std::min(after, channels - 1 - channel);
            T* const target = y.data() + index * plane;
            sum_squares(x.data() + first * plane, last - first + 1, plane, target);
            divide(x.data() + index * plane, plane, target);
          }
        });
  }

 private:
  template <class T>
  static void sum_squares(const T* x, std::size_t planes, std::size_t plane, T* sums) {
    using V = detail::RowStep<T>;
    const auto add_square = [](V sum, V values) { return detail::math::multiply_add(values, values, sum); };
    std::fill_n(sums, plane, T{0});
    for (std::size_t i = 0; i < planes; ++i)
      detail::transform_row(sums, plane, add_square, sums, x + i * plane);
  }

  /// Replaces the sums of squares in `y` with the results.
  template <class T>
  void divide(const T* x, std::size_t plane, T* y) const {
    namespace math = detail::math;
    using V = detail::RowStep<T>;
    const V weight = math::all<V>(static_cast<double>(alpha) / static_cast<double>(size));
    const auto formula = [weight, offset = math::all<V>(bias), power = static_cast<T>(beta)](V values,
                                                                                             V sums) {
      const V base = math::multiply_add(sums, weight, offset);
      if (power != T{0.75})
        return values / math::each_lane(base, [power](T lane) { return std::pow(lane, power); });
      const V root = math::sqrt(base);  // the usual power takes two roots, and no call of libm
      return values / (root * math::sqrt(root));
    };
    detail::transform_row(y, plane, formula, x, y);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
