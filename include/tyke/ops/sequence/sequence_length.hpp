#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The number of tensors in a sequence.
struct SequenceLength {
  static constexpr OpId id{"SequenceLength"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status plan(Planner& planner) { return planner.output(0, {}); }

  static Status run(Context& context, Out<int64> length) {
    TYKE_ASSIGN(const ValueHost* const host, context.values());
    length[0] = static_cast<int64>(host->input(0).items().size());
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
