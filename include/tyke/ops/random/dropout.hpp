#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tyke/compute/convert/operands.hpp"
#include "tyke/core/operator.hpp"
#include "tyke/ops/random/stream.hpp"

namespace tyke::ops::inline TYKE_ISA {

/// In training, zeroes a random share of the elements and scales the rest up. Otherwise a view of the input.
/// Training is `is_test == 0` before version 7, and the input `training_mode` from version 12.
struct Dropout {
  static constexpr OpId id{"Dropout"};
  static constexpr Dispatch dispatch = Dispatch::as_stored;
  static constexpr bool deterministic = false;

  bool is_test = true;
  float ratio = 0.5F;
  std::optional<std::int64_t> seed{};

  void attributes(AttributeReader& read) {
    is_test = read.version() >= 7;
    read("is_test", is_test);
    read("ratio", ratio);
    read("seed", seed);
  }

  struct Plan {
    bool training;
  };

  Status plan(Planner& planner, Plan& plan) const {
    plan.training = !is_test;
    if (planner.has_input(2)) {
      TYKE_ASSIGN(const std::int64_t training_mode, planner.integer(2));
      plan.training = training_mode != 0;
    }
    TYKE_TRY(plan.training ? planner.output(0, planner.shape(0)) : planner.alias(0, 0, planner.shape(0)));
    return planner.output(1, planner.shape(0));
  }

  Status run(Context& context, const Plan& plan, In<> data, In<> ratio_input, Out<> output,
             Out<> mask) const {
    TYKE_ASSIGN(bool* const kept, detail::write_as<bool>(context, mask));
    if (plan.training) {
      TYKE_TRY(drop(context, data, ratio_input, output, kept));
    } else {
      std::fill_n(kept, data.size(), true);
    }
    detail::write_back(kept, mask);
    return {};
  }

 private:
  Status drop(Context& context, In<> data, In<> ratio_input, Out<> output, bool* kept) const {
    double share = ratio;
    if (ratio_input) {
      TYKE_TRY(detail::expect_one_element(ratio_input));
      detail::convert(ratio_input.type(), ratio_input.data(), 0, ElementType::float64, &share, 0, 1);
    }
    if (!(share >= 0 && share < 1)) {
      return fail(ratio_input ? Code::run_failed : Code::invalid_model, "ratio is {}, but must be in [0, 1)",
                  share);
    }
    TYKE_ASSIGN(const double* const x, detail::read_as<double>(context, data));
    TYKE_ASSIGN(double* const y, detail::write_as<double>(context, output));
    const double scale = 1 / (1 - share);
    detail::RandomStream stream(seed);
    for (std::size_t i = 0, count = data.size(); i < count; ++i) {
      const bool keep = stream.uniform() >= share;
      if (y != nullptr) y[i] = x[i] * (keep ? scale : 0);
      if (kept != nullptr) kept[i] = keep;
    }
    detail::write_back(y, output);
    return {};
  }
};

}  // namespace tyke::ops::inline TYKE_ISA
