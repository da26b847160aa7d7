#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <vector>

#include "tyke/graph/lowering/byte_conversions.hpp"

namespace tyke::detail {

/// Replaces functions of one byte by tables. The graph's own kernels fill those in, so no result changes.
class CodeTables {
 public:
  explicit CodeTables(Rewriter& r) : r_(r) {}

  /// `node` is a QuantizeLinear to bytes. Nodes must come in the graph's order.
  bool lower(Node& node) {
    Node* const concat = r_.producer(node.input(0), OpName::Concat);
    return concat != nullptr ? quantize_parts(node, *concat) : tabulate(node);
  }

 private:
  static constexpr std::size_t codes = 256;
  static constexpr std::size_t deepest = 16;

  /// A value whose every element follows from the same element of `source`.
  struct Function {
    NodeArg* source = nullptr;  ///< Null for a value that is none.
    Tensor results{};           ///< For each code; made when first needed.
  };

  /// Quantize(Concat(parts)) becomes Concat(Quantize(part)...).
  bool quantize_parts(Node& node, const Node& concat) {
    const ElementType type = element_type_of_value(node.output());
    if (!Rewriter::has_uses(concat.output(), 1) || !r_.has_kernel(OpName::Concat, type) ||
        !r_.has_kernel(node) ||
        std::ranges::any_of(concat.inputs(), [&](NodeArg* part) { return source_of(*part, 0) == nullptr; }))
      return false;
    std::vector<NodeArg*> parts;
    for (NodeArg* part : concat.inputs())
      parts.push_back(
          add_typed(r_, Replacement::like(node, {part, node.input(1), node.input(2)}), concat, type));
    r_.become(node, Replacement::like(concat, parts));
    for (const NodeArg* part : parts) tabulate(*part->producer());
    return true;
  }

  bool tabulate(Node& node) {
    NodeArg& result = *node.output();
    NodeArg* const source = source_of(result, 0);
    if (source == nullptr || source == &result) return false;
    const Tensor table = results_of(result);
    if (!table.view()) return false;
    const Tensor same = all_codes(element_type_of_value(source));
    if (same.view() && same.type() == table.type() && std::memcmp(same.data(), table.data(), codes) == 0 &&
        !Rewriter::is_pinned(result))
      return r_.bypass(node, *source);
    if (!r_.has_kernel(OpName::tyke_CodeTable, element_type_of_value(source))) return false;
    r_.become(node, {OpName::tyke_CodeTable, {source, r_.add_constant(result, table)}});
    return true;
  }

  /// Bytes that are no function of others are their own source.
  NodeArg* source_of(NodeArg& value, std::size_t depth) {
    if (const auto known = functions_.find(&value); known != functions_.end()) return known->second.source;
    NodeArg* source = depth < deepest ? common_source(value.producer(), depth) : nullptr;
    if (source == nullptr && is_byte(&value) && value.constant() == nullptr) source = &value;
    return functions_[&value].source = source;
  }

  NodeArg* common_source(const Node* node, std::size_t depth) {
    if (node == nullptr || !r_.may_rewrite(*node) || node->outputs().size() != 1) return nullptr;
    const bool converts =
        converts_bytes(node, OpName::QuantizeLinear) || converts_bytes(node, OpName::DequantizeLinear);
    if (converts) return source_of(*node->input(0), depth + 1);
    if (!traits_of(*node).elementwise) return nullptr;
    NodeArg* common = nullptr;
    for (NodeArg* input : node->inputs()) {
      if (!input->exists() || input->constant() != nullptr) continue;
      NodeArg* const source = source_of(*input, depth + 1);
      if (source == nullptr || (common != nullptr && source != common)) return nullptr;
      common = source;
    }
    const auto keeps_shape = [&](const NodeArg* input) {
      const Tensor* const constant = input->exists() ? input->constant() : nullptr;
      return constant == nullptr ||
             (constant->size() == 1 &&
              constant->shape().rank() <= std::min<std::size_t>(r_.facts.shape(common).size(), 1));
    };
    return std::ranges::all_of(node->inputs(), keeps_shape) ? common : nullptr;
  }

  static Tensor all_codes(ElementType type) {
    Result<Tensor> tensor = Tensor::allocate(type, {codes});
    if (!tensor.ok()) return {};
    std::iota(static_cast<std::uint8_t*>(tensor->data()), static_cast<std::uint8_t*>(tensor->data()) + codes,
              std::uint8_t{0});
    return *tensor;
  }

  /// Of a value that has a source. Empty if a kernel is missing or fails.
  Tensor results_of(NodeArg& value) {
    Function& function = functions_[&value];
    if (function.results.view() || function.source == nullptr) return function.results;
    if (function.source == &value) return function.results = all_codes(element_type_of_value(&value));
    const Node& node = *value.producer();
    std::vector<NodeArg*> inputs(node.inputs().begin(), node.inputs().end());
    std::vector<Tensor> tables(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i]->exists() || inputs[i]->constant() != nullptr) continue;
      tables[i] = results_of(*inputs[i]);
      if (!tables[i].view()) return function.source = nullptr, Tensor();
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (tables[i].view()) inputs[i] = r_.add_constant(*inputs[i], tables[i]);
    }
    Node& trial =
        *add_typed(r_, Replacement::like(node, inputs), node, element_type_of_value(&value))->producer();
    const Result<std::vector<Tensor>> results = r_.context.evaluate(trial, codes * 16);
    r_.remove(trial);
    if (!results.ok()) return function.source = nullptr, Tensor();
    return function.results = results->front();
  }

  Rewriter& r_;
  std::unordered_map<const NodeArg*, Function> functions_;
};

}  // namespace tyke::detail
