#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/mapping.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Maps strings to integers, or integers to strings, by two parallel lists.
struct ai_onnx_ml_CategoryMapper {
  static constexpr OpId id{"CategoryMapper", "ai.onnx.ml"};

  std::span<const std::int64_t> cats_int64s{};
  std::span<const std::string_view> cats_strings{};
  std::int64_t default_int64 = -1;
  std::string_view default_string = "_Unused";

  void attributes(AttributeReader& read) {
    read("cats_int64s", cats_int64s);
    read("cats_strings", cats_strings);
    read("default_int64", default_int64);
    read("default_string", default_string);
  }

  using State = detail::Mapping;

  Status prepare(Preparer& preparer, State& mapping) const {
    if (preparer.type(0) == ElementType::string) {
      return mapping.prepare(preparer, cats_strings, cats_int64s, std::span(&default_int64, 1));
    }
    return mapping.prepare(preparer, cats_int64s, cats_strings, std::span(&default_string, 1));
  }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  static Status run(Context& context, const State& mapping, In<> x, Out<> y) {
    return mapping.apply(context, x.view(), y);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
