#pragma once

#include <cstdint>

#include "tyke/compute/elementwise/chain.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Several elementwise operators in one pass, on floats and on bytes that it dequantises.
struct tyke_Chain {
  static constexpr OpId id{"Chain", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr bool in_place = true;
  using State = detail::ChainSteps;
  using Plan = detail::ChainPlan;

  detail::ChainSettings settings{};

  void attributes(AttributeReader& read) { settings.attributes(read); }
  Status prepare(Preparer& preparer, State& steps) const { return settings.parse(preparer, 0, steps); }
  static Status plan(Planner& planner, const State& steps, Plan& plan) {
    return plan.make(planner, 0, steps);
  }

  static Status run(Context& context, const Plan& plan, Out<> y) {
    return detail::ChainRunner(context, plan, 0).run(y, nullptr);
  }
};

/// The same, and then QuantizeLinear. The zero point comes before the chain's inputs.
struct tyke_QuantizingChain {
  static constexpr OpId id{"QuantizingChain", "tyke"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr bool in_place = true;
  using State = detail::ChainSteps;
  using Plan = detail::ChainPlan;

  detail::ChainSettings settings{};
  float y_scale = 1;

  void attributes(AttributeReader& read) {
    settings.attributes(read);
    read("y_scale", y_scale);
  }
  Status prepare(Preparer& preparer, State& steps) const { return settings.parse(preparer, 1, steps); }

  static Status plan(Planner& planner, const State& steps, Plan& plan) {
    if (planner.shape(0).count() != 1)
      return invalid("the zero point has shape {}, but must be a scalar", planner.shape(0));
    return plan.make(planner, 1, steps);
  }

  Status run(Context& context, const Plan& plan, In<uint8> zero, Out<> y) const {
    const float lowest = y.type() == ElementType::int8 ? -128 : 0;
    const detail::ChainQuantization quantization{
        y_scale, static_cast<float>(lowest != 0 ? static_cast<int8>(zero[0]) : zero[0]), lowest};
    return detail::ChainRunner(context, plan, 1).run(y, &quantization);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
