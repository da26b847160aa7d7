#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/random/stream.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// Draws classes for each row of unnormalised log-probabilities.
struct Multinomial {
  static constexpr OpId id{"Multinomial"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr bool deterministic = false;

  std::int64_t sample_size = 1;
  std::optional<float> seed{};

  void attributes(AttributeReader& read) {
    read("sample_size", sample_size);
    read("seed", seed);
    read.ignore("dtype");  // it is the output's type
  }

  Status plan(Planner& planner) const {
    const Shape& shape = planner.shape(0);
    if (shape.rank() != 2 || shape[1] == 0)
      return invalid("expected [batch, classes] with a class, but got shape {}", shape);
    return planner.output(0, {shape[0], sample_size});
  }

  Status run(Context& context, In<> input, Out<> output) const {
    const std::size_t classes = input.shape().extent(1);
    const std::size_t samples = output.shape().extent(1);
    TYKE_ASSIGN(const double* const logits, detail::read_as<double>(context, input));
    TYKE_ASSIGN(double* const totals, context.scratch<double>(classes));
    TYKE_ASSIGN(int64* const drawn, detail::write_as<int64>(context, output));
    detail::RandomStream stream(seed);
    for (std::size_t row = 0; row < input.shape().extent(0); ++row) {
      const double total = accumulate({logits + row * classes, classes}, totals);
      if (!(total > 0))
        return fail(Code::run_failed, "row {} holds NaN, or only -inf, so it is no distribution", row);
      for (std::size_t i = 0; i < samples; ++i) {
        drawn[row * samples + i] =
            std::upper_bound(totals, totals + classes - 1, stream.uniform() * total) - totals;
      }
    }
    detail::write_back(drawn, output);
    return {};
  }

 private:
  /// Writes the running totals of the classes' weights, and returns the last. Classes at +inf share all the
  /// weight.
  static double accumulate(std::span<const double> logits, double* totals) {
    const double largest = *std::max_element(logits.begin(), logits.end());
    double total = 0;
    for (const double logit : logits) {
      total += logit == std::numeric_limits<double>::infinity() ? 1 : std::exp(logit - largest);
      *totals++ = total;
    }
    return total;
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
