#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/column.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Adds an axis of categories, which is 1 at each element's category. Floats are truncated first.
struct ai_onnx_ml_OneHotEncoder {
  static constexpr OpId id{"OneHotEncoder", "ai.onnx.ml"};

  std::span<const std::int64_t> cats_int64s{};
  std::span<const std::string_view> cats_strings{};
  bool zeros = true;

  void attributes(AttributeReader& read) {
    read("cats_int64s", cats_int64s);
    read("cats_strings", cats_strings);
    read("zeros", zeros);
  }

  struct State {
    detail::KeyTable categories;
  };

  Status prepare(Preparer& preparer, State& state) const {
    TYKE_ASSIGN(const auto categories, detail::Column::one_of("categories", {cats_int64s, cats_strings}));
    if (categories.size() == 0) return invalid("the categories are missing");
    const bool strings = preparer.type(0) == ElementType::string;
    TYKE_TRY(categories.check_type("categories", strings ? ElementType::string : ElementType::int64));
    state.categories = categories.positions();
    return {};
  }

  Status plan(Planner& planner) const {
    Shape shape = planner.shape(0);
    shape.push_back(static_cast<std::int64_t>(cats_int64s.size() + cats_strings.size()));
    return planner.output(0, shape);
  }

  Status run(const State& state, In<> x, Out<float> y) const {
    const detail::Column input(x.view());
    std::fill_n(y.data(), y.size(), 0.0F);
    for (std::size_t i = 0; i < input.size(); ++i) {
      const std::size_t category = category_of(state, input, i);
      if (category != detail::KeyTable::absent) {
        y[i * static_cast<std::size_t>(y.shape().back()) + category] = 1;
      } else if (!zeros) {
        return fail(Code::run_failed, "element {} is in no category", i);
      }
    }
    return {};
  }

 private:
  static std::size_t category_of(const State& state, const detail::Column& input, std::size_t index) {
    if (!detail::float_types.contains(input.type())) return state.categories.find(input.key(index));
    const double value = input.number(index);
    if (!(value >= -0x1p63 && value < 0x1p63)) return detail::KeyTable::absent;
    return state.categories.find({static_cast<std::uint64_t>(static_cast<std::int64_t>(value))});
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
