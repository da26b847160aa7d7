#pragma once

#include <cmath>
#include <cstddef>

#include "tyke/compute/elementwise/elementwise.hpp"
#include "tyke/compute/reduce/reduce.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// (x - mean) / (standard deviation + 1e-9), over any set of axes.
struct MeanVarianceNormalization {
  static constexpr OpId id{"MeanVarianceNormalization"};
  static constexpr bool in_place = true;

  Dims axes{0, 2, 3};

  struct Plan {
    detail::AxisSet axes;
  };

  void attributes(AttributeReader& read) { read("axes", axes); }

  Status plan(Planner& planner, Plan& plan) const {
    TYKE_ASSIGN(plan.axes, detail::axes_or_all(axes, planner.shape(0).rank()));
    return planner.output(0, planner.shape(0));
  }

  template <class T>
  static Status run(Context& context, const Plan& plan, In<T> x, Out<T> y) {
    using Total = detail::SumOf<T>;
    using Squares = detail::SumOf<T, detail::term::Square>;
    TensorView statistic{x.type(), detail::reduced_shape(x.shape(), plan.axes, true)};
    TYKE_ASSIGN(statistic.data, context.scratch<T>(statistic.size()));

    detail::reduce<Total>(context, nullptr, x, plan.axes, statistic, [](const Total& sum, std::size_t count) {
      return static_cast<T>(sum.result() / static_cast<double>(count));
    });
    detail::map_elements<T>(context, [](T value, T mean) { return value - mean; }, y, x, statistic);
    detail::reduce<Squares>(context, nullptr, y, plan.axes, statistic,
                            [](const Squares& sum, std::size_t count) {
                              return static_cast<T>(std::sqrt(sum.result() / static_cast<double>(count)) +
                                                    static_cast<double>(1e-9F));
                            });
    detail::map_elements<T>(context, [](T value, T deviation) { return value / deviation; }, y, y, statistic);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
