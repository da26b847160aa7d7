#pragma once

#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/core/message.hpp"
#include "tyke/graph/printable.hpp"

namespace tyke::cli {

/// Writes text that may hold names from a model. Of the control characters only newlines get through.
inline void write_lines(std::FILE* stream, std::string_view text) {
  std::fputs((printable(text, true) + '\n').c_str(), stream);
}

/// Prints a line. The pattern is that of `fail`.
template <class... Parts>
void print(const char* pattern, const Parts&... parts) {
  write_lines(stdout, detail::formatted(pattern, parts...));
}

/// Prints a remark beside the results, on standard error.
template <class... Parts>
void note(const char* pattern, const Parts&... parts) {
  std::fflush(stdout);
  write_lines(stderr, "tyke: note: " + detail::formatted(pattern, parts...));
}

/// Prints a failure, and gives its exit code.
inline int report(const Status& failure) {
  std::fflush(stdout);
  write_lines(stderr, detail::formatted("tyke: {}: {}", name_of(failure.code()), failure.message()));
  return static_cast<int>(failure.code());
}

/// The text as a JSON string.
inline std::string json_string(std::string_view text) { return detail::in_quotes(printable(text)); }

/// Such as "12.50".
inline std::string fixed(double value, int decimals) {
  char text[400];
  std::snprintf(text, sizeof text, "%.*f", decimals, value);
  return text;
}

/// With three significant digits, such as "0.0123".
inline std::string rounded(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%.3g", value);
  return text;
}

/// JSON has no infinity and no NaN.
inline std::string json_number(double value) {
  return std::isfinite(value) ? detail::formatted("{}", value) : "null";
}

/// The texts with ", " between them.
inline std::string joined(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (&item != items.data() ? ", " : "") + item;
  return text;
}

/// The text with spaces after it up to `width`, or before it if that is negative.
inline std::string padded(std::string text, int width) {
  const auto wanted = static_cast<std::size_t>(width < 0 ? -width : width);
  return text.insert(width < 0 ? 0 : text.size(), wanted - std::min(wanted, text.size()), ' ');
}

}  // namespace tyke::cli
