#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Its input, which may also be a sequence or an optional.
struct Identity {
  static constexpr OpId id{"Identity"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  /// Leaves to `run` an empty optional, and the one shape that may stand for a value that is no tensor.
  static Status plan(Planner& planner) {
    const Shape& shape = planner.shape(0);
    const bool maybe_no_tensor = !planner.has_input(0) || (shape.rank() == 1 && shape[0] == 0);
    return maybe_no_tensor ? Status() : planner.alias(0, 0, shape);
  }

  static Status run(Context& context) {
    const Result<ValueHost*> values = context.values();
    return values.ok() ? (*values)->set_output(0, (*values)->input(0)) : context.allocate_output(0, {0});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
