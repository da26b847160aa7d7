#pragma once

// The function of tyke's Attention. ops/fused/attention.hpp describes its attributes.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "tyke/core/score_formula.hpp"
#include "tyke/graph/saving/parts.hpp"

namespace tyke::detail::saving {

class AttentionWriter {
 public:
  explicit AttentionWriter(FunctionWriter& w) : w_(w) {}

  /// Gives Y. The weights become an output of the body if they are one of the node.
  NodeArg* write(NodeArg* q, NodeArg* k, NodeArg* v, NodeArg* mask) {
    const auto rank = static_cast<std::int64_t>(std::max(axis_order(0).size(), axis_order(1).size()));
    // Scaling Q first keeps narrow scores in range.
    q = w_.times(attention_operand(q, 0), w_.node.floating("scale", 1));
    NodeArg* const product = w_.op("MatMul", {q, attention_operand(k, 1)});
    bool in_float = false;
    NodeArg* scores = nullptr;
    if (const auto stack = w_.node.integers("stack"); !stack.empty()) {
      NodeArg* const shape =
          w_.op("Concat", {w_.list({stack.begin(), stack.end()}), extents_of(product, {rank - 2, rank - 1})},
                {{"axis", 0}});
      scores = reshaped_exactly(score_formula(w_.op("Reshape", {product, shape}), in_float),
                                w_.op("Shape", {product}));
    } else {
      scores = score_formula(product, in_float);
    }
    if (mask != nullptr && in_float) mask = w_.cast(mask, ElementType::float32);
    NodeArg* weights = w_.op("Softmax", {plus(w_, scores, mask)}, {{"axis", rank - 1}});
    if (in_float) weights = w_.cast(weights, w_.type);
    if (w_.node.integer("nan_to_zero", 0) != 0)
      weights = w_.op("Where", {w_.op("IsNaN", {weights}), w_.number(0), weights});
    if (w_.node.outputs().size() == 2) w_.body.add_output(*weights);

    NodeArg* const mixed = w_.op("MatMul", {weights, attention_operand(v, 2)});
    if (const auto perm = w_.node.integers("y_perm"); !perm.empty()) {
      return std::ranges::is_sorted(perm) ? mixed : w_.transposed(mixed, {perm.begin(), perm.end()});
    }
    if (!is_packed(0)) return mixed;
    const std::int64_t hidden = head_size(2) < 0 ? -1 : packed_heads() * head_size(2);
    return w_.op("Reshape", {w_.transposed(mixed, {0, 2, 1, 3}), w_.list({0, 0, hidden})});
  }

 private:
  NodeArg* extents_of(NodeArg* x, const std::vector<std::int64_t>& axes) {
    return w_.op("Gather", {w_.op("Shape", {x}), w_.list(axes)});
  }

  /// A Reshape to computed extents, of which any may be 0.
  NodeArg* reshaped_exactly(NodeArg* x, NodeArg* shape) {
    return w_.opset < 14 ? w_.op("Reshape", {x, shape}) : w_.op("Reshape", {x, shape}, {{"allowzero", 1}});
  }

  /// Attention's `heads`, or 0 if no operand is packed.
  std::int64_t packed_heads() const {
    return std::clamp<std::int64_t>(w_.node.integer("heads", 0), 0, INT32_MAX);
  }
  bool is_packed(std::size_t input) { return packed_heads() != 0 && w_.shape_of(input, 3).size() == 3; }

  /// The order in which the axes of Q, K or V (inputs 0 to 2) are read.
  std::vector<std::int64_t> axis_order(std::size_t input) {
    if (is_packed(input)) return {0, 2, 1, 3};
    const auto perm = w_.node.integers(input == 0 ? "q_perm" : input == 1 ? "k_perm" : "v_perm");
    if (perm.size() >= 2) return {perm.begin(), perm.end()};
    std::vector<std::int64_t> order(w_.shape_of(input, 2).size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }

  /// The size of a head of Q, K or V. It is -1, for Reshape to deduce, if it is not declared; but Reshape
  /// cannot do that for an empty batch.
  std::int64_t head_size(std::size_t input) {
    const std::int64_t last = w_.shape_of(input, 2).back().extent();
    return last <= 0 || last > INT32_MAX ? -1 : is_packed(input) ? last / packed_heads() : last;
  }

  /// Q, K or V as MatMul takes it.
  NodeArg* attention_operand(NodeArg* x, std::size_t input) {
    if (is_packed(input)) x = w_.op("Reshape", {x, w_.list({0, 0, packed_heads(), head_size(input)})});
    std::vector<std::int64_t> order = axis_order(input);
    const std::int64_t repeats = input == 0 ? 1 : w_.node.integer("repeats", 1);
    if (repeats != 1) {
      if (order.size() != 4)
        w_.status = fail(Code::unsupported, "it cannot be saved unless input {} has 4 axes", input);
      x = repeated_heads(std::ranges::is_sorted(order) ? x : w_.transposed(x, order), repeats);
      order = {0, 1, 2, 3};
    }
    if (input == 1) std::swap(order.back(), order[order.size() - 2]);
    return std::ranges::is_sorted(order) ? x : w_.transposed(x, order);
  }

  NodeArg* repeated_heads(NodeArg* x, std::int64_t repeats) {
    NodeArg* const spread = w_.opset < 13 ? w_.op("Unsqueeze", {x}, {{"axes", std::vector<std::int64_t>{2}}})
                                          : w_.op("Unsqueeze", {x, w_.list({2})});
    NodeArg* const shape = w_.op("Mul", {w_.op("Shape", {x}), w_.list({1, repeats, 1, 1})});
    return reshaped_exactly(w_.op("Expand", {spread, w_.list({1, 1, repeats, 1, 1})}), shape);
  }

  /// Spells out Attention's formula, and adds its inputs to the body. Sets `in_float` if it ends in float
  /// though the node's type is another.
  NodeArg* score_formula(NodeArg* scores, bool& in_float) {
    const Attribute* const steps = w_.node.attribute("formula");
    if (steps == nullptr || steps->strings.empty()) return scores;
    const Result<ScoreFormula> formula = parse_score_formula(steps->strings);
    if (!formula.ok()) {
      w_.status = formula.status();
      return scores;
    }
    std::vector<NodeArg*> pending;
    std::size_t score_position = SIZE_MAX;  // in `pending`, of the value that comes from the scores
    for (const ScoreStep step : *formula) {
      std::array<NodeArg*, 3> x{};
      for (std::size_t i = operand_count(step); i-- > 0; pending.pop_back()) x[i] = pending.back();
      const bool on_scores =
          step == ScoreStep::scores || (score_position != SIZE_MAX && score_position >= pending.size());
      if (on_scores) score_position = pending.size();
      if (step == ScoreStep::scores) {
        pending.push_back(scores);
      } else if (step == ScoreStep::input) {
        pending.push_back(&w_.body.add_input(w_.body.new_arg("term")));
      } else if (is_cast(step)) {
        const ElementType type = step == ScoreStep::to_bool    ? ElementType::boolean
                                 : step == ScoreStep::to_float ? ElementType::float32
                                                               : w_.type;
        if (on_scores) in_float = type != w_.type;
        pending.push_back(w_.cast(x[0], type));
      } else if (step == ScoreStep::lower_triangle || step == ScoreStep::upper_triangle) {
        pending.push_back(
            w_.op("Trilu", {x[0], x[1]}, {{"upper", step == ScoreStep::upper_triangle ? 1 : 0}}));
      } else {
        pending.push_back(x[2] != nullptr ? w_.op(name_of_step(step), {x[0], x[1], x[2]})
                                          : w_.op(name_of_step(step), {x[0], x[1]}));
      }
    }
    return pending.back();
  }

  FunctionWriter& w_;
};

inline NodeArg* attention(FunctionWriter& w, NodeArg* q, NodeArg* k, NodeArg* v, NodeArg* mask) {
  return AttentionWriter(w).write(q, k, v, mask);
}

}  // namespace tyke::detail::saving
