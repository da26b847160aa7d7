#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/compute/reduce/log_softmax_row.hpp"
#include "tyke/compute/reduce/loss.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// NegativeLogLikelihoodLoss of LogSoftmax along the class axis, which is the optional second output.
struct SoftmaxCrossEntropyLoss {
  static constexpr OpId id{"SoftmaxCrossEntropyLoss"};

  using Reduction = detail::LossReduction;
  std::optional<std::int64_t> ignore_index{};
  Reduction reduction = Reduction::mean;

  void attributes(AttributeReader& read) {
    read("ignore_index", ignore_index);
    read("reduction", reduction, "none|sum|mean");
  }

  Status plan(Planner& planner) const {
    TYKE_TRY(detail::Likelihood{reduction, ignore_index}.plan(planner));
    return planner.output(1, planner.shape(0));
  }

  template <class T>
  Status run(Context& context, In<T> scores) const {
    TensorView logarithms{scores.type(), scores.shape(), context.output(1).data()};
    if (!context.output(1)) {
      TYKE_ASSIGN(logarithms.data, context.scratch<T>(scores.size()));
    }
    const auto lines = detail::Lines::along(scores.shape(), 1);
    const auto line = [&](const T* x, T* y, std::size_t /*line*/) {
      detail::log_softmax_row(x, y, lines.length);
    };
    TYKE_TRY(detail::map_lines<T>(context, lines, nullptr, scores, logarithms, line));
    return detail::Likelihood{reduction, ignore_index}.run(context, static_cast<const T*>(logarithms.data));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
