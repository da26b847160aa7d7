#pragma once

#include <cstddef>
#include <optional>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/random/stream.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// 1 with each element's probability, and else 0.
struct Bernoulli {
  static constexpr OpId id{"Bernoulli"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr bool deterministic = false;

  std::optional<float> seed{};

  void attributes(AttributeReader& read) {
    read("seed", seed);
    read.ignore("dtype");  // it is the output's type
  }

  static Status plan(Planner& planner) { return planner.output(0, planner.shape(0)); }

  Status run(Context& context, In<> input, Out<> output) const {
    TYKE_ASSIGN(const double* const probabilities, detail::read_as<double>(context, input));
    TYKE_ASSIGN(bool* const drawn, detail::write_as<bool>(context, output));
    detail::RandomStream stream(seed);
    for (std::size_t i = 0, count = input.size(); i < count; ++i)
      drawn[i] = stream.uniform() < probabilities[i];
    detail::write_back(drawn, output);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
