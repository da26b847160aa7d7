#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"
#include "tyke/ops/sequence/position.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A sequence with one more tensor, by default at its end.
struct SequenceInsert {
  static constexpr OpId id{"SequenceInsert"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status run(Context& context, In<> sequence, In<> tensor, In<> position) {
    if (tensor.type() != sequence.type()) {
      return invalid("a {} tensor cannot join a sequence of {}", tensor.type(), sequence.type());
    }
    TYKE_ASSIGN(ValueHost* const host, context.values());
    const auto items = host->input(0).items();
    TYKE_ASSIGN(const std::size_t inserted, detail::sequence_position(position, items.size(), true));
    std::vector<Value> all(items.size() + 1);
    for (std::size_t i = 0; i < items.size(); ++i) all[i < inserted ? i : i + 1] = items[i];
    all[inserted] = host->input(1);
    return host->set_output(0, Value::sequence(sequence.type(), std::move(all)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
