#pragma once

// RE2, for the operators that need it. This header is empty unless TYKE_WITH_RE2 is defined.

#ifdef TYKE_WITH_RE2

#ifdef __SSE2__
#include <immintrin.h>  // Abseil's headers compile for some x86 levels only after it
#endif
#include <re2/re2.h>

#include <memory>
#include <string_view>

#include "tyke/core/message.hpp"
#include "tyke/types/isa.hpp"

namespace tyke::detail::inline TYKE_ISA {

/// It can be used by many threads at once, and matches in time linear in the text.
using Regex = std::unique_ptr<const re2::RE2>;

/// Where alternatives match at one place, a search takes the longest.
[[gnu::noinline]] inline Result<Regex> compile_regex(std::string_view pattern) {
  re2::RE2::Options options(re2::RE2::Quiet);
  options.set_longest_match(true);
  Regex regex = std::make_unique<const re2::RE2>(pattern, options);
  if (!regex->ok()) return invalid("the pattern is not valid RE2 syntax: {}", regex->error());
  return regex;
}

}  // namespace tyke::detail::inline TYKE_ISA

#endif
