#pragma once

#include <cmath>

#include "tyke/core/operator.hpp"
#include "tyke/ops/training/optimizer.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// One step of Adam, which follows moving averages of each gradient and of its square.
struct ai_onnx_preview_training_Adam {
  static constexpr OpId id{"Adam", "ai.onnx.preview.training"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  float alpha = 0.9F;
  float beta = 0.999F;
  float epsilon = 1e-6F;
  float norm_coefficient = 0;
  float norm_coefficient_post = 0;

  void attributes(AttributeReader& read) {
    read("alpha", alpha);
    read("beta", beta);
    read("epsilon", epsilon);
    read("norm_coefficient", norm_coefficient);
    read("norm_coefficient_post", norm_coefficient_post);
  }

  static Status plan(Planner& planner) { return layout.plan(planner); }

  Status run(Context& context) const {
    TYKE_ASSIGN(const auto schedule, detail::Schedule::read(context));
    const auto count = static_cast<double>(schedule.count);
    const double correction =
        count > 0 ? std::sqrt(1 - std::pow(double{beta}, count)) / (1 - std::pow(double{alpha}, count)) : 1;
    return layout.run(context, [&](detail::TrainedElement& x) {
      const double gradient = norm_coefficient * x.value + x.gradient;
      auto& [mean, mean_square] = x.history;
      mean = alpha * mean + (1.0 - alpha) * gradient;
      mean_square = beta * mean_square + (1.0 - beta) * gradient * gradient;
      x.value -= schedule.rate * correction * mean / (std::sqrt(mean_square) + epsilon);
      x.value *= 1.0 - norm_coefficient_post;
    });
  }

 private:
  static constexpr detail::OptimizerLayout layout{.histories = 2};
};

}  // namespace tyke::ops::inline TYKE_ISA
