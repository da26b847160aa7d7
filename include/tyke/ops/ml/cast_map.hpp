#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/compute/convert/number_text.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/value_host.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// A map's values as one row: in the order of their keys, or, if sparse, at the positions that are their
/// keys.
struct ai_onnx_ml_CastMap {
  static constexpr OpId id{"CastMap", "ai.onnx.ml"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;

  enum class Form : std::uint8_t { dense, sparse };
  Form map_form = Form::dense;
  std::int64_t max_map = 1;

  void attributes(AttributeReader& read) {
    read.ignore("cast_to");  // it is the output's type
    read("map_form", map_form, "DENSE|SPARSE");
    read("max_map", max_map);
  }

  Status run(Context& context, Out<> y) const {
    TYKE_ASSIGN(const ValueHost* const host, context.values());
    const auto keys = host->input(0).keys().elements<std::int64_t>();
    const bool sparse = map_form == Form::sparse;
    TYKE_TRY(context.allocate_output(0, {1, sparse ? max_map : static_cast<std::int64_t>(keys.size())}));
    float zero = 0;
    for (std::size_t i = 0; sparse && i < y.size(); ++i)
      TYKE_TRY(cast({ElementType::float32, {}, &zero}, 0, y, i));

    TYKE_ASSIGN(std::size_t* const order, context.scratch<std::size_t>(keys.size()));
    for (std::size_t i = 0; i < keys.size(); ++i) order[i] = i;
    std::sort(order, order + keys.size(), [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::int64_t key = keys[order[i]];
      if (sparse && (key < 0 || key >= max_map)) {
        return fail(Code::run_failed, "key {} is out of range for max_map {}", key, max_map);
      }
      TYKE_TRY(cast(host->input(0).values().view(), order[i], y, sparse ? static_cast<std::size_t>(key) : i));
    }
    return {};
  }

 private:
  /// Converts one float or string as Cast does.
  [[gnu::noinline]] static Status cast(const TensorView& source, std::size_t index, const TensorView& target,
                                       std::size_t position) {
    const bool to_text = target.type == ElementType::string;
    std::string* const written = to_text ? static_cast<std::string*>(target.data) + position : nullptr;
    if (source.type != ElementType::string) {
      float value = 0;
      detail::convert(source.type, source.data, index, ElementType::float32, &value, 0, 1);
      if (to_text) {
        detail::print_number(value, *written);
      } else {
        detail::convert(ElementType::float32, &value, 0, target.type, target.data, position, 1);
      }
      return {};
    }
    const std::string& text = static_cast<const std::string*>(source.data)[index];
    if (to_text) {
      *written = text;
    } else if (const auto whole = detail::parse_number<std::int64_t>(text)) {
      detail::convert(ElementType::int64, &*whole, 0, target.type, target.data, position, 1);
    } else if (const auto real = detail::parse_number<double>(text)) {
      detail::convert(ElementType::float64, &*real, 0, target.type, target.data, position, 1);
    } else {
      return fail(Code::run_failed, "'{}' is not a number", text);
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
