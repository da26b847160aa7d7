#pragma once

// Chooses the forms in which the fused attention takes its operands and gives its results.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "tyke/graph/passes/attention/operands.hpp"
#include "tyke/graph/passes/attention/scores.hpp"

namespace tyke::detail {

class AttentionLayout {
 public:
  /// With `unfolds` the operands are taken from before their batch and heads were folded into one axis.
  /// Otherwise the kernel broadcasts just as the MatMuls did, and nothing needs to be proved about them.
  AttentionLayout(const Rewriter& r, const Node& product, NodeArg* values, bool takes_scale, bool unfolds)
      : r_(r),
        operands_(read_operands(r, product, values,
                                {.takes_scale = takes_scale, .unfolds = unfolds, .takes_repeats = true})),
        scores_(r.facts.shape(product.output())) {
    if (!unfolds || q().rank() != 4) return;
    scores_ = Extents::of_size(4);
    for (std::size_t axis = 0; axis < 2; ++axis) scores_[axis] = q().extent(axis);
    for (std::size_t axis = 0; axis < 2; ++axis)
      scores_[3 - axis] = r.facts.shape(product.output()).from_end(axis);
  }

  /// Keys or values of rank 2 are rather a layer's weights, which a MatMul packs once.
  bool fits_kernel() const {
    const auto has_rank = [](const AttentionOperand& x, std::size_t least) {
      return x.rank() >= least && x.rank() <= 4;
    };
    return has_rank(q(), 2) && has_rank(k(), 3) && has_rank(v(), 3) &&
           scores_.has_size(std::max(q().rank(), k().rank()));
  }

  /// Whether the unfolded operands have the same heads, and the matrices of each of `stacks`, and of
  /// `result`, are in the order of those. Only the former may be folded.
  bool is_by_head(std::initializer_list<const NodeArg*> stacks, const NodeArg* result) const {
    const auto has_query_heads = [&](const AttentionOperand& x) {
      return x.rank() == 4 && are_alike(r_, x.extent(1), scores_[1]);
    };
    const auto is_in_order = [&](const NodeArg* stack) {
      const Extents shape = r_.facts.shape(stack);
      return shape.has_size(3) ? are_alike(r_, shape[0], scores_.product(0, 2))
                               : are_stacked_alike(r_, shape, scores_);
    };
    return std::ranges::all_of(operands_, has_query_heads) && std::ranges::all_of(stacks, is_in_order) &&
           are_stacked_alike(r_, r_.facts.shape(result), scores_);
  }

  /// Whether a value that Reshapes have made from the scores has their stack again.
  bool is_stacked_as(const NodeArg* weights) const {
    return are_stacked_alike(r_, r_.facts.shape(weights), scores_);
  }

  bool can_give_weights(const NodeArg& weights, ElementType type, bool was_restacked) const {
    const Extents shape = r_.facts.shape(&weights);
    const bool comes_restacked = was_restacked || is_restacked(r_, weights);
    return element_type_of_value(&weights) == type && shape.has_size(scores_.size()) &&
           (!comes_restacked || are_stacked_alike(r_, shape, scores_));
  }

  /// The kernel's `stack` attribute, under which every mask meets the scores as it did in the graph. It is
  /// empty if none is needed, and there is nothing if none will do. `weights` is the scores' last shape.
  std::optional<std::vector<std::int64_t>> stack_for(const std::vector<AttentionScores::Meeting>& meetings,
                                                     const Extents& weights) const {
    const auto all_fit = [&](const Extents& seen) {
      return std::ranges::all_of(meetings, [&](const auto& meeting) { return meets_alike(meeting, seen); });
    };
    if (all_fit(scores_)) return std::vector<std::int64_t>{};

    // Masks cannot widen restacked scores.
    const Symbols& symbols = r_.facts.symbols;
    if (weights.size() < 3 || !symbols.covers(scores_.from_end(0), weights.from_end(0)) ||
        !symbols.covers(scores_.from_end(1), weights.from_end(1)) ||
        !symbols.covers(scores_.product(0, scores_.size() - 2), weights.product(0, weights.size() - 2)))
      return std::nullopt;
    for (const AttentionScores::Meeting& meeting : meetings) {
      const Extents& seen = meeting.scores;
      if (seen.size() < 3 || seen.size() > 5 || !all_fit(seen)) continue;
      std::vector<std::int64_t> stack{-1};
      for (std::size_t axis = 1; axis + 2 < seen.size() && seen[axis].is_number() && seen[axis].factor > 0;
           ++axis) {
        stack.push_back(seen[axis].factor);
      }
      if (stack.size() + 2 == seen.size()) return stack;
    }
    return std::nullopt;
  }

  /// Takes each operand that was split from [batch, length, heads * size] in that form, if they agree on
  /// heads.
  void pack_operands() {
    if (std::ranges::any_of(operands_, [](const AttentionOperand& x) { return x.rank() != 4; })) return;
    for (AttentionOperand& operand : operands_) {
      const std::int64_t heads = operand.packed_heads();
      if (heads == 0 || (heads_ != 0 && heads != heads_)) continue;
      heads_ = heads;
      operand.pack();
    }
  }

  /// Whether a Reshape after a Transpose puts the result's heads side by side, as those of the queries are.
  bool merges_heads(const Node& reshape) const {
    const Extents order = permutation_of(*reshape.input(0)->producer(), r_.facts);
    const Extents from = r_.facts.shape(reshape.input(0));
    const Extents to = r_.facts.shape(reshape.output());
    if (heads_ == 0 || q().rank() != 3 || !from.has_size(4) || !to.has_size(3) || !order[0].is(0) ||
        !order[1].is(2) || !from[2].is(heads_))
      return false;
    const std::array equal{to[0].equals(from[0]), to[1].equals(from[1]), to[2].equals(from.product(2))};
    const std::array alike{are_alike(r_, to[0], from[0]), are_alike(r_, to[1], from[1])};
    if (std::ranges::count(equal, true) >= 2 || (alike[0] && alike[1] && equal[2])) return true;
    // A mask might widen the batch, and the Reshape would then mix its entries. It stays for that case,
    // unless a stored selection, which expects it to go, lacks its kernel.
    return !r_.has_kernel(reshape) && alike[0] && (alike[1] || equal[2]);
  }

  double factor() const { return q().factor * k().factor; }
  std::vector<NodeArg*> inputs() const { return {q().value, k().value, v().value}; }

  std::vector<Attribute> attributes() const {
    std::vector<Attribute> all;
    if (heads_ != 0) all.emplace_back("heads", heads_);
    if (k().repeats != 1) all.emplace_back("repeats", k().repeats);
    constexpr const char* names[]{"q_perm", "k_perm", "v_perm"};
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (operands_[i].is_transposed()) all.emplace_back(names[i], operands_[i].perm);
    }
    return all;
  }

  /// For a result whose heads are not merged. `transpose` may be null.
  void set_result_order(Replacement& fused, const Node* transpose) const {
    std::vector<std::int64_t> perm;
    if (transpose != nullptr) {
      for (const Extent& axis : permutation_of(*transpose, r_.facts)) perm.push_back(axis.factor);
    } else if (heads_ != 0 && q().rank() == 3) {
      perm = {0, 1, 2, 3};
    }
    if (!perm.empty()) fused.set({"y_perm", perm});
  }

  /// Saving the fused node needs them.
  void declare_ranks() const {
    for (const AttentionOperand& operand : operands_) r_.declare_shape(*operand.value, operand.rank());
  }

 private:
  using Operands = std::array<AttentionOperand, 3>;

  const AttentionOperand& q() const { return operands_[0]; }
  const AttentionOperand& k() const { return operands_[1]; }
  const AttentionOperand& v() const { return operands_[2]; }

  /// The kernel repeats the heads of both keys and values, or of neither.
  static Operands read_operands(const Rewriter& r, const Node& product, NodeArg* values,
                                OperandOptions options) {
    Operands found{
        AttentionOperand(r, product.input(0),
                         {.takes_scale = options.takes_scale, .unfolds = options.unfolds}),
        AttentionOperand(r, product.input(1),
                         {true, options.takes_scale, options.unfolds, options.takes_repeats}),
        AttentionOperand(r, values, {.unfolds = options.unfolds, .takes_repeats = options.takes_repeats})};
    if (found[1].repeats == found[2].repeats) return found;
    options.takes_repeats = false;
    return read_operands(r, product, values, options);
  }

  /// Whether a mask picks the same elements for scores of shape `seen` as for those that it met. Along its
  /// first axes it may be 1, and there the two may differ.
  bool meets_alike(const AttentionScores::Meeting& meeting, const Extents& seen) const {
    const Extents& mask = meeting.operand;
    if (!mask || mask.size() > seen.size() || mask.size() > meeting.scores.size()) return false;
    const auto spanned = static_cast<std::size_t>(
        mask.end() - std::ranges::find_if(mask, [](const Extent& e) { return !e.is(1); }));
    for (std::size_t axis = 2; axis < spanned; ++axis) {
      if (!are_alike(r_, meeting.scores.from_end(axis), seen.from_end(axis))) return false;
    }
    return true;
  }

  const Rewriter& r_;
  Operands operands_;
  Extents scores_;          // as the kernel sees them, before any mask
  std::int64_t heads_ = 0;  // of the packed operands
};

}  // namespace tyke::detail
