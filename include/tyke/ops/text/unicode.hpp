#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// One character of UTF-8 text. A byte that starts no valid sequence is a character with the code
/// `stray_byte`.
struct Character {
  static constexpr std::int32_t stray_byte = -1;

  std::int32_t code;
  std::size_t length;
};

/// The character that starts at byte `at`, which must be inside the text.
[[gnu::noinline]] inline Character character_at(std::string_view text, std::size_t at) {
  const auto lead = static_cast<std::uint8_t>(text[at]);
  if (lead < 0x80) return {lead, 1};
  constexpr Character stray{Character::stray_byte, 1};
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF4 || length > text.size() - at) return stray;
  std::int32_t code = lead & (0x7F >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<std::uint8_t>(text[at + i]);
    if ((next & 0xC0) != 0x80) return stray;
    code = code << 6 | (next & 0x3F);
  }
  const std::int32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  return code >= least && code <= 0x10FFFF ? Character{code, length} : stray;
}

inline void append_character(std::string& text, std::int32_t code) {
  const int followers = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const int marker = followers == 0 ? 0 : 0xFF80 >> followers;
  text.push_back(static_cast<char>(marker | code >> (6 * followers)));
  for (int i = followers - 1; i >= 0; --i) text.push_back(static_cast<char>(0x80 | (code >> (6 * i) & 0x3F)));
}

/// Unicode's White_Space property.
constexpr bool is_white_space(std::int32_t code) {
  if (code < 0x85) return code == ' ' || (code >= '\t' && code <= '\r');
  return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
         code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

}  // namespace tyke::detail::inline TYKE_ISA
