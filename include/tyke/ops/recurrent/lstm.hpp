#pragma once

#include <functional>

#include "tyke/ops/recurrent/driver.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A long short-term memory. Its gates are, in order: input, output, forget, candidate.
struct LSTM {
  static constexpr OpId id{"LSTM"};
  using Kernel = detail::Recurrent<LSTM>;
  static constexpr detail::GateActivation default_activations[]{{detail::GateActivation::Kind::sigmoid},
                                                                {detail::GateActivation::Kind::tanh},
                                                                {detail::GateActivation::Kind::tanh}};
  static constexpr detail::CellForm form{
      .gates = 4, .early_gates = 4, .default_activations = default_activations};

  RecurrentLayer layer{};
  bool input_forget = false;  ///< The forget gate is one minus the input gate.

  void attributes(AttributeReader& read) {
    layer.attributes(read);
    read("input_forget", input_forget);
  }

  template <class Real>
  Status advance(const detail::RecurrentStep<Real>& step) const {
    TYKE_TRY(step.add_state());
    for (std::size_t row = 0; row < step.batch; ++row) {
      if (step.active(row)) advance_row(step, row);
    }
    return {};
  }

 private:
  template <class Real>
  void advance_row(const detail::RecurrentStep<Real>& step, std::size_t row) const {
    using V = detail::RowStep<Real>;
    enum Gate : std::uint8_t { input, output, forget, candidate };
    const std::size_t size = step.size;
    Real* const cell = step.cell + row * size;
    Real* const hidden = step.hidden + row * size;
    const auto open = [&](Gate gate) {
      if (step.peepholes != nullptr)
        step.add_product(step.peepholes + gate * size, cell, step.gate(row, gate));
      step.activate(0, step.gate(row, gate));
    };
    open(input);
    if (!input_forget) open(forget);
    step.activate(1, step.gate(row, candidate));
    const auto remember = [this](V admitted, V kept, V fresh, V old) {
      return (input_forget ? V(Real{1}) - admitted : kept) * old + admitted * fresh;
    };
    detail::transform_row(cell, size, remember, step.gate(row, input), step.gate(row, forget),
                          step.gate(row, candidate), cell);
    open(output);
    detail::activate_gates(step.activations[2], detail::math::top<Real>, cell, hidden, size);
    detail::transform_row(hidden, size, std::multiplies{}, hidden, step.gate(row, output));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
