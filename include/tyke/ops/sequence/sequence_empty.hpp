#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A sequence of no tensors.
struct SequenceEmpty {
  static constexpr OpId id{"SequenceEmpty"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);

  static void attributes(AttributeReader& read) { read.ignore("dtype"); }  // it is the output's type

  static Status run(Context& context, Out<> output) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    return host->set_output(0, Value::sequence(output.type(), {}));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
