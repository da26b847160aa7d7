#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/core/operator.hpp"
#include "tyke/core/text_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Picks positions of the last axis. An input of rank 1 counts as one row.
struct ai_onnx_ml_ArrayFeatureExtractor {
  static constexpr OpId id{"ArrayFeatureExtractor", "ai.onnx.ml"};
  static constexpr Dispatch dispatch = Dispatch::by_size;

  static Status plan(Planner& planner) {
    Shape shape = planner.shape(0);
    if (shape.rank() == 0) return invalid("the input must have an axis");
    if (shape.rank() == 1) shape = {1, 0};
    shape.back() = static_cast<std::int64_t>(planner.shape(1).count());
    return planner.output(0, shape);
  }

  template <class T>
  static Status run(In<T> x, In<int64> indices, Out<T> z) {
    const auto width = static_cast<std::size_t>(x.shape().back());
    const std::size_t picks = indices.size();
    TYKE_TRY(check_indices(indices, x.shape().back()));
    for (std::size_t row = 0, rows = z.size() / picks; row < rows; ++row) {
      for (std::size_t i = 0; i < picks; ++i)
        detail::copy_element(x[row * width + static_cast<std::size_t>(indices[i])], z[row * picks + i]);
    }
    return {};
  }

 private:
  [[gnu::noinline]] static Status check_indices(In<int64> indices, std::int64_t width) {
    for (std::size_t i = 0, count = indices.size(); i < count; ++i) {
      if (indices[i] < 0 || indices[i] >= width) {
        return fail(Code::run_failed, "index {} is out of range for {} features", indices[i], width);
      }
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
