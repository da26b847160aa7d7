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
    std::vector<Value> all = host->take_input(0).take_items();
    TYKE_ASSIGN(const std::size_t inserted, detail::sequence_position(position, all.size(), true));
    all.insert(all.begin() + static_cast<std::ptrdiff_t>(inserted), host->input(1));
    return host->set_output(0, Value::sequence(sequence.type(), std::move(all)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
