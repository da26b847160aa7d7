#pragma once

// Softmax(scale * Q K' + mask) V as exporters spell it out: with the scale on any operand, with heads split
// from and merged into the last axis, and with batch and heads folded into one axis.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "tyke/graph/rewrite/conditions.hpp"

namespace tyke::detail {

class AttentionMatcher {
 public:
  explicit AttentionMatcher(Rewriter& r) : r_(r) {}

  [[gnu::cold]] bool fuse(Node& softmax) {
    if (!r_.matches(&softmax, "Softmax") || !r_.can_fuse("Attention", softmax.output())) return false;
    const Extents scores = shape(softmax.input(0));
    const auto axis = scores.position({softmax.integer("axis", softmax.since_version() < 13 ? 1 : -1)});
    if (!axis || *axis + 1 != scores.size()) return false;
    Node* const mixing = match_mixing(softmax.output());
    const Node* const product = match_scores(softmax.input(0));
    if (mixing == nullptr || product == nullptr) return false;

    q_ = operand(product->input(0));
    k_ = transposed_operand(product->input(1));
    v_ = operand(mixing->input(1), false);
    if (!operands_agree() || !is_grouped_by_head(product->output()) ||
        !is_grouped_by_head(mixing->output()) || !mask_fits() ||
        (reported_ != nullptr && !is_grouped_by_head(reported_)))
      return false;
    Node* const last = match_result(*mixing);
    const auto scale =
        as_attribute(scale_ * q_.packed_factor * k_.packed_factor, element_type_of_value(softmax.output()));
    if (last == nullptr || !scale) return false;

    NodeArg* inputs[3];
    const Operand* const operands[] = {&q_, &k_, &v_};
    for (std::size_t i = 0; i < 3; ++i) {
      inputs[i] = operands[i]->packed != nullptr ? operands[i]->packed : operands[i]->split;
      r_.declare_shape(*inputs[i], shape(inputs[i]).size());
    }
    const bool any_packed = q_.packed != nullptr || k_.packed != nullptr || v_.packed != nullptr;
    r_.become(*last, "tyke", "Attention", {inputs[0], inputs[1], inputs[2], mask_});
    if (any_packed) last->set_attribute({"heads", q_.shape[1].factor});
    last->set_attribute({"scale", *scale});
    if (reported_ != nullptr) take_over_weights(*last);
    return true;
  }

 private:
  /// Q, K or V, in the forms in which the graph has it.
  struct Operand {
    Extents shape;              // [batch, heads, length, size]
    NodeArg* split = nullptr;   // of that shape
    NodeArg* packed = nullptr;  // [batch, length, heads * size]
    double packed_factor = 1;   // by which `split` is larger than `packed`
  };

  Extents shape(const NodeArg* value) const { return r_.facts.shape(value); }

  /// Equal, unless a mask is larger than the scores, which `mask_fits` rules out.
  [[gnu::noinline]] bool same(const Extent& a, const Extent& b) const {
    return r_.facts.symbols.covers(a, b) || r_.facts.symbols.covers(b, a);
  }

  [[gnu::cold]] bool permutes(const Node* node, std::initializer_list<std::int64_t> order) const {
    return r_.matches(node, "Transpose") &&
           permutation_of(*node, r_.facts).equals(numbers_as_extents({order.begin(), order.size()}));
  }

  /// Whether the node is a Reshape that keeps each matrix of a stack whole.
  [[gnu::cold]] bool regroups(const Node* node) const {
    if (!r_.matches(node, "Reshape")) return false;
    const Extents from = shape(node->input(0));
    const Extents to = shape(node->output());
    return from.size() >= 3 && to.size() >= 3 && same(from.from_end(0), to.from_end(0)) &&
           same(from.from_end(1), to.from_end(1));
  }

  const NodeArg* regrouped_after(const NodeArg* value) const {
    while (regroups(r_.sole_consumer(value, "Reshape"))) value = value->consumers().front().node->output();
    return value;
  }

  /// Walks down from the Softmax to its product with V. The weights may be a graph output on the way, or
  /// after one more Reshape.
  [[gnu::cold]] Node* match_mixing(NodeArg* value) {
    const auto may_report = [&](NodeArg* weights) {
      return shape(weights).has_size(4) && std::exchange(reported_, weights) == nullptr;
    };
    while (!value->is_captured() && (!value->is_graph_output() || may_report(value))) {
      Node* next = nullptr;
      for (const NodeArg::Use& use : value->consumers()) {
        NodeArg* const result = use.node->output();
        const bool is_end = regroups(use.node) && result->consumers().empty() && !result->is_captured();
        if (is_end && result->is_graph_output() && may_report(result)) continue;
        if (std::exchange(next, use.node) != nullptr || use.slot != 0) return nullptr;
      }
      if (!regroups(next)) return r_.matches(next, "MatMul") ? next : nullptr;
      value = next->output();
    }
    return nullptr;
  }

  /// No node reads the reported weights any more, so they may be made as late as the fused node.
  [[gnu::cold]] void take_over_weights(Node& fused) {
    Node& maker = *reported_->producer();
    NodeArg* const outputs[]{fused.output(), reported_};
    r_.graph.set_node_outputs(maker, {});
    r_.graph.set_node_outputs(fused, outputs);
    r_.remove(maker);
  }

  /// Walks up through scalings, if they can move, and through Reshapes that regroup a value not yet of
  /// rank 4.
  [[gnu::cold]] NodeArg* peeled(NodeArg* value, double* factor) const {
    for (int step = 0; step < 8; ++step) {
      const Rewriter::Scaled scaled =
          factor != nullptr ? r_.as_scaling(value->producer()) : Rewriter::Scaled{};
      if (scaled.value != nullptr) {
        *factor *= scaled.factor;
        value = scaled.value;
      } else if (!shape(value).has_size(4) && regroups(value->producer())) {
        value = value->producer()->input(0);
      }
    }
    return value;
  }

  /// Walks up from the Softmax to the product of Q and K, and takes the mask and scale on the way.
  [[gnu::cold]] const Node* match_scores(NodeArg* value) {
    for (int step = 0; step < 12 && Rewriter::has_uses(value, 1); ++step) {
      const Node* const node = value->producer();
      if (r_.matches(node, "MatMul")) return node;
      if (const Rewriter::Scaled scaled = r_.as_scaling(node); scaled.value != nullptr) {
        scale_ *= scaled.factor;
        value = scaled.value;
      } else if (regroups(node)) {
        value = node->input(0);
      } else if (r_.matches(node, "Add") && mask_ == nullptr && scale_ == 1) {
        double ignored = 1;
        const NodeArg* source = peeled(node->input(0), &ignored);
        if (regroups(source->producer())) source = source->producer()->input(0);
        const std::size_t side = r_.producer(source, "MatMul") != nullptr ? 0 : 1;
        value = node->input(side);
        mask_ = node->input(1 - side);
        masked_ = value;
      } else {
        break;
      }
    }
    return nullptr;
  }

  /// Finds the packed form behind a value of shape [batch, length, heads, size].
  [[gnu::cold]] void find_packed(NodeArg* value, bool may_scale, Operand& found) const {
    const Node* const reshape = r_.producer(value, "Reshape");
    const Extents to = shape(value);
    const Extents from = shape(reshape != nullptr ? reshape->input(0) : nullptr);
    if (!from.has_size(3) || !to.has_size(4) || !from[0].equals(to[0]) || !from[1].equals(to[1]) ||
        !to[2].is_number() || to[2].is(0))
      return;
    const Rewriter::Scaled scaled =
        may_scale ? r_.as_scaling(reshape->input(0)->producer()) : Rewriter::Scaled{};
    found.packed = scaled.value != nullptr ? scaled.value : reshape->input(0);
    found.packed_factor = scaled.factor;
  }

  [[gnu::cold]] Operand operand(NodeArg* value, bool may_scale = true) {
    Operand found;
    value = peeled(value, may_scale ? &scale_ : nullptr);
    const Extents given = shape(value);
    if (given.has_size(3)) {  // one head
      found.packed = value;
      found.shape = Extents::of_size(0);
      for (const Extent& extent : {given[0], Extent{1}, given[1], given[2]}) found.shape.push_back(extent);
      return found;
    }
    found.split = value;
    found.shape = given;
    if (permutes(value->producer(), {0, 2, 1, 3})) find_packed(value->producer()->input(0), may_scale, found);
    return found;
  }

  [[gnu::cold]] Operand transposed_operand(NodeArg* value) {
    value = peeled(value, &scale_);
    if (swaps_last_axes(r_, value->producer())) return operand(value->producer()->input(0));
    Operand found;
    if (permutes(value->producer(), {0, 2, 3, 1})) find_packed(value->producer()->input(0), true, found);
    if (found.packed == nullptr) return found;
    found.shape = shape(value);
    std::swap(found.shape[2], found.shape[3]);
    return found;
  }

  /// MatMul would also broadcast a batch or a head, which the fused operator does not.
  [[gnu::cold]] bool operands_agree() const {
    const auto agree = [&](const Extent& a, const Extent& b) {
      return a.equals(b) || r_.facts.symbols.named_alike(a, b);
    };
    for (const Operand* other : {&k_, &v_}) {
      if (!q_.shape.has_size(4) || !other->shape.has_size(4) || !agree(q_.shape[0], other->shape[0]) ||
          !agree(q_.shape[1], other->shape[1]))
        return false;
    }
    return q_.shape[1].is_number() || (q_.packed == nullptr && k_.packed == nullptr && v_.packed == nullptr);
  }

  /// Whether the value's leading axes are Q's batch and heads, apart or as one.
  [[gnu::cold]] bool is_grouped_by_head(const NodeArg* value) const {
    const Extents given = shape(value);
    if (given.has_size(3)) return same(given[0], q_.shape.product(0, 2));
    return given.has_size(4) && same(given[0], q_.shape[0]) && same(given[1], q_.shape[1]);
  }

  /// The mask may be broadcast to the scores, but not they to it.
  [[gnu::cold]] bool mask_fits() const {
    if (mask_ == nullptr) return true;
    const Extents mask = shape(mask_);
    const Extents scores = shape(masked_);
    if (!mask || !is_grouped_by_head(masked_) || mask.size() > scores.size()) return false;
    if (scores.has_size(3) && mask.has_size(3) && !mask[0].is(1)) return false;
    for (std::size_t i = 0; i < mask.size(); ++i) {
      const Extent mine = mask.from_end(i);
      const Extent theirs = scores.from_end(i);
      if (mine.is(1) || same(mine, theirs) || (theirs.is_number() && !theirs.is(1))) continue;
      // Two open extents are taken to be equal, unless they are batches that the model names apart.
      if (theirs.is(1) || mine.is_number() || (i >= 2 && r_.facts.symbols.named_apart(mine, theirs)))
        return false;
    }
    return true;
  }

  /// The last node that the fused one replaces. The result has Q's form, so this also chooses that.
  [[gnu::cold]] Node* match_result(Node& mixing) {
    Node* const last = q_.split != nullptr ? regrouped_after(mixing.output())->producer() : &mixing;
    if (!shape(last->output()).has_size(q_.split != nullptr ? 4 : 3) || !is_grouped_by_head(last->output()))
      return nullptr;
    if (q_.split == nullptr) return last;

    const Node* const transpose = r_.sole_consumer(last->output(), "Transpose");
    Node* const merge =
        permutes(transpose, {0, 2, 1, 3}) ? r_.sole_consumer(transpose->output(), "Reshape") : nullptr;
    const Extents merged = shape(merge != nullptr ? merge->output() : nullptr);
    const bool merges_heads =
        merged.has_size(3) && same(merged[0], q_.shape[0]) &&
        (same(merged[1], q_.shape[2]) || merged[2].equals(q_.shape[1].times(v_.shape[3])));
    if (merges_heads && q_.packed != nullptr) return merge;
    q_.packed = nullptr;
    q_.packed_factor = 1;
    return last;
  }

  Rewriter& r_;
  Operand q_;
  Operand k_;
  Operand v_;
  NodeArg* mask_ = nullptr;
  const NodeArg* masked_ = nullptr;  // the scores to which the mask is added
  NodeArg* reported_ = nullptr;      // the weights, where they are a graph output
  double scale_ = 1;
};

[[gnu::cold]] inline bool fuse_attention(Rewriter& r, Node& node) {
  return node.op_type == "Softmax" && AttentionMatcher(r).fuse(node);
}

}  // namespace tyke::detail
