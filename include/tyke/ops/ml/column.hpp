#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "tyke/compute/convert/convert.hpp"
#include "tyke/compute/move/key_table.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/text_meter.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// A list of numbers or strings in any of the forms that the classical operators meet: a list attribute, a
/// tensor attribute or an input.
class Column {
 public:
  Column() = default;
  Column(std::span<const float> list) : Column(ElementType::float32, list.data(), list.size()) {}
  Column(std::span<const std::int64_t> list) : Column(ElementType::int64, list.data(), list.size()) {}
  Column(std::span<const std::string_view> list) : Column(ElementType::string, list.data(), list.size()) {
    holds_views_ = true;
  }
  Column(const TensorView& tensor) : Column(tensor.type, tensor.data, tensor.size()) {}
  Column(const TensorView* tensor) : Column(tensor != nullptr ? Column(*tensor) : Column()) {}

  /// The one of these alternatives that is not empty, if any is.
  [[gnu::noinline]] static Result<Column> one_of(const char* name,
                                                 std::initializer_list<Column> alternatives) {
    Column chosen;
    for (const Column& column : alternatives) {
      if (column.size_ == 0) continue;
      if (chosen.size_ != 0) return invalid("only one attribute may give the {}", name);
      if (ElementSet{ElementType::complex64, ElementType::complex128}.contains(column.type_)) {
        return invalid("the {} cannot be {}", name, column.type_);
      }
      chosen = column;
    }
    return chosen;
  }

  /// `one_of`, for lists of numbers.
  static Result<Column> numbers(const char* name, std::initializer_list<Column> alternatives) {
    TYKE_ASSIGN(const Column column, one_of(name, alternatives));
    if (column.type_ == ElementType::string) return invalid("the {} must be numbers", name);
    return column;
  }

  ElementType type() const { return type_; }
  std::size_t size() const { return size_; }

  /// Fails unless the elements can stand for those of a tensor of this type. Narrow floats count as float.
  [[gnu::noinline]] Status check_type(const char* name, ElementType type) const {
    const ElementSet floats = narrow_floats | ElementSet{ElementType::float32};
    if (size_ == 0 || type == type_ || (floats.contains(type) && floats.contains(type_))) return {};
    return invalid("the {} are {}, but must be {}", name, type_, type);
  }

  /// An int64 past 2^53 is rounded to odd, so it still compares with any float as it would exactly.
  double number(std::size_t index) const {
    if (type_ == ElementType::float32) return at<float>(index);
    return type_ == ElementType::float64 ? at<double>(index) : uncommon_number(index);
  }

  /// Keys are equal where the elements are, and for any two NaNs. With `signed_zeros`, -0 and 0 differ.
  [[gnu::noinline]] Key key(std::size_t index, bool signed_zeros = false) const {
    if (type_ == ElementType::string) return {.text = text(index)};
    if (type_ == ElementType::int64) return {static_cast<std::uint64_t>(at<std::int64_t>(index))};
    double value = number(index);
    if (!float_types.contains(type_)) return {static_cast<std::uint64_t>(static_cast<std::int64_t>(value))};
    if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
    if (value == 0 && !signed_zeros) value = 0;
    return {std::bit_cast<std::uint64_t>(value)};
  }

  /// The position of each element; that of the last where some are equal.
  [[gnu::noinline]] KeyTable positions(bool signed_zeros = false) const {
    KeyTable table(size_);
    for (std::size_t i = 0; i < size_; ++i) table[key(i, signed_zeros)] = i;
    return table;
  }

  /// Copies an element into a tensor. Either both hold strings, or neither.
  [[gnu::noinline]] void store(std::size_t index, const TensorView& target, std::size_t position) const {
    if (type_ == ElementType::string) {
      TextMeter::copy(text(index), static_cast<std::string*>(target.data)[position]);
    } else {
      convert(type_, data_, index, target.type, target.data, position, 1);
    }
  }

 private:
  Column(ElementType type, const void* data, std::size_t size) : type_(type), data_(data), size_(size) {}

  template <class T>
  const T& at(std::size_t index) const {
    return static_cast<const T*>(data_)[index];
  }

  std::string_view text(std::size_t index) const {
    return holds_views_ ? at<std::string_view>(index) : at<std::string>(index);
  }

  [[gnu::noinline]] double uncommon_number(std::size_t index) const {
    if (type_ == ElementType::int64) return convert_rule::to_double_odd(at<std::int64_t>(index), {});
    if (type_ == ElementType::int32) return at<std::int32_t>(index);
    double value = 0;
    convert(type_, data_, index, ElementType::float64, &value, 0, 1);
    return value;
  }

  ElementType type_ = ElementType::undefined;
  bool holds_views_ = false;
  const void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace tyke::detail::inline TYKE_ISA
