#pragma once

// Brings quantised graphs to one form: a float operator between DequantizeLinear and QuantizeLinear, each
// with a zero point.

#include <cstddef>
#include <cstring>
#include <vector>

#include "tyke/graph/lowering/byte_conversions.hpp"

namespace tyke::detail {

/// A new scalar zero of a type of bytes. Null if there is no memory.
inline NodeArg* zero_code(Rewriter& r, const NodeArg& related, ElementType type) {
  Result<Tensor> zero = Tensor::allocate(type, {});
  if (!zero.ok()) return nullptr;
  std::memset(zero->data(), 0, 1);
  return r.add_constant(related, *zero);
}

inline bool give_zero_point(Rewriter& r, Node& node) {
  if (!traits_of(node).quantization || node.input(2) != nullptr || node.input(0)->constant() != nullptr)
    return false;
  const NodeArg* const codes = is_op(node, OpName::QuantizeLinear) ? node.output() : node.input(0);
  if (!is_byte(codes) || !has_plain_parameters(&node) || node.input(1)->constant()->shape().rank() != 0)
    return false;
  r.set_inputs(node, {node.input(0), node.input(1), zero_code(r, *codes, element_type_of_value(codes))});
  return true;
}

/// The float operator that one of ONNX Runtime's QLinear operators stands for.
inline std::optional<OpName> float_operator_of(const Node& node) {
  using enum OpName;
  constexpr OpName pairs[][2] = {{com_microsoft_QLinearAdd, Add},
                                 {com_microsoft_QLinearMul, Mul},
                                 {com_microsoft_QLinearSigmoid, Sigmoid},
                                 {com_microsoft_QLinearLeakyRelu, LeakyRelu},
                                 {com_microsoft_QLinearConcat, Concat},
                                 {com_microsoft_QLinearAveragePool, AveragePool},
                                 {com_microsoft_QLinearGlobalAveragePool, GlobalAveragePool}};
  for (const auto& [quantized, plain] : pairs) {
    if (is_op(node, quantized) && node.integer("channels_last", 0) == 0) return plain;
  }
  return std::nullopt;
}

/// Its inputs are codes, a scale and a zero point for each operand, and a scale and a zero point for the
/// result.
inline bool spell_out_qlinear(Rewriter& r, Node& node) {
  using enum OpName;
  const std::optional<OpName> op = float_operator_of(node);
  const ElementType type = element_type_of_value(node.output());
  if (!op || !is_byte(node.output())) return false;
  const std::size_t first = *op == Concat ? 2 : 0;
  const std::size_t operands = *op == Concat ? node.inputs().size() / 3 : *op == Add || *op == Mul ? 2 : 1;
  std::vector<std::size_t> scales{*op == Concat ? 0 : 3 * operands};
  for (std::size_t i = 0; i < operands; ++i) scales.push_back(first + 3 * i + 1);
  const auto is_number = [](const NodeArg* value, ElementType wanted) {
    return value != nullptr && value->constant() != nullptr && value->constant()->type() == wanted &&
           value->constant()->size() == 1 && value->constant()->shape().rank() <= 1;
  };
  for (const std::size_t at : scales) {
    if (!is_number(node.input(at), ElementType::float32) ||
        (node.input(at + 1) != nullptr && !is_number(node.input(at + 1), type)) ||
        (at != scales[0] && element_type_of_value(node.input(at - 1)) != type))
      return false;
  }
  if (operands == 0 || (*op == Concat && node.inputs().size() != 2 + 3 * operands) ||
      !r.has_kernel(tyke_CodeTable, type) || !r.has_kernel(*op, ElementType::float32) ||
      !r.has_kernel(DequantizeLinear, type) || !r.has_kernel(QuantizeLinear, ElementType::float32))
    return false;
  const auto conversion = [&](OpName direction, NodeArg* x, std::size_t at) {
    NodeArg* const zero =
        node.input(at + 1) != nullptr ? node.input(at + 1) : zero_code(r, *node.output(), type);
    return Replacement{direction, {x, node.input(at), zero}, {}, lowering_opset};
  };
  Replacement plain{*op, {}, node.attributes, lowering_opset};
  std::erase_if(plain.attributes, [](const Attribute& each) { return each.name == "channels_last"; });
  for (const std::size_t at : std::span(scales).subspan(1))
    plain.inputs.push_back(r.add_node(conversion(DequantizeLinear, node.input(at - 1), at), node).output());
  r.become(node, conversion(QuantizeLinear, r.add_node(std::move(plain), node).output(), scales[0]));
  return true;
}

}  // namespace tyke::detail
