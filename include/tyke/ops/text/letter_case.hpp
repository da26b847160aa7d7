#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tyke/ops/text/case_table.hpp"
#include "tyke/ops/text/unicode.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// Changes the case of UTF-8 text one character for one, whatever the process's locale.
struct LetterCase {
  bool turkic = false;  ///< Dotted and dotless i are two letters, as in Turkish and Azerbaijani.

  std::string lower(std::string_view text) const { return changed(text, false); }
  std::string upper(std::string_view text) const { return changed(text, true); }

  /// The same for texts that differ only in case.
  std::string folded(std::string_view text) const { return lower(upper(text)); }

 private:
  static std::int32_t mapped(std::span<const CaseRun> runs, std::int32_t code) {
    const auto run = std::partition_point(
        runs.begin(), runs.end(), [code](const CaseRun& each) { return each.first + each.reach < code; });
    const bool listed = run != runs.end() && code >= run->first && (code - run->first) % run->step == 0;
    return listed ? code + run->shift : code;
  }

  [[gnu::noinline]] std::string changed(std::string_view text, bool to_upper) const {
    constexpr std::int32_t dotted_capital = 0x130;
    constexpr std::int32_t dotless_small = 0x131;
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
      if (const char plain = text[at]; static_cast<unsigned char>(plain) < 0x80 && !turkic) {
        const bool changes = to_upper ? plain >= 'a' && plain <= 'z' : plain >= 'A' && plain <= 'Z';
        result.push_back(changes ? static_cast<char>(plain ^ 0x20) : plain);
        ++at;
        continue;
      }
      const auto [code, length] = character_at(text, at);
      if (code == Character::stray_byte) {
        result.push_back(text[at]);
      } else if (turkic && code == (to_upper ? 'i' : 'I')) {
        append_character(result, to_upper ? dotted_capital : dotless_small);
      } else {
        append_character(result, to_upper ? mapped(to_upper_runs, code) : mapped(to_lower_runs, code));
      }
      at += length;
    }
    return result;
  }
};

}  // namespace tyke::detail::inline TYKE_ISA
