#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "tyke/core/operator.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// The tensor that its one attribute gives.
struct Constant {
  static constexpr OpId id{"Constant"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr DispatchOn dispatch_on = DispatchOn::output(0);

  const TensorView* value = nullptr;  ///< Also holds `sparse_value`, made dense.
  std::optional<float> value_float{};
  std::optional<std::span<const float>> value_floats{};
  std::optional<std::int64_t> value_int{};
  std::optional<std::span<const std::int64_t>> value_ints{};
  std::optional<std::string_view> value_string{};
  std::optional<std::span<const std::string_view>> value_strings{};

  void attributes(AttributeReader& read) {
    int given = 0;
    const auto read_form = [&](std::string_view name, auto& field) {
      given += read.has(name) ? 1 : 0;
      read(name, field);
    };
    read_form("value", value);
    read_form("sparse_value", value);
    read_form("value_float", value_float);
    read_form("value_floats", value_floats);
    read_form("value_int", value_int);
    read_form("value_ints", value_ints);
    read_form("value_string", value_string);
    read_form("value_strings", value_strings);
    if (given != 1) read.reject(invalid("exactly one attribute must give the value, but {} do", given));
  }

  Status plan(Planner& planner) const {
    const TensorView source = contents();
    if (source.type == planner.output_type(0)) return planner.output(0, source.shape);
    return invalid("the value has type {}, but the output {}", source.type, planner.output_type(0));
  }

  void run(Context& /*context*/, Out<> output) const {
    const TensorView source = contents();
    auto* const strings = static_cast<string*>(output.data());
    if (source.type != ElementType::string) {
      std::memcpy(output.data(), source.data, detail::byte_size(source.type, source.size()));
    } else if (value != nullptr) {
      std::copy_n(static_cast<const string*>(source.data), source.size(), strings);
    } else {
      std::copy_n(static_cast<const std::string_view*>(source.data), source.size(), strings);
    }
  }

 private:
  /// Strings that are not in `value` are `std::string_view`s.
  TensorView contents() const {
    const auto scalar = [](ElementType type, const void* element) {
      return TensorView{type, {}, const_cast<void*>(element)};
    };
    const auto list = [](ElementType type, auto elements) {
      const void* const first = elements.data();
      return TensorView{type, {static_cast<int64>(elements.size())}, const_cast<void*>(first)};
    };
    if (value != nullptr) return *value;
    if (value_float) return scalar(ElementType::float32, &*value_float);
    if (value_int) return scalar(ElementType::int64, &*value_int);
    if (value_string) return scalar(ElementType::string, &*value_string);
    if (value_floats) return list(ElementType::float32, *value_floats);
    if (value_ints) return list(ElementType::int64, *value_ints);
    if (value_strings) return list(ElementType::string, *value_strings);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
