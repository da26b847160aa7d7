#pragma once

// One step of a long short-term memory. Its gates are, in order: input, output, forget, candidate.

#include <cstddef>
#include <cstdint>
#include <functional>

#include "tyke/ops/recurrent/driver.hpp"

namespace tyke::detail::inline TYKE_ISA {

inline constexpr GateActivation lstm_activations[]{
    {GateActivation::Kind::sigmoid}, {GateActivation::Kind::tanh}, {GateActivation::Kind::tanh}};
inline constexpr CellForm lstm_form{.gates = 4, .early_gates = 4, .default_activations = lstm_activations};

template <class Real>
void advance_lstm_row(const RecurrentStep<Real>& step, std::size_t row, bool input_forget) {
  using V = RowStep<Real>;
  enum Gate : std::uint8_t { input, output, forget, candidate };
  const std::size_t size = step.size;
  Real* const cell = step.cell + row * size;
  Real* const hidden = step.hidden + row * size;
  const auto open = [&](Gate gate) {
    if (step.peepholes != nullptr) step.add_product(step.peepholes + gate * size, cell, step.gate(row, gate));
    step.activate(0, step.gate(row, gate));
  };
  open(input);
  if (!input_forget) open(forget);
  step.activate(1, step.gate(row, candidate));
  const auto remember = [input_forget](V admitted, V kept, V fresh, V old) {
    return (input_forget ? V(Real{1}) - admitted : kept) * old + admitted * fresh;
  };
  transform_row(cell, size, remember, step.gate(row, input), step.gate(row, forget),
                step.gate(row, candidate), cell);
  open(output);
  activate_gates(step.activations[2], math::top<Real>, cell, hidden, size);
  transform_row(hidden, size, std::multiplies{}, hidden, step.gate(row, output));
}

/// With `input_forget`, the forget gate is one minus the input gate.
template <class Real>
Status advance_lstm(const RecurrentStep<Real>& step, bool input_forget) {
  TYKE_TRY(step.add_state());
  for (std::size_t row = 0; row < step.batch; ++row) {
    if (step.active(row)) advance_lstm_row(step, row, input_forget);
  }
  return {};
}

}  // namespace tyke::detail::inline TYKE_ISA
