#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/control/body.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Runs `body` up to M times while a condition holds. Without the input `cond`, the body's is ignored.
struct Loop {
  static constexpr OpId id{"Loop"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  const Subgraph* body = nullptr;

  void attributes(AttributeReader& read) { read("body", body); }

  struct State {
    std::size_t carried = 0;
  };

  Status prepare(Preparer& preparer, State& state) const {
    state.carried = std::max(preparer.input_count(), first_carried) - first_carried;
    if (preparer.output_count() < state.carried) {
      return invalid("{} outputs are too few for {} carried values", preparer.output_count(), state.carried);
    }
    return detail::check_body("body", body, first_carried + state.carried, 1 + preparer.output_count());
  }

  Status run(Context& context, const State& state, In<> trip_count, In<> cond) const {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    std::int64_t most_trips = std::numeric_limits<std::int64_t>::max();
    std::int64_t go_on = 1;
    Value condition;
    std::vector<Value> arguments(body->input_count);
    if (trip_count) {
      TYKE_ASSIGN(most_trips, detail::integer_scalar(trip_count));
    }
    if (cond) {
      TYKE_ASSIGN(go_on, detail::integer_scalar(cond));
      condition = host->input(1);
    } else {
      TYKE_ASSIGN(condition, scalar(*host, true));
    }
    for (std::size_t i = first_carried; i < arguments.size(); ++i) arguments[i] = host->take_input(i);

    std::vector<Value> results(body->outputs.size());
    std::vector<detail::TripStack> stacks(context.output_count() - state.carried, {0, 1});
    std::int64_t trip = 0;
    for (; trip < most_trips && go_on != 0; ++trip) {
      TYKE_TRY(host->count_trip());
      TYKE_ASSIGN(arguments[0], scalar(*host, trip));
      arguments[1] = condition;
      for (std::size_t i = 0; i < first_carried; ++i) give_declared_rank(i, arguments[i]);
      TYKE_TRY(host->hand_to_subgraph(*body, arguments, results));
      if (cond) {
        TYKE_ASSIGN(go_on, detail::integer_scalar(results[0].tensor().view()));
        condition = std::move(results[0]);
      }
      // A loop that only its trip count can end need not run up to the limit to be refused.
      if (trip == 0 && trip_count && go_on != 0 && (!cond || host->has_steady_condition(*body)))
        TYKE_TRY(host->check_trips(static_cast<std::uint64_t>(most_trips - 1)));
      for (std::size_t i = 0; i < context.output_count(); ++i) {
        Value result = std::exchange(results[1 + i], {});
        if (i < state.carried) {
          arguments[first_carried + i] = std::move(result);
        } else if (context.output(i)) {
          TYKE_TRY(stacks[i - state.carried].append(*host, static_cast<std::size_t>(trip), result));
        }
      }
    }

    for (std::size_t i = 0; i < context.output_count(); ++i) {
      if (i < state.carried) {
        TYKE_TRY(host->set_output(i, std::move(arguments[first_carried + i])));
      } else if (context.output(i)) {
        TYKE_ASSIGN(const Tensor stacked, stacks[i - state.carried].finish(*host, body->outputs[1 + i]));
        Shape filled = stacked.shape();
        filled[0] = trip;
        TYKE_TRY(host->set_output(i, detail::reshaped(stacked, filled)));
      }
    }
    return {};
  }

 private:
  static constexpr std::size_t first_carried = 2;  ///< Among the inputs of both the node and the body.

  /// The spec makes the counter and the condition scalars, but some exporters declare them with shape [1].
  void give_declared_rank(std::size_t input, Value& argument) const {
    if (input >= body->inputs.size()) return;
    const std::optional<Shape>& declared = body->inputs[input].shape;
    if (!declared || declared->rank() > 1 || declared->rank() == argument.tensor().shape().rank()) return;
    argument = detail::reshaped(argument.tensor(), declared->rank() == 1 ? Shape{1} : Shape{});
  }

  template <class T>
  static Result<Tensor> scalar(ValueHost& host, T value) {
    TYKE_ASSIGN(Tensor tensor, host.make_tensor(element_type_of<T>, {}));
    *static_cast<T*>(tensor.data()) = value;
    return tensor;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
