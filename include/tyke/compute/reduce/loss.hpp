#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/compute/reduce/accumulators.hpp"
#include "tyke/compute/reduce/lines.hpp"

namespace tyke::detail::inline TYKE_ISA {

enum class LossReduction : std::uint8_t { none, sum, mean };

/// The negative log likelihood of labels. The inputs are scores [N, C, ...], labels [N, ...] and optional
/// weights [C]; output 0 is the loss.
struct Likelihood {
  LossReduction reduction;
  std::optional<std::int64_t> ignore_index;

  [[gnu::noinline]] Status plan(Planner& planner) const {
    const Shape& scores = planner.shape(0);
    if (scores.rank() < 2)
      return invalid("the scores must have a batch and a class axis, but have shape {}", scores);
    Shape labels{scores[0]};
    labels.append(scores.axes(2));
    if (planner.shape(1) != labels)
      return invalid("the labels must have shape {}, not {}", labels, planner.shape(1));
    if (planner.has_input(2) && planner.shape(2) != Shape{scores[1]}) {
      return invalid("the weights must have shape [{}], not {}", scores[1], planner.shape(2));
    }
    return planner.output(0, reduction == LossReduction::none ? labels : Shape{});
  }

  /// `log_probabilities` has the shape of the scores.
  template <std::floating_point T>
  Status run(Context& context, const T* log_probabilities) const {
    const Lines lines = Lines::along(context.input(0).shape(), 1);
    const In<> labels = context.input(1);
    const In<T> weights = context.input<T>(2);
    const Out<T> loss = context.output<T>(0);
    SumOf<double> total;
    SumOf<double> total_weight;
    for (std::size_t i = 0, count = labels.size(); i < count; ++i) {
      TYKE_ASSIGN(const std::int64_t label, integer_at(labels, i));
      double term = 0;
      if (label != ignore_index) {
        if (static_cast<std::uint64_t>(label) >= lines.length)
          return fail(Code::run_failed, "label {} is out of range for {} classes", label, lines.length);
        const auto chosen = static_cast<std::size_t>(label);
        const double weight = weights ? static_cast<double>(weights[chosen]) : 1;
        const std::size_t offset = (i / lines.inner * lines.length + chosen) * lines.inner + i % lines.inner;
        term = -static_cast<double>(log_probabilities[offset]) * weight;
        total_weight.add(weight);
      }
      total.add(term);
      if (reduction == LossReduction::none) loss[i] = static_cast<T>(term);
    }
    if (reduction == LossReduction::sum) loss[0] = static_cast<T>(total.result() + 0);  // an empty sum is +0
    if (reduction == LossReduction::mean) loss[0] = static_cast<T>(total.result() / total_weight.result());
    return {};
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
