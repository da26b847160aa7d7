#pragma once

#include <cstdint>
#include <optional>

#include "tyke/compute/reduce/loss.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Minus the input at each label, times that class's weight. The mean divides by the sum of those weights.
struct NegativeLogLikelihoodLoss {
  static constexpr OpId id{"NegativeLogLikelihoodLoss"};

  using Reduction = detail::LossReduction;
  std::optional<std::int64_t> ignore_index{};
  Reduction reduction = Reduction::mean;

  void attributes(AttributeReader& read) {
    read("ignore_index", ignore_index);
    read("reduction", reduction, "none|sum|mean");
  }

  Status plan(Planner& planner) const { return detail::Likelihood{reduction, ignore_index}.plan(planner); }

  template <class T>
  Status run(Context& context, In<T> input) const {
    return detail::Likelihood{reduction, ignore_index}.run(context, input.data());
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
