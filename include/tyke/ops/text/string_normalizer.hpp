#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tyke/compute/move/key_table.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/text/letter_case.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Drops stop words from a row of strings and changes the case of the rest. If none is left, it gives one
/// empty string.
struct StringNormalizer {
  static constexpr OpId id{"StringNormalizer"};

  enum class CaseChange : std::uint8_t { none, lower, upper };
  CaseChange case_change_action = CaseChange::none;
  bool is_case_sensitive = false;
  std::string_view locale{};
  std::span<const std::string_view> stopwords{};

  void attributes(AttributeReader& read) {
    read("case_change_action", case_change_action, "NONE|LOWER|UPPER");
    read("is_case_sensitive", is_case_sensitive);
    read("locale", locale);
    read("stopwords", stopwords);
  }

  struct State {
    detail::LetterCase letters;
    std::vector<std::string> folded_stopwords;
    detail::KeyTable dropped;
  };

  void prepare(State& state) const {
    const std::string_view language = locale.substr(0, locale.find_first_of("_-."));
    state.letters.turkic = language == "tr" || language == "az";
    state.folded_stopwords = std::vector<std::string>(is_case_sensitive ? 0 : stopwords.size());
    state.dropped = detail::KeyTable(stopwords.size());
    for (std::size_t i = 0; i < stopwords.size(); ++i) {
      if (!is_case_sensitive) state.folded_stopwords[i] = state.letters.folded(stopwords[i]);
      state.dropped[{.text = is_case_sensitive ? stopwords[i] : state.folded_stopwords[i]}] = i;
    }
  }

  Status run(Context& context, const State& state, In<string> x, Out<string> y) const {
    Shape shape = x.shape();
    if (shape.rank() != 1 && (shape.rank() != 2 || shape[0] != 1)) {
      return invalid("expected [C] or [1, C], but got shape {}", shape);
    }
    TYKE_ASSIGN(std::size_t* const kept, context.scratch<std::size_t>(x.size()));
    std::size_t count = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!is_stopword(state, x[i])) kept[count++] = i;
    }
    shape.back() = static_cast<std::int64_t>(std::max<std::size_t>(count, 1));
    TYKE_TRY(context.allocate_output(0, shape));
    y[0].clear();
    for (std::size_t i = 0; i < count; ++i) {
      const string& word = x[kept[i]];
      if (case_change_action == CaseChange::none) {
        y[i] = word;
      } else {
        y[i] =
            case_change_action == CaseChange::lower ? state.letters.lower(word) : state.letters.upper(word);
      }
    }
    return {};
  }

 private:
  bool is_stopword(const State& state, std::string_view word) const {
    if (stopwords.empty()) return false;
    const std::string folded = is_case_sensitive ? std::string() : state.letters.folded(word);
    return state.dropped.find({.text = is_case_sensitive ? word : folded}) != detail::KeyTable::absent;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
