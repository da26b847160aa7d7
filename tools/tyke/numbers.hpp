#pragma once

// The numbers that flags take. A comma is refused, since people mean it both as a decimal point and between
// thousands.

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tyke::cli {

/// The number that is the whole text, but for spaces around it, a plus sign, and `_` or `'` between digits.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  std::string digits(text.substr(0, text.find_last_not_of(' ') + 1));
  digits.erase(0, digits.find_first_not_of(' '));
  if (digits.starts_with('+')) digits.erase(0, 1);
  std::erase_if(digits, [](char c) { return c == '_' || c == '\''; });
  Number number{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

/// Bytes, from such as "4096", "512MB" or "1.5 GiB". Each unit is 1024 times the one before, however it is
/// spelt.
inline std::optional<std::uint64_t> parse_size(std::string_view text) {
  const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
  std::string unit;
  for (const char c : text.substr(unit_start)) {
    if (c != ' ') unit += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  int shift = 0;
  if (!unit.empty() && unit != "b") {
    const std::size_t prefix = std::string_view("kmgtpe").find(unit.front());
    unit.erase(0, 1);
    if (prefix == std::string_view::npos || (!unit.empty() && unit != "b" && unit != "i" && unit != "ib"))
      return std::nullopt;
    shift = 10 * static_cast<int>(prefix + 1);
  }
  text = text.substr(0, unit_start);
  if (const auto whole = parse_number<std::uint64_t>(text))
    return *whole <= UINT64_MAX >> shift ? std::optional(*whole << shift) : std::nullopt;
  const double bytes = std::ldexp(parse_number<double>(text).value_or(-1), shift);
  const bool part_of_a_byte = shift == 0 && bytes != std::floor(bytes);  // the unit was forgotten
  if (!(bytes >= 0 && bytes < 0x1p64) || part_of_a_byte) return std::nullopt;
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace tyke::cli
