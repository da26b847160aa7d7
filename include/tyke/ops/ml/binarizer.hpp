#pragma once

#include <cstddef>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/column.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// 1 where x > threshold, and 0 elsewhere, NaN included.
struct ai_onnx_ml_Binarizer {
  static constexpr OpId id{"Binarizer", "ai.onnx.ml"};

  float threshold = 0;

  void attributes(AttributeReader& read) { read("threshold", threshold); }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  template <class T>
  void run(In<T> x, Out<T> y) const {
    const detail::Column input(x.view());
    for (std::size_t i = 0; i < input.size(); ++i)
      y[i] = input.number(i) > static_cast<double>(threshold) ? 1 : 0;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
