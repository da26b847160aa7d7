#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tyke/core/operator.hpp"
#include "tyke/ops/text/pieces.hpp"
#include "tyke/ops/text/regex.hpp"
#include "tyke/ops/text/unicode.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Cuts each string into tokens: the matches of `tokenexp`, or what lies between those of the `separators`.
/// The expression "." and the one separator "" both give single characters.
struct com_microsoft_Tokenizer {
  static constexpr OpId id{"Tokenizer", "com.microsoft"};

#ifndef TYKE_WITH_RE2
  static constexpr std::string_view missing_feature = "regex";
#else
  bool mark = false;  ///< Puts U+0002 and U+0003 around each string's tokens, unless no string has any.
  std::int64_t mincharnum = 1;
  std::string_view pad_value{};
  std::span<const std::string_view> separators{};
  std::string_view tokenexp{};

  void attributes(AttributeReader& read) {
    read("mark", mark);
    read("mincharnum", mincharnum);
    read("pad_value", pad_value);
    read("separators", separators);
    read("tokenexp", tokenexp);
  }

  struct State {
    detail::Regex token;
    std::vector<detail::Regex> separators;
  };

  Status prepare(State& state) const {
    if (separators.empty() == tokenexp.empty())
      return invalid("exactly one of separators and tokenexp must be given");
    if (mincharnum < 1) return invalid("mincharnum is {}, but must be positive", mincharnum);
    const bool characters = tokenexp == "." || (separators.size() == 1 && separators[0].empty());
    if (characters || separators.empty()) {
      TYKE_ASSIGN(state.token, detail::compile_regex(characters ? "(?s)." : tokenexp));
      return {};
    }
    state.separators = std::vector<detail::Regex>(separators.size());
    for (std::size_t i = 0; i < separators.size(); ++i) {
      TYKE_ASSIGN(state.separators[i], detail::compile_regex(separators[i]));
    }
    return {};
  }

  Status run(Context& context, const State& state, In<string> x) const {
    const Shape& shape = x.shape();
    if (shape.rank() != 1 && shape.rank() != 2)
      return invalid("expected [C] or [N, C], but got shape {}", shape);
    if (x.size() == 0) return context.allocate_output(0, shape.rank() == 1 ? shape : Shape{shape[0], 0});
    bool marked = false;
    for (std::size_t i = 0; mark && !marked && i < x.size(); ++i) {
      tokenize(context, state, x[i], [&marked](std::string_view /*token*/) { marked = true; });
    }
    const auto cut = [&](std::string_view text, detail::PieceSink sink) {
      if (marked) sink("\x02");
      tokenize(context, state, text, sink);
      if (marked) sink("\x03");
    };
    return detail::store_pieces(context, cut, pad_value, nullptr);
  }

 private:
  void tokenize(const Context& context, const State& state, std::string_view text,
                detail::PieceSink sink) const {
    state.token ? find_tokens(context, *state.token, text, sink) : separate(context, state, text, sink);
  }

  bool is_long_enough(std::string_view token) const {
    std::int64_t characters = 0;
    for (std::size_t at = 0; at < token.size() && characters < mincharnum; ++characters)
      at += detail::character_at(token, at).length;
    return characters == mincharnum;
  }

  /// Gives the next match from `at` on that `accept` takes, or an empty text at the end.
  static std::string_view next_match(const Context& context, const re2::RE2& regex, std::string_view text,
                                     std::size_t at, FunctionRef<bool(std::string_view)> accept) {
    std::string_view match;
    while (at < text.size() && !context.stopped() &&
           regex.Match(text, at, text.size(), re2::RE2::UNANCHORED, &match, 1)) {
      if (accept(match)) return match;
      at = static_cast<std::size_t>(match.data() - text.data());
      if (at < text.size()) at += detail::character_at(text, at).length;
    }
    return {text.data() + text.size(), 0};
  }

  static std::size_t end_of(std::string_view match, std::string_view text) {
    return static_cast<std::size_t>(match.data() - text.data()) + match.size();
  }

  void find_tokens(const Context& context, const re2::RE2& regex, std::string_view text,
                   detail::PieceSink sink) const {
    for (std::size_t at = 0; at < text.size();) {
      const auto token = next_match(context, regex, text, at,
                                    [this](std::string_view match) { return is_long_enough(match); });
      if (!token.empty()) sink(token);
      at = end_of(token, text);
    }
  }

  /// Each separator in turn cuts the pieces that those before it left.
  void separate(const Context& context, const State& state, std::string_view whole,
                detail::PieceSink sink) const {
    std::vector<std::string_view> pieces(1, whole);
    for (const detail::Regex& separator : state.separators) {
      std::vector<std::string_view> finer;
      for (const std::string_view text : pieces) {
        for (std::size_t at = 0; at < text.size();) {
          const auto gap = next_match(context, *separator, text, at,
                                      [](std::string_view match) { return !match.empty(); });
          const std::string_view piece(text.data() + at, gap.data());
          if (is_long_enough(piece)) finer.push_back(piece);
          at = end_of(gap, text);
        }
      }
      if (context.stopped()) return;
      pieces.swap(finer);
    }
    for (const std::string_view piece : pieces) sink(piece);
  }
#endif
};

}  // namespace tyke::ops::inline TYKE_ISA
