#pragma once

#include <cstdio>
#include <string>
#include <string_view>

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

/// The text with spaces after it up to `width`, or before it if that is negative.
inline std::string padded(std::string text, int width) {
  const auto wanted = static_cast<std::size_t>(width < 0 ? -width : width);
  return text.insert(width < 0 ? 0 : text.size(), wanted - std::min(wanted, text.size()), ' ');
}

}  // namespace tyke::cli
