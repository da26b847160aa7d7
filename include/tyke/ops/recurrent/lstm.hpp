#pragma once

#include <functional>

#include "tyke/ops/recurrent/lstm_cell.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A long short-term memory.
struct LSTM {
  static constexpr OpId id{"LSTM"};
  using Kernel = detail::Recurrent<LSTM>;
  static constexpr detail::CellForm form = detail::lstm_form;

  RecurrentLayer layer{};
  bool input_forget = false;  ///< The forget gate is one minus the input gate.

  void attributes(AttributeReader& read) {
    layer.attributes(read);
    read("input_forget", input_forget);
  }

  template <class Real>
  Status advance(const detail::RecurrentStep<Real>& step) const {
    return detail::advance_lstm(step, input_forget);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
