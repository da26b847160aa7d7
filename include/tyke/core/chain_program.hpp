#pragma once

// A run of elementwise operators as data. Values are numbered: the inputs first, and then each step's result.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tyke/core/small_vector.hpp"
#include "tyke/core/status.hpp"

namespace tyke::detail {

enum class ChainOp : std::uint8_t {
  // Two operands:
  add,
  subtract,
  multiply,
  divide,
  maximum,
  minimum,
  // One:
  negate,
  absolute,
  root,
  exp,
  erf,
  sin,
  dequantize,  ///< Of an input of bytes. Its numbers are the scale and the zero point.
  round,       ///< To the nearest whole multiple of the first number, within the other two times that.
  // None:
  constant,
  // One, as `Activation::Kind` from `relu` on, with its alpha and beta:
  relu,
  clip,
  leaky_relu,
  sigmoid,
  tanh,
  hard_sigmoid,
  hard_swish,
  gelu,
  gelu_tanh,
  swish,
};

struct ChainStep {
  ChainOp op;
  std::uint8_t operands[2];  ///< A step with one has it twice.
  float numbers[3];
};

inline constexpr std::size_t most_chain_inputs = 8;
using ChainSteps = SmallVector<ChainStep, 32>;

/// Reads three integers and three floats for each step.
inline Result<ChainSteps> parse_chain(std::size_t inputs, std::span<const std::int64_t> codes,
                                      std::span<const float> numbers) {
  ChainSteps steps;
  if (inputs == 0 || inputs > most_chain_inputs || codes.empty() || codes.size() % 3 != 0 ||
      codes.size() != numbers.size() || codes.size() > 3 * ChainSteps::capacity())
    return invalid("a chain has 1 to {} inputs, and 1 to {} steps of three codes and three numbers",
                   most_chain_inputs, ChainSteps::capacity());
  for (std::size_t i = 0; i < codes.size(); i += 3) {
    const auto op = static_cast<ChainOp>(codes[i]);
    const auto known = [&](std::int64_t value) {
      return static_cast<std::uint64_t>(value) < inputs + steps.size();
    };
    if (static_cast<std::uint64_t>(codes[i]) > static_cast<std::uint64_t>(ChainOp::swish) ||
        !known(codes[i + 1]) || !known(codes[i + 2]) ||
        (op > ChainOp::minimum && codes[i + 1] != codes[i + 2]))
      return invalid("step {} of the chain has an unknown operation or operand", steps.size());
    steps.push_back({op,
                     {static_cast<std::uint8_t>(codes[i + 1]), static_cast<std::uint8_t>(codes[i + 2])},
                     {numbers[i], numbers[i + 1], numbers[i + 2]}});
  }
  if (steps.back().op == ChainOp::constant) return invalid("a chain cannot end in a constant");
  return steps;
}

}  // namespace tyke::detail
