#pragma once

#include <cstddef>

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"
#include "tyke/ops/sequence/position.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// One tensor of a sequence.
struct SequenceAt {
  static constexpr OpId id{"SequenceAt"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status run(Context& context) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    const auto items = host->input(0).items();
    TYKE_ASSIGN(const std::size_t position, detail::sequence_position(context.input(1), items.size(), false));
    return host->set_output(0, items[position]);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
