#pragma once

#include <cstdint>

#include "tyke/core/operator.hpp"
#include "tyke/ops/training/optimizer.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// One step of gradient descent with standard or Nesterov's momentum.
struct ai_onnx_preview_training_Momentum {
  static constexpr OpId id{"Momentum", "ai.onnx.preview.training"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  enum class Mode : std::uint8_t { standard, nesterov };
  Mode mode = Mode::standard;
  float alpha = 0;
  float beta = 1;
  float norm_coefficient = 0;

  void attributes(AttributeReader& read) {
    read("mode", mode, "standard|nesterov");
    read("alpha", alpha);
    read("beta", beta);
    read("norm_coefficient", norm_coefficient);
  }

  static Status plan(Planner& planner) { return layout.plan(planner); }

  Status run(Context& context) const {
    TYKE_ASSIGN(const auto schedule, detail::Schedule::read(context));
    const double gain = schedule.count > 0 ? beta : 1;
    return layout.run(context, [&](detail::TrainedElement& x) {
      const double gradient = norm_coefficient * x.value + x.gradient;
      double& momentum = x.history[0];
      momentum = alpha * momentum + gain * gradient;
      x.value -= schedule.rate * (mode == Mode::nesterov ? gradient + alpha * momentum : momentum);
    });
  }

 private:
  static constexpr detail::OptimizerLayout layout{.histories = 1};
};

}  // namespace tyke::ops::inline TYKE_ISA
