#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/rows.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Replaces each element that equals a given value, which may be NaN, with a value for its feature.
struct ai_onnx_ml_Imputer {
  static constexpr OpId id{"Imputer", "ai.onnx.ml"};

  std::span<const float> imputed_value_floats{};
  std::span<const std::int64_t> imputed_value_int64s{};
  float replaced_value_float = 0;
  std::int64_t replaced_value_int64 = 0;

  void attributes(AttributeReader& read) {
    read("imputed_value_floats", imputed_value_floats);
    read("imputed_value_int64s", imputed_value_int64s);
    read("replaced_value_float", replaced_value_float);
    read("replaced_value_int64", replaced_value_int64);
  }

  Status plan(Planner& planner) const {
    const Shape& shape = planner.shape(0);
    TYKE_TRY(detail::float_types.contains(planner.type(0))
                 ? detail::check_per_feature("imputed_value_floats", imputed_value_floats.size(), shape)
                 : detail::check_per_feature("imputed_value_int64s", imputed_value_int64s.size(), shape));
    for (const std::int64_t value : imputed_value_int64s) {
      if (planner.type(0) == ElementType::int32 && !std::in_range<std::int32_t>(value)) {
        return invalid("the imputed value {} does not fit int32", value);
      }
    }
    return planner.output(0, shape);
  }

  template <class T>
  void run(In<T> x, Out<T> y) const {
    for (std::size_t i = 0, count = x.size(); i < count; ++i) {
      if constexpr (std::is_integral_v<T>) {
        const bool missing = x[i] == replaced_value_int64;
        y[i] = missing ? static_cast<T>(imputed_value_int64s[i % imputed_value_int64s.size()]) : x[i];
      } else {
        const bool missing =
            x[i] == replaced_value_float || (std::isnan(x[i]) && std::isnan(replaced_value_float));
        y[i] = missing ? imputed_value_floats[i % imputed_value_floats.size()] : x[i];
      }
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
