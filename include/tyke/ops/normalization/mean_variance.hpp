#pragma once

#include <cmath>
#include <cstddef>

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/compute/reduce/reduce.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// (x - mean) / (standard deviation + epsilon), over any set of axes.
struct MeanVarianceNormalization {
  static constexpr OpId id{"MeanVarianceNormalization"};
  static constexpr bool in_place = true;

  Dims axes{0, 2, 3};
  float epsilon = 1e-9F;
  bool normalize_variance = true;  ///< Only the experimental form, before opset 9, can turn it off.

  struct Plan {
    detail::AxisSet axes;
  };

  void attributes(AttributeReader& read) {
    read("axes", axes);
    read("epsilon", epsilon);
    read("normalize_variance", normalize_variance);
    bool across_channels = false;
    read("across_channels", across_channels);
    if (across_channels) axes = {0, 1, 2, 3};
  }

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_ASSIGN(plan.axes, detail::axes_or_all(axes, planner.shape(0).rank()));
    return planner.output(0, planner.shape(0));
  }

  template <class T>
  Status run(Context& context, const Plan& plan, In<T> x, Out<T> y) const {
    using Total = detail::SumOf<T>;
    using Squares = detail::SumOf<T, detail::term::Square>;
    TensorView statistic{x.type(), detail::reduced_shape(x.shape(), plan.axes, true)};
    TYKE_ASSIGN(statistic.data, context.scratch<T>(statistic.size()));

    detail::reduce<Total>(context, nullptr, x, plan.axes, statistic, [](const Total& sum, std::size_t count) {
      return static_cast<T>(sum.result() / static_cast<double>(count));
    });
    detail::map_elements<T>(context, [](T value, T mean) { return value - mean; }, y, x, statistic);
    if (!normalize_variance) return {};
    detail::reduce<Squares>(context, nullptr, y, plan.axes, statistic,
                            [this](const Squares& sum, std::size_t count) {
                              return static_cast<T>(std::sqrt(sum.result() / static_cast<double>(count)) +
                                                    static_cast<double>(epsilon));
                            });
    detail::map_elements<T>(context, [](T value, T deviation) { return value / deviation; }, y, y, statistic);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
