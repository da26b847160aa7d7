#pragma once

// Numbers to and from decimal text, whatever the locale.

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace tyke::detail {

/// The fewest digits that read back as `value`, with no exponent; or "NaN", "INF" or "-INF".
template <class Number>
void print_number(Number value, std::string& text) {
  std::array<char, 384> digits;  // The smallest double has 324 decimals.
  char* const first = digits.data();
  char* const last = first + digits.size();
  if constexpr (std::integral<Number>) {
    text.assign(first, std::to_chars(first, last, value).ptr);
  } else if (std::isfinite(value)) {
    text.assign(first, std::to_chars(first, last, value, std::chars_format::fixed).ptr);
  } else if (std::isnan(value)) {
    text = "NaN";
  } else {
    text = value < 0 ? "-INF" : "INF";
  }
}

/// Without the surrounding white space and the plus sign, which `std::from_chars` refuses.
inline std::string_view bare_number(std::string_view text) {
  constexpr std::string_view spaces = " \t\n\v\f\r";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(spaces) + 1));
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text;
}

/// Whether well-formed text that is out of a float type's range is too large, rather than too small.
inline bool overflows(std::string_view number) {
  const std::size_t mark = std::min(number.find_first_of("eE"), number.size());
  const std::size_t point = std::min(number.find('.'), mark);
  const auto places =
      static_cast<std::int64_t>(point) - static_cast<std::int64_t>(number.find_first_of("123456789"));
  number.remove_prefix(std::min(mark + 1, number.size()));
  const std::string_view digits = bare_number(number);
  std::int64_t exponent = 0;
  const std::errc error = std::from_chars(digits.data(), digits.data() + digits.size(), exponent).ec;
  return error == std::errc::result_out_of_range ? !digits.starts_with('-') : exponent > -places;
}

using std::from_chars;

#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 200000

/// This libc++ has no `from_chars` for floats. The C library also takes hexadecimal, and the locale's decimal
/// point.
template <std::floating_point Real>
std::from_chars_result read_float(const char* first, const char* last, Real& value) {
  const char point = *std::localeconv()->decimal_point;
  std::string text(first, last);
  if (text.empty() || text.find_first_of("+ \t\n\v\f\r") == 0 ||
      text.find_first_of("xX,") != std::string::npos)
    return {first, std::errc::invalid_argument};
  std::ranges::replace(text, '.', point);
  char* end = nullptr;
  value = static_cast<Real>(std::same_as<Real, float> ? double{std::strtof(text.c_str(), &end)}
                                                      : std::strtod(text.c_str(), &end));
  return {first + (end - text.c_str()), std::errc{}};
}
inline std::from_chars_result from_chars(const char* first, const char* last, float& value) {
  return read_float(first, last, value);
}
inline std::from_chars_result from_chars(const char* first, const char* last, double& value) {
  return read_float(first, last, value);
}

#endif

/// The value of all of `text`. An integer must be plain and in range; a float is rounded once.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  text = bare_number(text);
  Number value{};
  const auto [end, error] = from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc{}) return value;
  if constexpr (std::floating_point<Number>) {
    if (error == std::errc::result_out_of_range) {
      const Number magnitude = overflows(text) ? std::numeric_limits<Number>::infinity() : 0;
      return text.starts_with('-') ? -magnitude : magnitude;
    }
  }
  return std::nullopt;
}

}  // namespace tyke::detail
