#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/graph/node_traits.hpp"
#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// `numbers` must all be numbers.
inline Result<Tensor> integer_tensor(const Extents& numbers, bool is_scalar = false) {
  const Shape list{static_cast<std::int64_t>(numbers.size())};
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(ElementType::int64, is_scalar ? Shape() : list));
  for (std::size_t i = 0; i < tensor.size(); ++i) tensor.elements<std::int64_t>()[i] = numbers[i].factor;
  return tensor;
}

inline bool has_computed_target(const Node& node) {
  return is_op(node, OpName::Reshape) && node.input(1) != nullptr && node.input(1)->constant() == nullptr;
}

/// A constant that a Reshape can take in place of its computed target, or nothing. Each open extent must be
/// the input's, which 0 copies, except that -1 can deduce one if none of the others can be 0.
inline Extents constant_target(const ShapeFacts& facts, const Node& reshape) {
  const Extents from = facts.shape(reshape.input(0));
  const Extents given = facts.elements(reshape.input(1));
  Extents target = facts.shape(reshape.output());
  if (!given.has_size(target.size())) return {};
  std::size_t deduced = 0;
  bool may_be_zero = false;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    Extent& extent = target[axis];
    if (extent.is_number() && extent.is_positive()) continue;
    const bool copies = from.at(axis).equals(extent);
    if (!copies && !given[axis].is_known()) return {};  // it is data, which the Reshape has to check
    deduced += copies ? 0 : 1;
    may_be_zero = may_be_zero || (copies && !extent.is_positive());
    extent = {copies ? 0 : -1};
  }
  return deduced == 0 || (deduced == 1 && !may_be_zero) ? target : Extents();
}

/// Whether the build has no kernel for a node, or for some of the arithmetic that computes its
/// integers. A Gemm whose result a Reshape unflattens counts too, since the two are fused together.
inline bool lacks_shape_kernels(const Rewriter& r, const Node& node) {
  const auto is_missing = [&](const Node* each) {
    const ElementType type = element_type_of_value(each->input(0));
    return type != ElementType::undefined && r.may_rewrite(*each) &&
           !r.context.has_kernel(each->domain, each->op_type, type);
  };
  const Node* const before = node.input(0)->producer();
  if (before != nullptr && is_op(*before, OpName::Gemm) && is_missing(before)) return true;

  constexpr std::size_t most_nodes = 32;  // keeps the time linear
  const Node* found[most_nodes] = {&node};
  for (std::size_t next = 0, count = 1; next < count; ++next) {
    if (is_missing(found[next])) return true;
    if (traits_of(*found[next]).reads_shape_only) continue;
    for (const NodeArg* input : found[next]->inputs()) {
      const Node* const maker = input->producer();
      const bool is_arithmetic = maker != nullptr && r.facts.elements(input) && !is_op(*maker, OpName::Where);
      if (is_arithmetic && count < most_nodes) found[count++] = maker;
    }
  }
  return false;
}

/// Version 0.1 folded shapes as if no tensor were empty, and the selections that it wrote omit the kernels
/// that it folded away. Such a build cannot run the node as it is written. So in that build alone, and only
/// where the certain facts do not suffice, this gives the node the facts that version 0.1 had.
inline bool assume_nothing_is_empty(Rewriter& r, const Node& node) {
  if (!r.context.has_kernel || !lacks_shape_kernels(r, node)) return false;
  if (has_computed_target(node) && constant_target(r.facts, node)) return false;
  const auto usual = [&](Extents extents) {
    for (Extent& extent : extents) extent = r.facts.symbols.usual(extent);
    return extents;
  };
  for (const NodeArg* input : node.inputs()) {
    r.facts.set_shape(input, usual(r.facts.shape(input)));
    r.facts.set_elements(input, usual(r.facts.elements(input)));
  }
  ShapeRules(r.facts, node, Zeros::ignored).apply();
  return true;
}

/// Replaces arithmetic on shapes with constants: a result that the static shapes decide, or the shape that a
/// Reshape takes from its own input's.
inline bool fold_shapes(Rewriter& r, Node& node) {
  NodeArg* const result = node.output();
  if (result == nullptr || !r.may_rewrite(node)) return false;
  if (has_computed_target(node) || (is_op(node, OpName::Div) && r.facts.elements(result)))
    assume_nothing_is_empty(r, node);
  const Extents elements = r.facts.elements(result);
  const Extents shape = r.facts.shape(result);
  if (element_type_of_value(result) == ElementType::int64 && elements.all_numbers() &&
      shape.product().is(static_cast<std::int64_t>(elements.size()))) {
    const Result<Tensor> tensor = integer_tensor(elements, shape.has_size(0));
    if (!tensor.ok()) return false;
    r.remove(node);
    r.graph.set_initializer(*result, *tensor);
    return true;
  }
  if (!has_computed_target(node)) return false;
  const Extents target = constant_target(r.facts, node);
  const Result<Tensor> tensor = integer_tensor(target);
  if (!target || !tensor.ok()) return false;
  node.remove_attribute("allowzero");
  r.set_inputs(node, {node.input(0), r.add_constant(*result, *tensor)});
  return true;
}

}  // namespace tyke::detail
