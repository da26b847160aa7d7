#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyke/core/operator.hpp"
#include "tyke/core/stop_meter.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Gives minus infinity as the score of each token that would repeat an n-gram of its sequence.
struct com_microsoft_NGramRepeatBlock {
  static constexpr OpId id{"NGramRepeatBlock", "com.microsoft"};
  std::int64_t ngram_size = 0;

  void attributes(AttributeReader& read) { read("ngram_size", ngram_size); }

  Status plan(Planner& planner) const {
    const Shape& ids = planner.shape(0);
    const Shape& scores = planner.shape(1);
    if (ngram_size < 1) return invalid("ngram_size is {}, but must be positive", ngram_size);
    if (ids.rank() != 2 || scores.rank() != 2 || ids[0] != scores[0])
      return invalid("ids of shape {} and scores of shape {} are not rows of one batch", ids, scores);
    return planner.output(0, scores);
  }

  Status run(Context& context, In<int64> ids, In<float> scores, Out<float> y) const {
    std::copy_n(scores.data(), scores.size(), y.data());
    if (ngram_size > ids.shape()[1]) return {};
    const std::size_t length = ids.shape().extent(1);
    const auto prefix = static_cast<std::size_t>(ngram_size - 1);
    detail::StopMeter meter(context);
    for (std::size_t row = 0; row < ids.shape().extent(0); ++row) {
      const int64* const tokens = ids.data() + row * length;
      for (std::size_t next = prefix; next < length && !meter.stops(prefix + 1); ++next) {
        if (!std::equal(tokens + next - prefix, tokens + next, tokens + length - prefix)) continue;
        if (tokens[next] < 0 || tokens[next] >= y.shape()[1])
          return fail(Code::run_failed, "token {} is outside the {} scores", tokens[next], y.shape()[1]);
        y[row * y.shape().extent(1) + static_cast<std::size_t>(tokens[next])] =
            -std::numeric_limits<float>::infinity();
      }
    }
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
