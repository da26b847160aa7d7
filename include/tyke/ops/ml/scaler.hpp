#pragma once

#include <cstddef>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/rows.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// y = (x - offset) * scale, with one pair for all features or one for each.
struct ai_onnx_ml_Scaler {
  static constexpr OpId id{"Scaler", "ai.onnx.ml"};

  std::span<const float> offset{};
  std::span<const float> scale{};

  void attributes(AttributeReader& read) {
    read("offset", offset);
    read("scale", scale);
  }

  Status plan(Planner& planner) const {
    if (!offset.empty()) TYKE_TRY(detail::check_per_feature("offset", offset.size(), planner.shape(0)));
    if (!scale.empty()) TYKE_TRY(detail::check_per_feature("scale", scale.size(), planner.shape(0)));
    return planner.output(0, planner.shape(0));
  }

  void run(In<> x, Out<float> y) const {
    const detail::Column input(x.view());
    for (std::size_t i = 0; i < input.size(); ++i) {
      const double shift = offset.empty() ? 0 : offset[i % offset.size()];
      const double factor = scale.empty() ? 1 : scale[i % scale.size()];
      y[i] = static_cast<float>((input.number(i) - shift) * factor);
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
