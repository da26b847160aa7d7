#pragma once

#include <cstddef>
#include <cstdint>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// `numbers` must all be numbers.
[[gnu::cold]] inline Result<Tensor> integer_tensor(const Extents& numbers, bool is_scalar = false) {
  const Shape list{static_cast<std::int64_t>(numbers.size())};
  TYKE_ASSIGN(Tensor tensor, Tensor::allocate(ElementType::int64, is_scalar ? Shape() : list));
  for (std::size_t i = 0; i < tensor.size(); ++i) tensor.elements<std::int64_t>()[i] = numbers[i].factor;
  return tensor;
}

/// A constant that a Reshape can take in place of its computed shape, or nothing.
[[gnu::cold]] inline Extents constant_target(const Rewriter& r, const Node& reshape) {
  const Extents from = r.facts.shape(reshape.input(0));
  const Extents given = r.facts.elements(reshape.input(1));
  Extents target = r.facts.shape(reshape.output());
  if (!given.has_size(target.size())) return {};
  std::size_t copied = 0;
  std::size_t deduced = 0;
  bool was_deduced = true;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    if (target[axis].is_number() && target[axis].factor > 0) continue;
    const bool copies = axis < from.size() && from[axis].equals(target[axis]);
    ++(copies ? copied : deduced);
    was_deduced = was_deduced && (copies || given[axis].is(-1));
    if (!copies && !given[axis].is_known()) return {};
    target[axis] = {copies ? 0 : -1};
  }
  // -1 cannot be deduced beside an extent of 0, so it joins copied extents only if the model had it.
  return deduced == 0 || (deduced == 1 && (copied == 0 || was_deduced)) ? target : Extents();
}

/// Replaces arithmetic on shapes with constants: a result that the static shapes decide, or the shape that a
/// Reshape takes from its own input's.
[[gnu::cold]] inline bool fold_shapes(Rewriter& r, Node& node) {
  NodeArg* const result = node.output();
  if (result == nullptr || !r.may_rewrite(node)) return false;
  const Extents elements = r.facts.elements(result);
  const Extents shape = r.facts.shape(result);
  if (elements.all_numbers() && shape.product().is(static_cast<std::int64_t>(elements.size()))) {
    const Result<Tensor> tensor = integer_tensor(elements, shape.has_size(0));
    if (!tensor.ok()) return false;
    r.remove(node);
    r.graph.set_initializer(*result, *tensor);
    return true;
  }
  if (!node.is("Reshape") || node.input(1) == nullptr || node.input(1)->constant() != nullptr) return false;
  const Extents target = constant_target(r, node);
  const Result<Tensor> tensor = integer_tensor(target);
  if (!target || !tensor.ok()) return false;
  node.remove_attribute("allowzero");
  r.set_inputs(node, {node.input(0), r.add_constant(*result, *tensor)});
  return true;
}

}  // namespace tyke::detail
