#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/compute/move/key_table.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Counts, in each row of tokens, the n-grams of a pool, also where their tokens lie evenly further apart.
struct TfIdfVectorizer {
  static constexpr OpId id{"TfIdfVectorizer"};

  enum class Mode : std::uint8_t { tf, idf, tfidf };
  Mode mode = Mode::tf;
  std::int64_t min_gram_length = 1;
  std::int64_t max_gram_length = 1;
  std::int64_t max_skip_count = 0;
  std::span<const std::int64_t> ngram_counts{};
  std::span<const std::int64_t> ngram_indexes{};
  std::span<const std::int64_t> pool_int64s{};
  std::span<const std::string_view> pool_strings{};
  std::span<const float> weights{};

  void attributes(AttributeReader& read) {
    read("mode", mode, "TF|IDF|TFIDF");
    read("min_gram_length", min_gram_length);
    read("max_gram_length", max_gram_length);
    read("max_skip_count", max_skip_count);
    read("ngram_counts", ngram_counts);
    read("ngram_indexes", ngram_indexes);
    read("pool_int64s", pool_int64s);
    read("pool_strings", pool_strings);
    read("weights", weights);
  }

  /// The pool as a trie, whose root is node 0.
  struct State {
    detail::KeyTable children;  ///< From a token, in the group of its parent, to a node.
    detail::KeyTable ngrams;    ///< From a node to the number of the n-gram that ends there.
    std::int64_t width = 0;
  };

  Status prepare(Preparer& preparer, State& state) const {
    if (min_gram_length < 1 || max_gram_length < min_gram_length || max_skip_count < 0) {
      return invalid("gram lengths [{}, {}] or max_skip_count {} are out of range", min_gram_length,
                     max_gram_length, max_skip_count);
    }
    const bool strings = preparer.type(0) == ElementType::string;
    if (strings ? !pool_int64s.empty() : !pool_strings.empty()) {
      return invalid("{} tokens need {} alone", preparer.type(0), strings ? "pool_strings" : "pool_int64s");
    }
    if (!weights.empty() && weights.size() != ngram_indexes.size()) {
      return invalid("there are {} weights for {} n-grams", weights.size(), ngram_indexes.size());
    }
    for (const std::int64_t index : ngram_indexes) {
      if (static_cast<std::uint64_t>(index) >= detail::max_elements)
        return invalid("n-gram index {} is out of range", index);
      state.width = std::max(state.width, index + 1);
    }
    return add_pool(state);
  }

  static Status plan(Planner& planner, const State& state) {
    Shape shape = planner.shape(0);
    if (shape.rank() != 1 && shape.rank() != 2)
      return invalid("expected [C] or [N, C], but got shape {}", shape);
    shape.back() = state.width;
    return planner.output(0, shape);
  }

  Status run(Context& context, const State& state, In<> x, Out<float> y) const {
    const auto width = static_cast<std::size_t>(state.width);
    const auto length = static_cast<std::size_t>(x.shape().back());
    TYKE_ASSIGN(std::size_t* const counts, context.scratch<std::size_t>(ngram_indexes.size()));
    TYKE_ASSIGN(std::size_t* const found, context.scratch<std::size_t>(ngram_indexes.size()));
    std::fill_n(y.data(), y.size(), 0.0F);
    std::fill_n(counts, ngram_indexes.size(), 0);
    detail::StopMeter meter(context);
    for (std::size_t row = 0, rows = y.size() / width; row < rows && !meter.stops(ngram_indexes.size());
         ++row) {
      Tally tally{counts, found};
      for (std::size_t i = 0; i < length && !meter.stops(length); ++i)
        count_from(state, x, row * length + i, (row + 1) * length, tally);
      for (const std::size_t i : std::span(found, tally.distinct)) {
        const float weight = mode == Mode::tf || weights.empty() ? 1 : weights[i];
        y[row * width + static_cast<std::size_t>(ngram_indexes[i])] +=
            mode == Mode::idf ? weight : weight * static_cast<float>(counts[i]);
        counts[i] = 0;
      }
    }
    return {};
  }

 private:
  static constexpr std::size_t absent = detail::KeyTable::absent;

  /// The n-grams of one row.
  struct Tally {
    std::size_t* counts;
    std::size_t* found;  ///< Those whose count is not 0.
    std::size_t distinct = 0;
  };

  Status add_pool(State& state) const {
    const std::size_t pool = pool_int64s.size() + pool_strings.size();
    state.children = detail::KeyTable(pool);
    state.ngrams = detail::KeyTable(pool);
    std::size_t ngrams = 0;
    for (std::size_t n = 1; n <= ngram_counts.size(); ++n) {
      auto at = static_cast<std::uint64_t>(ngram_counts[n - 1]);
      const std::uint64_t end = n < ngram_counts.size() ? static_cast<std::uint64_t>(ngram_counts[n]) : pool;
      if (at > end || end > pool || (end - at) % n != 0) {
        return invalid("ngram_counts {} do not cut a pool of {} into whole n-grams", ngram_counts, pool);
      }
      while (at < end) {
        std::size_t node = 0;
        for (std::size_t i = 0; i < n; ++i) {
          const auto token = static_cast<std::size_t>(at++);
          std::size_t& child =
              state.children[pool_strings.empty()
                                 ? detail::Key{static_cast<std::uint64_t>(pool_int64s[token]), {}, node}
                                 : detail::Key{0, pool_strings[token], node}];
          if (child == absent) child = token + 1;
          node = child;
        }
        std::size_t& ngram = state.ngrams[{node}];
        if (ngram != absent) return invalid("n-grams {} and {} of the pool are the same", ngram, ngrams);
        ngram = ngrams++;
      }
    }
    if (ngrams == ngram_indexes.size()) return {};
    return invalid("the pool has {} n-grams, but ngram_indexes {}", ngrams, ngram_indexes.size());
  }

  static std::size_t child_of(const State& state, std::size_t node, const TensorView& x, std::size_t at) {
    if (x.type == ElementType::string)
      return state.children.find({0, static_cast<const string*>(x.data)[at], node});
    const std::int64_t token = x.type == ElementType::int32 ? static_cast<const int32*>(x.data)[at]
                                                            : static_cast<const int64*>(x.data)[at];
    return state.children.find({static_cast<std::uint64_t>(token), {}, node});
  }

  /// Counts the n-grams that start at token `first` and end before `end`.
  void count_from(const State& state, const TensorView& x, std::size_t first, std::size_t end,
                  Tally& tally) const {
    const auto count = [&](std::size_t node, std::int64_t n) {
      const std::size_t ngram = n >= min_gram_length ? state.ngrams.find({node}) : absent;
      if (ngram != absent && tally.counts[ngram]++ == 0) tally.found[tally.distinct++] = ngram;
    };
    const std::size_t start = child_of(state, 0, x, first);
    if (start == absent) return;
    count(start, 1);
    if (max_gram_length == 1) return;
    for (std::size_t step = 1; step - 1 <= static_cast<std::uint64_t>(max_skip_count) && first + step < end;
         ++step) {
      std::size_t node = start;
      std::int64_t n = 1;
      for (std::size_t at = first + step; at < end && n < max_gram_length; at += step) {
        node = child_of(state, node, x, at);
        if (node == absent) break;
        count(node, ++n);
      }
    }
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
