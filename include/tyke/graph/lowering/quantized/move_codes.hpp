#pragma once

#include <cstddef>
#include <vector>

#include "tyke/graph/lowering/byte_conversions.hpp"

namespace tyke::detail {

/// Whether the node only picks or moves the elements of its first input, and so can do that to their codes.
inline bool only_moves(const Rewriter& r, const Node& node) {
  using enum OpName;
  if (is_op(node, Resize))
    return node.string("mode", "nearest") == "nearest" &&
           node.string("coordinate_transformation_mode") != "tf_crop_and_resize";
  if (is_op(node, Pad))
    return node.since_version() >= 11 &&
           (node.input(2) == nullptr || r.scalar(node.input(2), node.input(0)) == 0.0);
  if (is_op(node, MaxPool)) {
    // A window of nothing but padding has no code.
    const auto pads = node.integers("pads");
    const auto kernel = node.integers("kernel_shape");
    for (std::size_t i = 0; i < pads.size(); ++i) {
      if (kernel.empty() || pads[i] >= kernel[i % kernel.size()]) return false;
    }
    return node.output(1) == nullptr &&
           std::ranges::count(node.integers("dilations"), 1) == std::ssize(node.integers("dilations"));
  }
  return node.opset >= 10 &&
         (traits_of(node).view || is_op(node, {DepthToSpace, Gather, Slice, SpaceToDepth, Split, Transpose}));
}

/// move(Dequantize(x)) becomes Dequantize(move(x)).
inline bool move_codes(Rewriter& r, Node& node) {
  const Node* const source = byte_converter_of(r, node.input(0), OpName::DequantizeLinear);
  if (source == nullptr || source->input(0)->constant() != nullptr || !only_moves(r, node)) return false;
  const ElementType type = element_type_of_value(source->input(0));
  if (!r.has_kernel(op_of(*node.schema), type) || !r.has_kernel(*source) ||
      !std::ranges::all_of(node.outputs(),
                           [&](const NodeArg* y) { return y->exists() || !is_op(node, OpName::Split); }))
    return false;
  Replacement on_codes = Replacement::like(node, {node.inputs().begin(), node.inputs().end()});
  on_codes.inputs[0] = source->input(0);
  if (is_op(node, OpName::MaxPool)) on_codes.opset = lowering_opset;
  if (is_op(node, OpName::Pad)) {
    on_codes.inputs.resize(std::max<std::size_t>(on_codes.inputs.size(), 3));
    on_codes.inputs[2] = source->input(2);
  }
  const Replacement widening = Replacement::like(*source, {nullptr, source->input(1), source->input(2)});
  std::vector<NodeArg*> results(node.outputs().begin(), node.outputs().end());
  std::erase_if(results, [](const NodeArg* y) { return !y->exists(); });
  std::vector<NodeArg*> moved;
  for (const NodeArg* result : results) {
    moved.push_back(&r.graph.new_arg(result->name()));
    moved.back()->set_type(TypeInfo(ValueType{type}));
  }
  r.graph.set_node_outputs(node, moved);
  for (std::size_t i = 0; i < results.size(); ++i) {
    Replacement each = widening;
    each.inputs[0] = moved[i];
    Node& added = r.add_node(std::move(each), *results[i]);
    added.name = node.name;
    stand_for(added, node, node);
  }
  on_codes.more_outputs.assign(moved.begin() + 1, moved.end());
  r.graph.set_node_outputs(node, {moved.data(), 1});
  r.become(node, std::move(on_codes));
  return true;
}

}  // namespace tyke::detail
