#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/control/body.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Runs one of two graphs, and gives its outputs.
struct If {
  static constexpr OpId id{"If"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  const Subgraph* then_branch = nullptr;
  const Subgraph* else_branch = nullptr;

  void attributes(AttributeReader& read) {
    read("then_branch", then_branch);
    read("else_branch", else_branch);
  }

  struct State {};

  Status prepare(Preparer& preparer, State& /*state*/) const {
    TYKE_TRY(detail::check_body("then_branch", then_branch, 0, preparer.output_count()));
    return detail::check_body("else_branch", else_branch, 0, preparer.output_count());
  }

  Status run(Context& context, In<> cond) const {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    TYKE_ASSIGN(const std::int64_t holds, detail::integer_scalar(cond));
    std::vector<Value> results(context.output_count());
    TYKE_TRY(host->run_subgraph(holds != 0 ? *then_branch : *else_branch, {}, results));
    for (std::size_t i = 0; i < results.size(); ++i) TYKE_TRY(host->set_output(i, std::move(results[i])));
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
