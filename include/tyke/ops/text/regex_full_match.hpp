#pragma once

#include <cstddef>
#include <string_view>

#include "tyke/core/operator.hpp"
#include "tyke/ops/text/regex.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Whether the whole of each string matches a pattern in RE2's syntax.
struct RegexFullMatch {
  static constexpr OpId id{"RegexFullMatch"};

#ifndef TYKE_WITH_RE2
  static constexpr std::string_view missing_feature = "regex";
#else
  std::string_view pattern{};

  void attributes(AttributeReader& read) { read("pattern", pattern); }

  using State = detail::Regex;

  Status prepare(State& regex) const {
    TYKE_ASSIGN(regex, detail::compile_regex(pattern));
    return {};
  }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  static void run(Context& context, const State& regex, In<string> x, Out<bool> y) {
    for (std::size_t i = 0, count = x.size(); i < count && !context.stopped(); ++i)
      y[i] = re2::RE2::FullMatch(x[i], *regex);
  }
#endif
};

}  // namespace tyke::ops::inline TYKE_ISA
