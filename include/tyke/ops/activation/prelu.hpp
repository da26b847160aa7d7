#pragma once

#include "tyke/compute/elementwise/binary.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// slope * x below zero, and x elsewhere. The slope broadcasts to x.
struct PRelu {
  static constexpr OpId id{"PRelu"};
  static constexpr Dispatch dispatch = Dispatch::blockwise;
  static constexpr bool in_place = true;

  struct Plan {
    Shape slope;
  };

  static Status plan(Planner& planner, Plan& plan) {
    const Shape& x = planner.shape(0);
    plan.slope = planner.shape(1);
    // Before opset 7 brought NumPy's broadcasting, a list of slopes had one for each channel.
    if (planner.version() < 7 && plan.slope.rank() == 1 && x.rank() > 1 && plan.slope[0] == x[1]) {
      plan.slope = detail::aligned_at(plan.slope, 1, x.rank());
    } else if (planner.version() < 7 && plan.slope.count() == 1) {
      plan.slope = {};
    }
    if (!detail::broadcasts_to(plan.slope, x))
      return invalid("a slope of shape {} does not broadcast to {}", plan.slope, x);
    return planner.output(0, x);
  }

  template <detail::Lanes V>
  V operator()(V x, V slope) const {
    namespace math = detail::math;
    return math::select(x < math::all<V>(0), math::multiply(slope, x), x);
  }

  template <class T>
  void run(Context& context, const Plan& plan, In<T> x, In<T> slope, Out<T> y) const {
    detail::map_elements<T>(context, *this, y, x, TensorView{slope.type(), plan.slope, slope.view().data});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
