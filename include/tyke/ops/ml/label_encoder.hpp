#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/mapping.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Maps each element by parallel lists of keys and values. Version 1 maps between strings and their
/// positions.
struct ai_onnx_ml_LabelEncoder {
  static constexpr OpId id{"LabelEncoder", "ai.onnx.ml"};

  std::span<const std::string_view> classes_strings{};
  std::span<const float> keys_floats{};
  std::span<const std::int64_t> keys_int64s{};
  std::span<const std::string_view> keys_strings{};
  const TensorView* keys_tensor = nullptr;
  std::span<const float> values_floats{};
  std::span<const std::int64_t> values_int64s{};
  std::span<const std::string_view> values_strings{};
  const TensorView* values_tensor = nullptr;
  float default_float = -0.0F;
  std::int64_t default_int64 = -1;
  std::string_view default_string = "_Unused";
  const TensorView* default_tensor = nullptr;

  void attributes(AttributeReader& read) {
    read("default_int64", default_int64);
    read("default_string", default_string);
    if (read.version() == 1) return read("classes_strings", classes_strings);
    read("keys_floats", keys_floats);
    read("keys_int64s", keys_int64s);
    read("keys_strings", keys_strings);
    read("keys_tensor", keys_tensor);
    read("values_floats", values_floats);
    read("values_int64s", values_int64s);
    read("values_strings", values_strings);
    read("values_tensor", values_tensor);
    read("default_float", default_float);
    read("default_tensor", default_tensor);
  }

  struct State {
    std::vector<std::int64_t> class_positions;
    detail::Mapping mapping;
  };

  Status prepare(Preparer& preparer, State& state) const {
    using detail::Column;
    TYKE_ASSIGN(Column keys, Column::one_of("keys", {keys_floats, keys_int64s, keys_strings, keys_tensor}));
    TYKE_ASSIGN(Column values,
                Column::one_of("values", {values_floats, values_int64s, values_strings, values_tensor}));
    TYKE_ASSIGN(Column fallback, Column::one_of("default", {default_tensor}));
    if (default_tensor == nullptr) fallback = default_for(preparer.output_type(0));
    if (preparer.version() == 1) {
      state.class_positions = std::vector<std::int64_t>(classes_strings.size());
      std::int64_t next = 0;
      for (std::int64_t& position : state.class_positions) position = next++;
      keys = classes_strings;
      values = std::span<const std::int64_t>(state.class_positions);
      if (preparer.type(0) != ElementType::string) std::swap(keys, values);
    }
    return state.mapping.prepare(preparer, keys, values, fallback, preparer.version() == 2);
  }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  static Status run(Context& context, const State& state, In<> x, Out<> y) {
    return state.mapping.apply(context, x.view(), y);
  }

 private:
  detail::Column default_for(ElementType type) const {
    if (type == ElementType::string) return std::span(&default_string, 1);
    if (detail::float_types.contains(type)) return std::span(&default_float, 1);
    return std::span(&default_int64, 1);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
