#pragma once

// What follows a convolution or a matrix product, and can be done while its result is still in registers.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Follows a node's result through the nodes that a fused operator can take in.
class EpilogueMatcher {
 public:
  EpilogueMatcher(Rewriter& r, Node& first) : r_(r), last_(&first) {}

  Node& last() const { return *last_; }

  /// Takes in a scaling by a number, and gives that.
  [[gnu::cold]] float take_scaling() {
    Node* const next = r_.sole_consumer(last_->output(), "Mul Div");
    const Rewriter::Scaled scaled = r_.as_scaling(next);
    const auto factor = as_attribute(scaled.factor, element_type_of_value(scaled.value));
    if (scaled.value != last_->output() || !factor) return 1;
    last_ = next;
    return *factor;
  }

  /// Takes in a sum, and gives its other term; or null.
  [[gnu::cold]] NodeArg* take_addend() {
    Node* const next = r_.sole_consumer(last_->output(), "Add Sum");
    if (next == nullptr || next->inputs().size() != 2) return nullptr;
    return other_input(*next, std::exchange(last_, next)->output());
  }

  [[gnu::cold]] void take_activation() {
    const NodeArg* const x = last_->output();
    if (Rewriter::has_uses(x, 2)) return take_gate(x);
    Node* const next =
        r_.sole_consumer(x, "Relu Clip LeakyRelu Sigmoid Tanh HardSigmoid HardSwish Gelu Swish");
    if (next == nullptr || next->input(0) != x) return;
    std::string_view name = next->op_type;
    if (name == "Gelu" && next->string("approximate", "none") != "none") {
      if (next->string("approximate") != "tanh") return;
      name = "GeluTanh";
    }
    if (name == "Clip" && !take_bounds(*next)) return;
    if (name == "LeakyRelu" || name == "Swish")
      parameters_ = {next->floating("alpha", name == "Swish" ? 1 : 0.01F)};
    if (name == "HardSigmoid") parameters_ = {next->floating("alpha", 0.2F), next->floating("beta", 0.5F)};
    activation_ = name;
    last_ = next;
  }

  /// Makes the last node that was taken in compute them all.
  [[gnu::cold]] void become(std::string_view op, std::initializer_list<NodeArg*> inputs,
                            std::vector<Attribute> attributes) {
    r_.become(*last_, "tyke", op, inputs, std::move(attributes));
    if (!activation_.empty()) last_->set_attribute({"activation", std::string_view(activation_)});
    if (!parameters_.empty()) last_->set_attribute({"activation_params", parameters_});
  }

 private:
  [[gnu::cold]] bool take_bounds(const Node& clip) {
    float bounds[2];
    for (std::size_t i = 0; i < 2; ++i) {
      const Attribute* const given = clip.attribute(i == 0 ? "min" : "max");
      const auto number =
          given != nullptr ? std::optional<double>(given->floating) : r_.scalar(clip.input(i + 1), nullptr);
      if (!number || as_attribute(*number, ElementType::float32) != *number) return false;
      bounds[i] = static_cast<float>(*number);
    }
    if (bounds[0] <= bounds[1]) parameters_ = {bounds[0], bounds[1]};
    return bounds[0] <= bounds[1];
  }

  /// x * Sigmoid(x) is Swish, and x * HardSigmoid(x) may be HardSwish.
  [[gnu::cold]] void take_gate(const NodeArg* x) {
    Node* gate = x->consumers()[0].node;
    Node* product = x->consumers()[1].node;
    if (gate->op_type == "Mul") std::swap(gate, product);
    if (!r_.matches(gate, "Sigmoid HardSigmoid") || r_.sole_consumer(gate->output(), "Mul") != product)
      return;
    const bool hard = gate->op_type == "HardSigmoid";
    if (hard && !(is_about(gate->floating("alpha", 0), 1.0 / 6, element_type_of_value(x)) &&
                  gate->floating("beta", 0.5F) == 0.5F))
      return;
    activation_ = hard ? "HardSwish" : "Swish";
    last_ = product;
  }

  Rewriter& r_;
  Node* last_;
  std::string activation_;
  std::vector<float> parameters_;
};

/// Fuses a residual and an activation into a Conv.
[[gnu::cold]] inline bool fuse_conv(Rewriter& r, Node& node) {
  if (!r.matches(&node, "Conv") || !r.can_fuse("FusedConv", node.output())) return false;
  EpilogueMatcher epilogue(r, node);
  NodeArg* const residual = epilogue.take_addend();
  epilogue.take_activation();
  if (&epilogue.last() == &node) return false;
  epilogue.become("FusedConv", {node.input(0), node.input(1), node.input(2), residual}, node.attributes);
  return true;
}

/// The Reshape after a Gemm that gives back the leading axes which a Reshape before it merged into rows; or
/// null.
[[gnu::cold]] inline Node* unflattening_after(const Rewriter& r, const Node& gemm) {
  const Node* const before = r.producer(gemm.input(0), "Reshape Flatten");
  Node* const after = r.sole_consumer(gemm.output(), "Reshape");
  if (before == nullptr || after == nullptr || gemm.integer("transA", 0) != 0) return nullptr;
  Extents stack = r.facts.shape(before->input(0));
  const bool by_column = gemm.input(2) == nullptr || r.facts.shape(gemm.input(2)).has_size(1);
  if (stack.size() < 2 || !by_column || !stack.from_end(0).equals(r.facts.shape(gemm.input(0)).from_end(0)))
    return nullptr;
  stack[stack.size() - 1] = r.facts.shape(gemm.output()).from_end(0);
  return stack.equals(r.facts.shape(after->output())) ? after : nullptr;
}

/// Fuses a scale, a bias, a residual and an activation into a MatMul or Gemm.
[[gnu::cold]] inline bool fuse_matmul(Rewriter& r, Node& node) {
  if (!r.matches(&node, "MatMul FusedMatMul Gemm") || !r.can_fuse("FusedMatMul", node.output())) return false;
  const bool is_gemm = node.op_type == "Gemm";
  const bool is_bare = node.input(2) == nullptr && node.attribute("alpha") == nullptr;
  if (node.input(3) != nullptr || node.attribute("activation") != nullptr || node.floating("beta", 1) != 1)
    return false;
  if (is_gemm && !r.facts.shape(node.input(1)).has_size(2)) return false;

  Node* const unflattening = is_gemm ? unflattening_after(r, node) : nullptr;
  NodeArg* const operands[] = {unflattening != nullptr ? node.input(0)->producer()->input(0) : node.input(0),
                               node.input(1)};
  EpilogueMatcher epilogue(r, unflattening != nullptr ? *unflattening : node);
  const float alpha = is_bare ? epilogue.take_scaling() : node.floating("alpha", 1);
  NodeArg* const bias = node.input(2) != nullptr ? node.input(2) : epilogue.take_addend();
  NodeArg* const residual = epilogue.take_addend();
  epilogue.take_activation();
  if (&epilogue.last() == &node) return false;

  std::vector<Attribute> attributes;
  if (alpha != 1) attributes.push_back({"alpha", alpha});
  for (std::size_t side = 0; side < 2; ++side) {
    const char* const flag = side == 0 ? "trans_a" : "trans_b";
    if (node.integer(!is_gemm ? flag : side == 0 ? "transA" : "transB", 0) == 0) continue;
    attributes.push_back({flag, 1});
    if (is_gemm) r.declare_shape(*operands[side], 2);
  }
  epilogue.become("FusedMatMul", {operands[0], operands[1], bias, residual}, std::move(attributes));
  return true;
}

}  // namespace tyke::detail
