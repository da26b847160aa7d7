#pragma once

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The number of elements.
struct Size {
  static constexpr OpId id{"Size"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status plan(Planner& planner) { return planner.output(0, {}); }

  static void run(Context& /*context*/, In<> data, Out<int64> size) {
    size[0] = static_cast<int64>(data.size());
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
