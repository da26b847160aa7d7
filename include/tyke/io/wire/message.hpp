#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tyke/core/function_ref.hpp"
#include "tyke/io/wire/field.hpp"

namespace tyke::detail::wire {

/// A view of a message whose form is good. It follows protobuf's rules: of a single value the last counts,
/// the parts of a single message merge, and a field in another encoding than its own counts as unknown. Each
/// question takes one pass over the fields, unless the answer is that there is none.
class Message {
 public:
  explicit Message(std::string_view bytes) : first_(bytes) { note_fields(); }

  bool has(unsigned number, Encoding encoding = Encoding::delimited) const {
    return ((present_[static_cast<std::size_t>(encoding)] >> number) & 1U) != 0;
  }

  std::string_view text(unsigned number) const { return last(number, Encoding::delimited).content; }
  std::int64_t integer(unsigned number) const {
    return static_cast<std::int64_t>(last(number, Encoding::varint).varint);
  }
  std::int32_t integer32(unsigned number) const { return static_cast<std::int32_t>(integer(number)); }

  float real(unsigned number) const {
    float value = 0;
    if (has(number, Encoding::fixed32))
      std::memcpy(&value, last(number, Encoding::fixed32).content.data(), sizeof value);
    return value;
  }

  /// An enumerator from 0 to `largest`. Any other value counts as an unknown field.
  int enumerator(unsigned number, int largest) const {
    int found = 0;
    each(number, Encoding::varint, [&](const Field& field) {
      if (const auto value = static_cast<std::int32_t>(field.varint); value >= 0 && value <= largest)
        found = value;
    });
    return found;
  }

  /// The strings or messages of a repeated field.
  [[gnu::noinline]] std::vector<std::string_view> all(unsigned number) const {
    std::vector<std::string_view> items;
    each(number, Encoding::delimited, [&](const Field& field) { items.push_back(field.content); });
    return items;
  }

  /// An empty one if the field is missing.
  Message child(unsigned number) const { return Message(all(number)); }

  /// Of messages that exclude each other, the number of the one that is set, or 0, and that message.
  std::pair<unsigned, Message> one_of(std::initializer_list<unsigned> numbers) const {
    unsigned chosen = 0;
    std::vector<std::string_view> parts;
    each_field([&](const Field& field) {
      if (field.encoding != Encoding::delimited || std::ranges::find(numbers, field.number) == numbers.end())
        return;
      if (std::exchange(chosen, field.number) != field.number) parts.clear();
      parts.push_back(field.content);
    });
    return {chosen, Message(parts)};
  }

  /// A repeated field of floats, doubles or 64-bit integers, packed or not.
  template <class Number>
  std::vector<Number> numbers(unsigned number) const {
    constexpr Encoding single = std::is_integral_v<Number> ? Encoding::varint
                                : sizeof(Number) == 4      ? Encoding::fixed32
                                                           : Encoding::fixed64;
    std::vector<Number> values;
    if (!has(number, single) && !has(number)) return values;
    each_field([&](const Field& field) {
      if (field.number != number || (field.encoding != single && field.encoding != Encoding::delimited))
        return;
      std::string_view packed = field.content;
      if constexpr (std::is_integral_v<Number>) {
        if (field.encoding == single) values.push_back(static_cast<Number>(field.varint));
        for (std::uint64_t value = 0; take_varint(packed, value);)
          values.push_back(static_cast<Number>(value));
      } else if (!packed.empty()) {
        const std::size_t earlier = values.size();
        values.resize(earlier + packed.size() / sizeof(Number));
        std::memcpy(&values[earlier], packed.data(), packed.size());
      }
    });
    return values;
  }

  /// The fields, serialised, but for these strings or messages and these integers.
  std::string fields_but(std::initializer_list<unsigned> delimited,
                         std::initializer_list<unsigned> integers = {}) const {
    std::string rest;
    each_field([&](const Field& field) {
      const bool is_named =
          (field.encoding == Encoding::delimited && std::ranges::count(delimited, field.number) != 0) ||
          (field.encoding == Encoding::varint && std::ranges::count(integers, field.number) != 0);
      if (!is_named) rest += field.whole;
    });
    return rest;
  }

  [[gnu::noinline]] void each_field(FunctionRef<void(const Field&)> visit) const {
    for (std::size_t part = 0; part <= more_.size(); ++part) {
      std::string_view bytes = part == 0 ? first_ : more_[part - 1];
      for (Field field; take_field(bytes, field);) visit(field);
    }
  }

 private:
  static constexpr unsigned most_numbers = 32;  // ONNX uses no higher one

  explicit Message(std::span<const std::string_view> parts) {
    if (parts.empty()) return;
    first_ = parts.front();
    more_.assign(parts.begin() + 1, parts.end());
    note_fields();
  }

  [[gnu::noinline]] void note_fields() {
    each_field([this](const Field& field) {
      if (field.number < most_numbers)
        present_[static_cast<std::size_t>(field.encoding)] |= 1U << field.number;
    });
  }

  void each(unsigned number, Encoding encoding, FunctionRef<void(const Field&)> visit) const {
    if (!has(number, encoding)) return;
    each_field([&](const Field& field) {
      if (field.number == number && field.encoding == encoding) visit(field);
    });
  }

  /// Empty and zero if there is none.
  [[gnu::noinline]] Field last(unsigned number, Encoding encoding) const {
    Field found;
    each(number, encoding, [&](const Field& field) { found = field; });
    return found;
  }

  std::string_view first_;
  std::vector<std::string_view> more_;  // the parts after the first, which ordinary files never have
  std::uint32_t present_[6]{};          // by encoding, a bit for each number
};

}  // namespace tyke::detail::wire
