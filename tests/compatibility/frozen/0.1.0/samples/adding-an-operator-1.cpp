#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Reverses the last axis.
struct Mirror {
  static constexpr OpId id{"Mirror"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  Status plan(Planner& planner) const {
    if (planner.shape(0).rank() == 0) return invalid("the input must have an axis");
    return planner.output(0, planner.shape(0));
  }

  template <class T>
  Status run(Context& context, In<T> x, Out<T> y) const;
};

}  // namespace tyke::ops::inline TYKE_ISA
