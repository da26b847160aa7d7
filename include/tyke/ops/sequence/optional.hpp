#pragma once

#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// An optional that holds the input, or nothing if that is omitted.
struct Optional {
  static constexpr OpId id{"Optional"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);

  static void attributes(AttributeReader& read) { read.ignore("type"); }  // it is the output's type

  static Status run(Context& context, In<> input) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    return host->set_output(0, input ? host->input(0) : Value());
  }
};

/// Whether the input is given, and is not an empty optional.
struct OptionalHasElement {
  static constexpr OpId id{"OptionalHasElement"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);

  static Status plan(Planner& planner) { return planner.output(0, {}); }

  static Status run(Context& context, In<> input, Out<bool> output) {
    TYKE_ASSIGN(const ValueHost* const host, context.values());
    output[0] = input && host->input(0).has_value();
    return {};
  }
};

/// What an optional holds. A tensor or sequence passes through.
struct OptionalGetElement {
  static constexpr OpId id{"OptionalGetElement"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  static Status run(Context& context) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    if (!host->input(0).has_value()) return fail(Code::run_failed, "the optional is empty");
    return host->set_output(0, host->input(0));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
