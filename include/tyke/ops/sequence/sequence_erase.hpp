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
    const auto items = host->input(0).items();
    TYKE_ASSIGN(const std::size_t erased, detail::sequence_position(position, items.size(), false));
    std::vector<Value> rest(items.size() - 1);
    for (std::size_t i = 0; i < rest.size(); ++i) rest[i] = items[i < erased ? i : i + 1];
    return host->set_output(0, Value::sequence(sequence.type(), std::move(rest)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
