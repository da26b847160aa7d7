#pragma once

#include "tyke/ops/recurrent/driver.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// H = f(X W' + H R' + biases), at each step.
struct RNN {
  static constexpr OpId id{"RNN"};
  using Kernel = detail::Recurrent<RNN>;
  static constexpr detail::GateActivation default_activations[]{{detail::GateActivation::Kind::tanh}};
  static constexpr detail::CellForm form{
      .gates = 1, .early_gates = 1, .default_activations = default_activations};

  RecurrentLayer layer{};

  void attributes(AttributeReader& read) { layer.attributes(read); }

  template <class Real>
  Status advance(const detail::RecurrentStep<Real>& step) const {
    TYKE_TRY(step.add_state());
    for (std::size_t row = 0; row < step.batch; ++row) {
      if (!step.active(row)) continue;
      detail::activate_gates(step.activations[0], step.clip, step.gate(row, 0), step.hidden + row * step.size,
                             step.size);
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
