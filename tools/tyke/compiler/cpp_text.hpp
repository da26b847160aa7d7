#pragma once

// Values as C++ source. Text from a model reaches a generated header only through `string_literal`.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tyke/core/message.hpp"

namespace tyke::cli {

/// Appends the bytes as they stand between quotes: plain ASCII, with no trigraph, line break or end of a
/// comment.
inline void append_escaped(std::string& text, std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    if (byte >= ' ' && byte <= '~' && std::string_view("\"\\?*").find(bytes[i]) == std::string_view::npos) {
      text += bytes[i];
      continue;
    }
    const bool digit_follows = i + 1 == bytes.size() || (bytes[i + 1] >= '0' && bytes[i + 1] <= '7');
    text += '\\';
    if (digit_follows || byte >= 64) text += static_cast<char>('0' + (byte >> 6));
    if (digit_follows || byte >= 8) text += static_cast<char>('0' + ((byte >> 3) & 7));
    text += static_cast<char>('0' + (byte & 7));
  }
}

inline std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  append_escaped(text, bytes);
  return text += '"';
}

inline std::string integer_literal(std::int64_t value) {
  if (value == INT64_MIN) return "INT64_MIN";
  return value == static_cast<std::int32_t>(value) && value != INT32_MIN
             ? std::to_string(value)
             : "std::int64_t{" + std::to_string(value) + "}";
}

/// It reads back as the same float.
inline std::string float_literal(float value) {
  if (std::isnan(value)) return "std::numeric_limits<float>::quiet_NaN()";
  if (std::isinf(value)) return std::string(value < 0 ? "-" : "") + "std::numeric_limits<float>::infinity()";
  char digits[32];
  std::string text(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0F" : "F");
}

/// The items' texts, separated by commas.
template <class Items, class Spell>
std::string comma_list(const Items& items, const Spell& spell) {
  std::string text;
  bool first = true;
  for (const auto& item : items) text.append(std::exchange(first, false) ? "" : ", ").append(spell(item));
  return text;
}

/// `type{items...}`.
template <class... Items>
std::string braced(const std::string& type, const Items&... items) {
  return type + '{' +
         comma_list(std::initializer_list<std::string>{detail::formatted("{}", items)...}, std::identity()) +
         '}';
}

/// What a pointer to such elements points at.
inline std::string pointee_of(ElementType type) {
  if (detail::packed_types.contains(type)) return "std::uint8_t";
  if (type == ElementType::float32 || type == ElementType::float64 || type == ElementType::boolean)
    return std::string(name_of(type));
  const bool integer = (detail::signed_integers | detail::unsigned_integers).contains(type);
  return integer ? detail::formatted("std::{}_t", type) : detail::formatted("tyke::{}", type);
}

/// Whether it can follow `namespace`: identifiers joined by `::`, none of them a keyword.
inline bool is_namespace_name(std::string_view name) {
  constexpr std::string_view keywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t "
      "char8_t class co_await"
      " co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
      "default delete do"
      " double dynamic_cast else enum explicit export extern false float for friend goto if inline int long "
      "mutable namespace"
      " new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast "
      "requires return"
      " short signed sizeof static static_assert static_cast std struct switch template this thread_local "
      "throw true try"
      " tyke typedef typeid typename union unsigned using virtual void volatile wchar_t while xor xor_eq ";
  const std::string_view word = name.substr(0, name.find("::"));
  const auto letter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto letter_or_digit = [&](char c) { return letter(c) || (c >= '0' && c <= '9'); };
  return !word.empty() && letter(word.front()) && std::ranges::all_of(word, letter_or_digit) &&
         keywords.find(detail::formatted(" {} ", word)) == std::string_view::npos &&
         (word.size() == name.size() || is_namespace_name(name.substr(word.size() + 2)));
}

}  // namespace tyke::cli
