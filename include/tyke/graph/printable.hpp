#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tyke {
namespace detail {

/// The length of the UTF-8 character that `text` starts with, or 0 if it is invalid or controls the display.
inline std::size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return first >= 0x20 && first != 0x7F ? 1 : 0;
  const std::size_t length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
  if (first < 0xC2 || first > 0xF4 || text.size() < length) return 0;
  std::uint32_t code = first & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0U) != 0x80) return 0;
    code = (code << 6) | (next & 0x3FU);
  }
  constexpr std::uint32_t least[] = {0xA0, 0x800, 0x10000};
  const bool valid = code >= least[length - 2] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return valid && !reorders ? length : 0;
}

/// Printable text between double quotes, as JSON and DOT read it.
inline std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result += '"';
}

}  // namespace detail

/// A name from a model, or a message that holds one, as valid UTF-8 that is safe to show. Each byte of a
/// control character or of invalid text becomes `\xNN`.
inline std::string printable(std::string_view text, bool keep_newlines = false) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = keep_newlines && text.front() == '\n' ? 1 : detail::printable_length(text);
    const auto byte = static_cast<unsigned char>(text.front());
    constexpr std::string_view digits = "0123456789abcdef";
    if (length == 0) result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

}  // namespace tyke
