#pragma once

// The elementwise arithmetic that the fused attention applies to its scores, written in postfix order. For
// example, scores + Where(mask, 0, lowest) is "scores input input input Where Add".

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "tyke/core/message.hpp"
#include "tyke/core/small_vector.hpp"

namespace tyke::detail {

enum class ScoreStep : std::uint8_t {
  scores,
  input,  ///< The next of the operator's further inputs.
  // One operand:
  to_bool,
  to_float,
  to_query_type,
  tanh,
  logical_not,
  // Two operands:
  add,
  subtract,
  multiply,
  divide,
  maximum,
  logical_and,
  logical_or,
  equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  // Two, of which the second is an int64 `input` that holds a shape or the offset of a diagonal:
  expand,
  lower_triangle,
  upper_triangle,
  // Three:
  where,
};

/// A step that is one of ONNX's operators has its name.
inline constexpr std::string_view score_step_names[] = {"scores",
                                                        "input",
                                                        "to_bool",
                                                        "to_float",
                                                        "to_query_type",
                                                        "Tanh",
                                                        "Not",
                                                        "Add",
                                                        "Sub",
                                                        "Mul",
                                                        "Div",
                                                        "Max",
                                                        "And",
                                                        "Or",
                                                        "Equal",
                                                        "Less",
                                                        "LessOrEqual",
                                                        "Greater",
                                                        "GreaterOrEqual",
                                                        "Expand",
                                                        "lower_triangle",
                                                        "upper_triangle",
                                                        "Where"};
static_assert(std::size(score_step_names) == static_cast<std::size_t>(ScoreStep::where) + 1);

constexpr std::string_view name_of_step(ScoreStep step) {
  return score_step_names[static_cast<std::size_t>(step)];
}

constexpr std::size_t operand_count(ScoreStep step) {
  return step <= ScoreStep::input ? 0 : step < ScoreStep::add ? 1 : step < ScoreStep::where ? 2 : 3;
}
constexpr bool is_cast(ScoreStep step) {
  return step >= ScoreStep::to_bool && step <= ScoreStep::to_query_type;
}
constexpr bool is_comparison(ScoreStep step) {
  return step >= ScoreStep::equal && step <= ScoreStep::greater_or_equal;
}
constexpr bool takes_parameter(ScoreStep step) {
  return step >= ScoreStep::expand && step <= ScoreStep::upper_triangle;
}

using ScoreFormula = SmallVector<ScoreStep, 48>;

/// Reads a list of step names. Unless it is empty, it must be one expression that has the scores once.
template <class Names>
Result<ScoreFormula> parse_score_formula(const Names& names) {
  ScoreFormula formula;
  std::size_t pending = 0;
  for (const std::string_view name : names) {
    const std::string_view* const found = std::ranges::find(score_step_names, name);
    if (found == std::end(score_step_names)) return invalid("the formula has an unknown step '{}'", name);
    const auto step = static_cast<ScoreStep>(found - score_step_names);
    if (pending < operand_count(step) || (takes_parameter(step) && formula.back() != ScoreStep::input)) {
      return invalid("the formula's step '{}' lacks an operand", name);
    }
    pending = pending - operand_count(step) + 1;
    formula.push_back(step);
    if (formula.overflowed()) return invalid("the formula has more than {} steps", formula.size());
  }
  if (formula.empty() || (pending == 1 && std::ranges::count(formula, ScoreStep::scores) == 1))
    return formula;
  return invalid("the formula must be one expression that has the scores once");
}

}  // namespace tyke::detail
