#pragma once

// Turns elementwise nodes into the steps of a chain.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tyke/core/chain_program.hpp"
#include "tyke/graph/lowering/byte_conversions.hpp"
#include "tyke/graph/passes/epilogue.hpp"

namespace tyke::detail {

/// The step that does the node's work on its first inputs, if there is one. Its operands are not set.
inline std::optional<ChainStep> chain_step_of(const Rewriter& r, const Node& node) {
  using enum OpName;
  const auto is_float = [](const NodeArg* value) {
    return element_type_of_value(value) == ElementType::float32;
  };
  if (!r.may_rewrite(node) || node.outputs().size() != 1 || !is_float(node.output()) ||
      !is_float(node.input(0)))
    return std::nullopt;
  if (is_op(node, activation_operators)) {
    constexpr std::string_view names[] = {"Relu",        "Clip",      "LeakyRelu", "Sigmoid",  "Tanh",
                                          "HardSigmoid", "HardSwish", "Gelu",      "GeluTanh", "Swish"};
    const auto named = MaybeActivated::name_function(r, node);
    if (!named) return std::nullopt;
    ChainStep step{static_cast<ChainOp>(static_cast<int>(ChainOp::relu) +
                                        (std::ranges::find(names, named->name) - names)),
                   {},
                   {}};
    std::ranges::copy(named->parameters, step.numbers);
    return step;
  }
  constexpr OpName in_order[] = {Add, Sub, Mul, Div, Max, Min, Neg, Abs, Sqrt, Exp, Erf, Sin};
  const bool squares = is_op(node, Pow) && r.scalar(node.input(1), node.input(0)) == 2.0;
  const OpName* const found = std::ranges::find(in_order, squares ? Mul : op_of(*node.schema));
  const auto op = static_cast<ChainOp>(found - in_order);
  if (found == std::end(in_order) || node.inputs().size() != (op <= ChainOp::minimum ? 2 : 1) ||
      (is_op(node, {Max, Min}) && node.since_version() < 8))
    return std::nullopt;
  return ChainStep{op, {}, {}};
}

/// The inputs that such a step reads. A square reads its base twice.
inline std::array<NodeArg*, 2> chain_operands(const Node& node) {
  const bool binary = node.inputs().size() == 2 && !is_op(node, {OpName::Pow, OpName::Clip});
  return {node.input(0), node.input(binary ? 1 : 0)};
}

class ChainWriter {
 public:
  /// `is_member` picks the nodes that become steps. DequantizeLinear does so even if others read it too.
  ChainWriter(const Rewriter& r, FunctionRef<bool(const Node*)> is_member) : r_(r), is_member_(is_member) {}

  /// The chain that ends in `last`, unless it would be a single operator.
  std::optional<Replacement> write(const Node& last) {
    const bool quantizes = is_op(last, OpName::QuantizeLinear);
    value_of(*(quantizes ? last.input(0) : last.output()), nullptr);
    if (operators_ + (quantizes ? 1 : 0) < 2 || inputs_.empty() || inputs_.size() > most_chain_inputs ||
        steps_.overflowed())
      return std::nullopt;
    std::vector<std::int64_t> codes;
    std::vector<float> numbers;
    for (const ChainStep& step : steps_) {
      codes.push_back(static_cast<std::int64_t>(step.op));
      for (const std::size_t value : step.operands)
        codes.push_back(
            static_cast<std::int64_t>(value < first_step ? value : value - first_step + inputs_.size()));
      numbers.insert(numbers.end(), std::begin(step.numbers), std::end(step.numbers));
    }
    Replacement chain{quantizes ? OpName::tyke_QuantizingChain : OpName::tyke_Chain,
                      inputs_,
                      {{"steps", codes}, {"numbers", numbers}}};
    if (quantizes) {
      chain.inputs.insert(chain.inputs.begin(), last.input(2));
      chain.set({"y_scale", ByteCoding(last).scale});
    }
    return chain;
  }

 private:
  using Number = std::uint8_t;
  static constexpr std::size_t first_step = 128;  // until the inputs are counted

  Number add(ChainOp op, Number operand, float first, float second = 0, float third = 0) {
    return add({op, {operand, operand}, {first, second, third}});
  }

  Number add(const ChainStep& step) {
    steps_.push_back(step);
    return static_cast<Number>(first_step + steps_.size() - 1);
  }

  /// `beside` is the other operand of its reader.
  Number value_of(NodeArg& value, const NodeArg* beside) {
    if (const auto known = numbers_.find(&value); known != numbers_.end()) return known->second;
    if (const std::optional<double> number = r_.scalar(&value, beside))
      return add(ChainOp::constant, 0, static_cast<float>(*number));
    const Number number = compute(value);
    return numbers_[&value] = number;
  }

  Number compute(NodeArg& value) {
    if (const Node* const widening = byte_converter_of(r_, &value, OpName::DequantizeLinear)) {
      ++operators_;
      const ByteCoding coding(*widening);
      const Node* const rounding = widening->input(0)->producer();
      if (!is_member_(widening) || !is_member_(rounding) || rounding == nullptr)
        return add(ChainOp::dequantize, input(*widening->input(0)), coding.scale, coding.zero);
      return add(ChainOp::round, value_of(*rounding->input(0), nullptr), coding.scale,
                 coding.lowest() - coding.zero, coding.lowest() + 255 - coding.zero);
    }
    std::optional<ChainStep> step =
        is_member_(value.producer()) ? chain_step_of(r_, *value.producer()) : std::nullopt;
    if (!step) return input(value);
    ++operators_;
    const auto [a, b] = chain_operands(*value.producer());
    step->operands[0] = value_of(*a, b != a ? b : nullptr);
    step->operands[1] = b != a ? value_of(*b, a) : step->operands[0];
    return add(*step);
  }

  Number input(NodeArg& value) {
    if (std::ranges::find(inputs_, &value) == inputs_.end()) inputs_.push_back(&value);
    return static_cast<Number>(std::ranges::find(inputs_, &value) - inputs_.begin());
  }

  const Rewriter& r_;
  FunctionRef<bool(const Node*)> is_member_;
  std::vector<NodeArg*> inputs_;
  ChainSteps steps_;
  std::unordered_map<const NodeArg*, Number> numbers_;
  std::size_t operators_ = 0;
};

}  // namespace tyke::detail
