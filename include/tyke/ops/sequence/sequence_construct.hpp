#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The sequence of its inputs.
struct SequenceConstruct {
  static constexpr OpId id{"SequenceConstruct"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status run(Context& context) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    std::vector<Value> items(context.input_count());
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!context.input(i)) return invalid("input {} is omitted", i);
      items[i] = host->input(i);
    }
    return host->set_output(0, Value::sequence(context.input(0).type(), std::move(items)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
