#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/compute/move/slices.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/room.hpp"
#include "tyke/ops/ml/rows.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// For each row, a map from the class labels to its columns.
struct ai_onnx_ml_ZipMap {
  static constexpr OpId id{"ZipMap", "ai.onnx.ml"};

  std::span<const std::int64_t> classlabels_int64s{};
  std::span<const std::string_view> classlabels_strings{};

  void attributes(AttributeReader& read) {
    read("classlabels_int64s", classlabels_int64s);
    read("classlabels_strings", classlabels_strings);
  }

  struct State {
    Tensor keys;  ///< Shared by all the maps.
  };

  Status prepare(State& state) const {
    TYKE_ASSIGN(const auto labels,
                detail::Column::one_of("class labels", {classlabels_int64s, classlabels_strings}));
    if (labels.size() == 0) return invalid("the class labels are missing");
    TYKE_ASSIGN(state.keys, Tensor::allocate(labels.type(), {static_cast<std::int64_t>(labels.size())}));
    const detail::KeyTable positions = labels.positions();
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (positions.find(labels.key(i)) != i) return invalid("class label {} is given twice", i);
      labels.store(i, state.keys.view(), i);
    }
    return {};
  }

  static Status run(Context& context, const State& state, In<float> x) {
    TYKE_ASSIGN(ValueHost* const host, context.values());
    TYKE_ASSIGN(const auto rows, detail::FeatureRows::of(x.shape()));
    if (rows.width != state.keys.size())
      return invalid("there are {} labels for {} columns", state.keys.size(), rows.width);
    constexpr std::size_t values_in_a_map = 3;
    TYKE_TRY(detail::check_room(context, rows.count, values_in_a_map * sizeof(Value)));
    const TensorView table{x.type(), rows.with_width(rows.width), x.view().data};
    std::vector<Value> maps(rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
      TYKE_ASSIGN(Tensor values, detail::copy_of_position(*host, table, 0, row));
      maps[row] = Value::map(state.keys, std::move(values));
    }
    return host->set_output(0, Value::sequence(ElementType::float32, std::move(maps)));
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
