#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"
#include "tyke/ops/sequence/position.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A sequence without one of its tensors, by default the last.
struct SequenceErase {
  static constexpr OpId id{"SequenceErase"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status run(Context& context, In<> sequence, In<> position) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    std::vector<Value> rest = host->take_input(0).take_items();
    TYKE_ASSIGN(const std::size_t erased, detail::sequence_position(position, rest.size(), false));
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(erased));
    return host->set_output(0, Value::sequence(sequence.type(), std::move(rest)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
