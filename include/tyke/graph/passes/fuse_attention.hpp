#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tyke/graph/passes/attention/layout.hpp"
#include "tyke/graph/passes/attention/readers.hpp"
#include "tyke/graph/passes/attention/scores.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// Softmax(scores) V, perhaps with its heads then put side by side. The scores are any elementwise
/// formula of one product of queries and keys, which `AttentionScores` reads. `AttentionLayout` takes in the
/// nodes that split, fold, transpose and repeat heads.
struct FuseAttention {
  Any scores, values;
  Pattern softmax = anchor(result_of(OpName::Softmax, {scores}).where(is_over_last_axis));
  Pattern weights = repeated(softmax, 4, same_weights);
  Pattern mixed = result_of(OpName::MatMul, {shared(weights), values}).where(is_fusable_float);
  Pattern unfolded = result_of(OpName::Reshape, {mixed}).where(is_restacked);
  Pattern by_head = either({unfolded, mixed});
  Pattern transposed = result_of(OpName::Transpose, {by_head}).where(keeps_last_axis);
  Pattern merged = result_of(OpName::Reshape, {transposed});

  Pattern pattern() const { return either({merged, transposed, by_head}); }

  std::optional<Replacement> replace(const Match& match) const {
    if (!match.rewriter().can_fuse(OpName::tyke_Attention, match.result())) return std::nullopt;
    // Factors that no float attribute holds stay where they are.
    for (const bool takes_scale : {true, false}) {
      for (const bool unfolds : {false, true}) {
        if (std::optional<Replacement> fused = replace(match, takes_scale, unfolds)) return fused;
      }
    }
    return std::nullopt;
  }

 private:
  /// The weights in another type or stack, or with zeros for the NaNs of rows that were wholly masked.
  static Pattern same_weights(const Pattern& x) {
    return either({result_of(OpName::Where, {result_of(OpName::IsNaN, {x}), 0, x}),
                   result_of(OpName::Cast, {x}), result_of(OpName::Reshape, {x}).where(is_restacked)});
  }

  static bool is_over_last_axis(const Rewriter& r, const NodeArg& result) {
    const Node& node = *result.producer();
    const Extents shape = r.facts.shape(node.input(0));
    const auto axis = shape.position({node.integer("axis", node.since_version() < 13 ? 1 : -1)});
    return axis && *axis + 1 == shape.size();
  }

  static bool keeps_last_axis(const Rewriter& r, const NodeArg& result) {
    const Node* const transpose = r.producer(&result, OpName::Transpose);
    const Extents order = transpose != nullptr ? permutation_of(*transpose, r.facts) : Extents();
    return order.size() >= 2 && order.from_end(0).is(static_cast<std::int64_t>(order.size()) - 1);
  }

  std::optional<Replacement> replace(const Match& match, bool takes_scale, bool unfolds) const {
    Rewriter& r = match.rewriter();
    const ElementType type = element_type_of_value(match.result());
    const AttentionScores found(r, *match[scores], type, takes_scale);
    if (found.product == nullptr) return std::nullopt;

    std::vector<Node*> replaced = match.nodes();
    const auto casts_elsewhere = [&](const Node* node) {
      return is_op(*node, OpName::Cast) && element_type_of_value(node->output()) != type;
    };
    if (std::ranges::any_of(replaced, casts_elsewhere)) return std::nullopt;
    const bool nan_to_zero =
        std::ranges::any_of(replaced, [](const Node* node) { return is_op(*node, OpName::IsNaN); });
    replaced.insert(replaced.end(), found.path.begin(), found.path.end());
    replaced.push_back(found.product);
    const bool restacks = std::ranges::any_of(replaced, [&](const Node* node) {
      return is_op(*node, OpName::Reshape) && node != match.node(unfolded) && node != match.node(merged);
    });

    AttentionLayout layout(r, *found.product, match[values], takes_scale, unfolds);
    const bool in_order =
        unfolds ? layout.is_by_head({found.product->output(), match[weights], match[mixed]}, match[by_head])
                : match[unfolded] == nullptr && (!restacks || layout.is_stacked_as(match[weights]));
    if (!layout.fits_kernel() || !in_order) return std::nullopt;
    const auto stack = layout.stack_for(found.meetings, match.shape(scores));
    const std::optional<NodeArg*> reported = reported_weights(r, *match[softmax], *match[weights], replaced);
    if (!stack || !reported ||
        (*reported != nullptr && !layout.can_give_weights(**reported, type, restacks || unfolds)))
      return std::nullopt;

    layout.pack_operands();
    const std::optional<float> scale = as_attribute(found.scale * layout.factor(), type);
    if (!scale || (match[merged] != nullptr && !layout.merges_heads(*match.node(merged))))
      return std::nullopt;
    Replacement fused{OpName::tyke_Attention, layout.inputs(), layout.attributes()};
    if (!readers_allow_fusing(replaced, found.with_inputs(fused.inputs), match.result(), *reported))
      return std::nullopt;

    layout.declare_ranks();
    if (match[merged] == nullptr) layout.set_result_order(fused, match.node(transposed));
    found.add_formula(r, fused, *match[scores]);
    fused.set({"scale", *scale});
    if (!stack->empty()) fused.set({"stack", *stack});
    if (nan_to_zero) fused.set({"nan_to_zero", 1});
    if (*reported != nullptr) fused.more_outputs = {*reported};
    return fused;
  }
};

}  // namespace tyke::detail
