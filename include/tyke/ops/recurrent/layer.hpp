#pragma once

// The attributes and shapes that RNN, GRU and LSTM share.

#include <array>
#include <limits>
#include <optional>

#include "tyke/core/operator.hpp"
#include "tyke/ops/recurrent/gate_activation.hpp"

namespace tyke::ops::inline TYKE_ISA {

enum class Direction : std::uint8_t { forward, reverse, bidirectional };

/// The attributes of every recurrent operator.
struct RecurrentLayer {
  std::optional<std::int64_t> hidden_size{};  ///< By default, what R implies.
  Direction direction = Direction::forward;
  std::int64_t layout = 0;
  float clip = std::numeric_limits<float>::infinity();
  std::span<const std::string_view> activations{};  ///< Empty for the operator's defaults.
  std::span<const float> activation_alpha{};
  std::span<const float> activation_beta{};

  [[gnu::noinline]] void attributes(AttributeReader& read) {
    read("hidden_size", hidden_size);
    read("direction", direction, "forward|reverse|bidirectional");
    if (read.version() >= 14) read("layout", layout);
    read("clip", clip);
    read("activations", activations);
    read("activation_alpha", activation_alpha);
    read("activation_beta", activation_beta);
    if (read.version() < 7) read.ignore("output_sequence");  // Y is given whenever the node names it
  }
};

}  // namespace tyke::ops::inline TYKE_ISA

namespace tyke::detail::inline TYKE_ISA {

/// The positions of the inputs. RNN and GRU end at `initial_h`.
enum RecurrentInput : std::uint8_t {
  sequence_input,
  input_weights,
  state_weights,
  gate_biases,
  sequence_lengths,
  initial_hidden,
  initial_cell,
  peephole_weights
};

/// What sets one recurrent operator apart, besides its step.
struct CellForm {
  std::size_t gates;
  std::size_t early_gates;  ///< These multiply the hidden state together; a gate after them does so apart.
  std::span<const GateActivation> default_activations;
  bool gates_by_column =
      false;  ///< W and R are [directions, depth, gates * hidden], not the standard's transpose.
};

struct RecurrentPlan {
  std::size_t steps;
  std::size_t batch;
  std::size_t inputs;
  std::size_t hidden;
  std::size_t directions;
  bool batch_first;
  std::array<std::array<GateActivation, 3>, 2> activations;  ///< For each direction.

  /// Rows of X, of Y, and of the first and last states.
  std::size_t input_row(std::size_t time, std::size_t entry) const {
    return batch_first ? entry * steps + time : time * batch + entry;
  }
  std::size_t output_row(std::size_t time, std::size_t direction, std::size_t entry) const {
    return batch_first ? input_row(time, entry) * directions + direction
                       : (time * directions + direction) * batch + entry;
  }
  std::size_t state_row(std::size_t direction, std::size_t entry) const {
    return batch_first ? entry * directions + direction : direction * batch + entry;
  }
};

inline Status choose_activations(const ops::RecurrentLayer& layer, const CellForm& form,
                                 RecurrentPlan& plan) {
  const std::size_t each = form.default_activations.size();
  const std::size_t given = layer.activations.size();
  // RNN's default list has two names even for one direction, and some exporters write it out.
  if (given != 0 && given != each * plan.directions && given != each * 2) {
    return invalid("the layer takes {} activations, not {}", each * plan.directions, given);
  }
  std::span<const float> alphas = layer.activation_alpha;
  std::span<const float> betas = layer.activation_beta;
  for (std::size_t i = 0; i < each * plan.directions; ++i) {
    TYKE_ASSIGN(plan.activations[i / each][i % each],
                given == 0 ? form.default_activations[i % each]
                           : take_gate_activation(layer.activations[i], alphas, betas));
  }
  return {};
}

[[gnu::noinline]] inline Status plan_recurrent(Planner& planner, const ops::RecurrentLayer& layer,
                                               const CellForm& form, RecurrentPlan& plan) {
  const Shape& x = planner.shape(sequence_input);
  const Shape& r = planner.shape(state_weights);
  if (x.rank() != 3 || r.rank() != 3) return invalid("X and R have shapes {} and {}, but need 3 axes", x, r);
  if (layer.layout != 0 && layer.layout != 1)
    return invalid("layout is {}, but must be 0 or 1", layer.layout);
  if (!(layer.clip >= 0)) return invalid("clip is {}, but must not be negative", layer.clip);
  const std::int64_t hidden = r[form.gates_by_column ? 1 : 2];
  if (layer.hidden_size.value_or(hidden) != hidden) {
    return invalid("hidden_size is {}, but R has shape {}", *layer.hidden_size, r);
  }
  const bool batch_first = layer.layout == 1;
  const std::int64_t steps = x[batch_first ? 1 : 0];
  const std::int64_t batch = x[batch_first ? 0 : 1];
  const std::int64_t directions = layer.direction == ops::Direction::bidirectional ? 2 : 1;
  const std::int64_t width = static_cast<std::int64_t>(form.gates) * hidden;
  const Shape state = batch_first ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
  const auto expect = [&](RecurrentInput input, std::string_view name, const Shape& shape) -> Status {
    if (!planner.has_input(input) || planner.shape(input) == shape) return {};
    return invalid("{} has shape {}, but must have {}", name, planner.shape(input), shape);
  };
  const auto weights = [&](std::int64_t depth) {
    return form.gates_by_column ? Shape{directions, depth, width} : Shape{directions, width, depth};
  };
  TYKE_TRY(expect(input_weights, "W", weights(x[2])));
  TYKE_TRY(expect(state_weights, "R", weights(hidden)));
  TYKE_TRY(expect(gate_biases, "B", {directions, 2 * width}));
  TYKE_TRY(expect(sequence_lengths, "sequence_lens", {batch}));
  TYKE_TRY(expect(initial_hidden, "initial_h", state));
  TYKE_TRY(expect(initial_cell, "initial_c", state));
  TYKE_TRY(expect(peephole_weights, "P", {directions, 3 * hidden}));
  TYKE_TRY(checked_count({steps, batch, directions, width}).status());

  const auto size = [](std::int64_t extent) { return static_cast<std::size_t>(extent); };
  plan = {size(steps), size(batch), size(x[2]), size(hidden), size(directions), batch_first, {}};
  TYKE_TRY(choose_activations(layer, form, plan));
  TYKE_TRY(planner.output(
      0, batch_first ? Shape{batch, steps, directions, hidden} : Shape{steps, directions, batch, hidden}));
  TYKE_TRY(planner.output(1, state));
  return planner.output(2, state);
}

}  // namespace tyke::detail::inline TYKE_ISA
