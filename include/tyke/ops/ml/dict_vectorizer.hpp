#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/compute/move/slices.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/ml/column.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A map's values at the positions of their keys in a vocabulary. The other positions are zero or empty.
struct ai_onnx_ml_DictVectorizer {
  static constexpr OpId id{"DictVectorizer", "ai.onnx.ml"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  std::span<const std::int64_t> int64_vocabulary{};
  std::span<const std::string_view> string_vocabulary{};

  void attributes(AttributeReader& read) {
    read("int64_vocabulary", int64_vocabulary);
    read("string_vocabulary", string_vocabulary);
  }

  struct State {
    detail::Column vocabulary;
    detail::KeyTable positions;
  };

  Status prepare(State& state) const {
    TYKE_ASSIGN(state.vocabulary,
                detail::Column::one_of("vocabulary", {int64_vocabulary, string_vocabulary}));
    state.positions = state.vocabulary.positions();
    return {};
  }

  static Status run(Context& context, const State& state, Out<> y) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    const detail::Column keys(host->input(0).keys().view());
    const detail::Column values(host->input(0).values().view());
    TYKE_TRY(values.check_type("map's values", y.type()));
    if (keys.size() != 0) TYKE_TRY(state.vocabulary.check_type("words of the vocabulary", keys.type()));
    const Shape shape{static_cast<std::int64_t>(state.vocabulary.size())};
    TYKE_ASSIGN(const Tensor result, detail::make_zeros(*host, y.type(), shape));
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::size_t position = state.positions.find(keys.key(i));
      if (position != detail::KeyTable::absent) values.store(i, result.view(), position);
    }
    return host->set_output(0, result);
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
