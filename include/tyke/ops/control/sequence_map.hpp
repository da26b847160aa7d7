#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/control/body.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Runs `body` on the n-th item of each input sequence, and on the whole of each input tensor.
struct SequenceMap {
  static constexpr OpId id{"SequenceMap"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  const Subgraph* body = nullptr;

  void attributes(AttributeReader& read) { read("body", body); }

  struct State {};

  Status prepare(Preparer& preparer, State& /*state*/) const {
    return detail::check_body("body", body, preparer.input_count(), preparer.output_count());
  }

  Status run(Context& context) const {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    const std::size_t length = host->input(0).items().size();
    for (std::size_t i = 1; i < context.input_count(); ++i) {
      const Value& input = host->input(i);
      if (input.kind() == Value::Kind::sequence && input.items().size() != length) {
        return fail(Code::run_failed, "the sequences have different lengths, {} and {}", length,
                    input.items().size());
      }
    }

    std::vector<Value> arguments(context.input_count());
    std::vector<Value> results(context.output_count());
    std::vector<std::vector<Value>> sequences(results.size());
    for (std::size_t position = 0; position < length; ++position) {
      TYKE_TRY(host->count_trip());
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Value& input = host->input(i);
        arguments[i] = input.kind() == Value::Kind::sequence ? input.items()[position] : input;
      }
      TYKE_TRY(host->run_subgraph(*body, arguments, results));
      for (std::size_t i = 0; i < results.size(); ++i) {
        if (!context.output(i)) continue;
        if (results[i].kind() != Value::Kind::tensor ||
            results[i].element_type() != context.output(i).type()) {
          return invalid("output {} of the body must be a {} tensor", i, context.output(i).type());
        }
        sequences[i].push_back(std::exchange(results[i], {}));
      }
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      TYKE_TRY(host->set_output(i, Value::sequence(context.output(i).type(), std::move(sequences[i]))));
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
