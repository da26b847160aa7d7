#pragma once

#include <algorithm>
#include <functional>

#include "tyke/ops/recurrent/driver.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A gated recurrent unit. Its gates are, in order: update, reset, candidate.
struct GRU {
  static constexpr OpId id{"GRU"};
  using Kernel = detail::Recurrent<GRU>;
  static constexpr detail::GateActivation default_activations[]{{detail::GateActivation::Kind::sigmoid},
                                                                {detail::GateActivation::Kind::tanh}};
  static constexpr detail::CellForm form{
      .gates = 3, .early_gates = 2, .default_activations = default_activations};

  RecurrentLayer layer{};
  bool linear_before_reset = false;

  void attributes(AttributeReader& read) {
    layer.attributes(read);
    if (read.version() >= 3) read("linear_before_reset", linear_before_reset);
  }

  template <class Real>
  Status advance(const detail::RecurrentStep<Real>& step) const {
    using V = detail::RowStep<Real>;
    const std::size_t size = step.size;
    TYKE_TRY(step.add_state());
    for (std::size_t row = 0; row < step.batch; ++row) step.activate(0, step.gate(row, 0), 2);
    TYKE_TRY(linear_before_reset ? multiply_then_reset(step) : reset_then_multiply(step));
    const auto blend = [](V update, V fresh, V old) { return (V(Real{1}) - update) * fresh + update * old; };
    for (std::size_t row = 0; row < step.batch; ++row) {
      if (!step.active(row)) continue;
      Real* const hidden = step.hidden + row * size;
      step.activate(1, step.gate(row, 2));
      detail::transform_row(hidden, size, blend, step.gate(row, 0), step.gate(row, 2), hidden);
    }
    return {};
  }

 private:
  /// candidate += (reset * H) R' + bias.
  template <class Real>
  static Status reset_then_multiply(const detail::RecurrentStep<Real>& step) {
    const std::size_t size = step.size;
    for (std::size_t row = 0; row < step.batch; ++row) {
      Real* const candidate = step.gate(row, 2);
      detail::transform_row(step.cell + row * size, size, std::multiplies{}, step.gate(row, 1),
                            step.hidden + row * size);
      if (step.late_bias != nullptr)
        detail::transform_row(candidate, size, std::plus{}, candidate, step.late_bias);
    }
    return step.add_late(step.cell, step.gate(0, 2), step.gate_stride);
  }

  /// candidate += reset * (H R' + bias).
  template <class Real>
  static Status multiply_then_reset(const detail::RecurrentStep<Real>& step) {
    const std::size_t size = step.size;
    for (std::size_t row = 0; row < step.batch; ++row) {
      Real* const share = step.cell + row * size;
      step.late_bias != nullptr ? std::copy_n(step.late_bias, size, share)
                                : std::fill_n(share, size, Real{0});
    }
    TYKE_TRY(step.add_late(step.hidden, step.cell, size));
    for (std::size_t row = 0; row < step.batch; ++row)
      step.add_product(step.gate(row, 1), step.cell + row * size, step.gate(row, 2));
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
