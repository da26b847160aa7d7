#pragma once

#include <cmath>

#include "tyke/core/operator.hpp"
#include "tyke/ops/training/optimizer.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// One step of ADAGRAD, which divides each gradient by the root of the sum of its squares so far.
struct ai_onnx_preview_training_Adagrad {
  static constexpr OpId id{"Adagrad", "ai.onnx.preview.training"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  float decay_factor = 0;
  float epsilon = 1e-6F;
  float norm_coefficient = 0;

  void attributes(AttributeReader& read) {
    read("decay_factor", decay_factor);
    read("epsilon", epsilon);
    read("norm_coefficient", norm_coefficient);
  }

  static Status plan(Planner& planner) { return layout.plan(planner); }

  Status run(Context& context) const {
    TYKE_ASSIGN(const auto schedule, detail::Schedule::read(context));
    const double rate = schedule.rate / (1 + static_cast<double>(schedule.count) * decay_factor);
    return layout.run(context, [&](detail::TrainedElement& x) {
      const double gradient = norm_coefficient * x.value + x.gradient;
      double& squares = x.history[0];
      squares += gradient * gradient;
      x.value -= rate * gradient / (std::sqrt(squares) + epsilon);
    });
  }

 private:
  static constexpr detail::OptimizerLayout layout{.histories = 1};
};

}  // namespace tyke::ops::inline TYKE_ISA
