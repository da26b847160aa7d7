#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"
#include "tyke/ops/ml/column.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Joins the inputs' rows as floats. Each input is cut, or padded with zeros, to its listed width.
struct ai_onnx_ml_FeatureVectorizer {
  static constexpr OpId id{"FeatureVectorizer", "ai.onnx.ml"};

  std::span<const std::int64_t> inputdimensions{};

  void attributes(AttributeReader& read) { read("inputdimensions", inputdimensions); }

  Status plan(Planner& planner) const {
    if (!inputdimensions.empty() && inputdimensions.size() != planner.input_count()) {
      return invalid("inputdimensions has {} values for {} inputs", inputdimensions.size(),
                     planner.input_count());
    }
    Shape result{rows_of(planner.shape(0)), 0};
    for (std::size_t i = 0; i < planner.input_count(); ++i) {
      const Shape& shape = planner.shape(i);
      if (!planner.has_input(i) || rows_of(shape) != result[0]) {
        return invalid("input {} must have {} rows, but has shape {}", i, result[0], shape);
      }
      if (listed_width(i, shape) > detail::max_elements)
        return invalid("inputdimensions {} are out of range", inputdimensions);
      result[1] += static_cast<std::int64_t>(listed_width(i, shape));
      TYKE_TRY(detail::checked_count(result).status());
    }
    return planner.output(0, result);
  }

  void run(Context& context, Out<float> y) const {
    float* target = y.data();
    detail::StopMeter meter(context);
    for (std::size_t row = 0; row < y.shape().extent(0) && !meter.stops(context.input_count()); ++row) {
      for (std::size_t i = 0; i < context.input_count(); ++i) {
        const TensorView& x = context.input(i).view();
        const detail::Column input(x);
        const std::size_t width = width_of(x.shape);
        for (std::size_t column = 0, columns = listed_width(i, x.shape); column < columns; ++column) {
          *target++ = column < width ? static_cast<float>(input.number(row * width + column)) : 0;
        }
      }
    }
  }

 private:
  static std::int64_t rows_of(const Shape& shape) { return shape.rank() < 2 ? 1 : shape[0]; }
  static std::size_t width_of(const Shape& shape) { return shape.count(shape.rank() < 2 ? 0 : 1); }

  std::size_t listed_width(std::size_t input, const Shape& shape) const {
    return inputdimensions.empty() ? width_of(shape) : static_cast<std::size_t>(inputdimensions[input]);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
