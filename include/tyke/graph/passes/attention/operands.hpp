#pragma once

// Traces the queries, keys or values of an attention back through the nodes whose work the fused operator
// can do as it reads them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "tyke/graph/passes/attention/stacks.hpp"
#include "tyke/graph/rewrite/conditions.hpp"

namespace tyke::detail {

struct OperandOptions {
  bool is_key = false;       ///< The MatMul takes it transposed.
  bool takes_scale = false;  ///< Constant factors may be taken out.
  bool unfolds = false;      ///< Go back to where batch and heads were two axes.
  bool takes_repeats = false;
};

/// `value` times `factor`, transposed by `perm`, and with each head repeated, is what the MatMul takes.
class AttentionOperand {
 public:
  NodeArg* value;
  std::vector<std::int64_t>
      perm;  ///< Gives [..., length, size], also for keys. Empty if the rank is unknown.
  double factor = 1;
  std::int64_t repeats = 1;

  AttentionOperand(const Rewriter& r, NodeArg* given, const OperandOptions& options)
      : value(given), r_(r), options_(options) {
    start_perm(options.is_key);
    for (std::size_t step = 0; step < most_steps && !perm.empty(); ++step) {
      if (!(skip_scaling() || skip_transpose() || skip_restacked_transpose() || skip_repeats() ||
            skip_folding()))
        break;
    }
  }

  std::size_t rank() const { return perm.size(); }
  bool is_transposed() const { return !std::ranges::is_sorted(perm); }

  /// The extent of an axis after the transposition and the repeats.
  Extent extent(std::size_t axis) const {
    const Extent stored = shape_of(value)[static_cast<std::size_t>(perm[axis])];
    return axis == 1 ? stored.times({repeats}) : stored;
  }

  /// The number of heads into which a Reshape has split [batch, length, heads * size] to give the value; or
  /// 0.
  std::int64_t packed_heads() const {
    const Node* const reshape = r_.producer(value, OpName::Reshape);
    if (reshape == nullptr || perm != std::vector<std::int64_t>{0, 2, 1, 3}) return 0;
    const Extents from = shape_of(reshape->input(0));
    const Extents to = shape_of(value);
    if (!from.has_size(3) || !to[2].is_number()) return 0;
    const bool keeps_rows =
        (from[0].equals(to[0]) && from[1].equals(to[1])) ||
        (from[2].equals(to.product(2)) && are_alike(r_, from[0], to[0]) && are_alike(r_, from[1], to[1]));
    return keeps_rows ? to[2].factor : 0;
  }

  /// Goes back before that Reshape. Only `value` and `factor` keep their meaning.
  void pack() {
    value = value->producer()->input(0);
    perm = {0, 1, 2};
    skip_scaling();
  }

 private:
  static constexpr std::size_t most_steps = 16;

  Extents shape_of(const NodeArg* of) const { return r_.facts.shape(of); }

  void start_perm(bool swaps_matrix_axes) {
    const std::size_t axes = shape_of(value).size();
    perm.resize(axes >= 2 ? axes : 0);
    std::iota(perm.begin(), perm.end(), 0);
    if (swaps_matrix_axes && !perm.empty()) std::swap(perm[axes - 2], perm[axes - 1]);
  }

  /// Whether `perm` leaves the order of the matrices alone.
  bool keeps_stack() const {
    for (std::size_t axis = 0; axis + 2 < rank(); ++axis) {
      if (perm[axis] != static_cast<std::int64_t>(axis)) return false;
    }
    return true;
  }

  bool skip_scaling() {
    const Rewriter::Scaled scaled =
        options_.takes_scale ? r_.as_scaling(value->producer()) : Rewriter::Scaled{};
    if (scaled.value == nullptr || !shape_of(scaled.value).has_size(rank())) return false;
    value = scaled.value;
    factor *= scaled.factor;
    return true;
  }

  /// The kernel reads along the last axis of queries and values, and along either matrix axis of keys.
  bool skip_transpose() {
    const Node* const transpose = r_.producer(value, OpName::Transpose);
    if (transpose == nullptr || !shape_of(transpose->input(0)).has_size(rank())) return false;
    const Extents order = permutation_of(*transpose, r_.facts);
    if (!order) return false;
    std::vector<std::int64_t> composed = perm;
    for (std::int64_t& axis : composed) axis = order[static_cast<std::size_t>(axis)].factor;
    const auto last = static_cast<std::int64_t>(rank() - 1);
    if (composed.back() != last && !(options_.is_key && composed[rank() - 2] == last)) return false;
    value = transpose->input(0);
    perm = composed;
    return true;
  }

  /// PyTorch transposes keys by folding their batch and heads, swapping the last axes, and unfolding again.
  bool skip_restacked_transpose() {
    if (!options_.is_key || !keeps_stack() || !is_restacked(r_, *value)) return false;
    const Node* const transpose = value->producer()->input(0)->producer();
    if (!swaps_last_axes(r_, transpose) || !is_restacked(r_, *transpose->input(0))) return false;
    NodeArg* const source = transpose->input(0)->producer()->input(0);
    if (!are_stacked_alike(r_, shape_of(source), shape_of(value))) return false;
    value = source;
    std::swap(perm[rank() - 2], perm[rank() - 1]);
    return true;
  }

  /// Heads are repeated by way of [batch, heads, 1, length, size], which Expand widens along the new axis.
  bool skip_repeats() {
    if (!options_.takes_repeats || repeats != 1 || rank() != 4 || !keeps_stack()) return false;
    const Node* const merge = r_.producer(value, OpName::Reshape);
    const Node* const expand = merge != nullptr ? r_.producer(merge->input(0), OpName::Expand) : nullptr;
    const Node* const spread =
        expand != nullptr ? r_.producer(expand->input(0), {OpName::Unsqueeze, OpName::Reshape}) : nullptr;
    if (spread == nullptr) return false;
    const Extents source = shape_of(spread->input(0));
    const Extents single = shape_of(spread->output());
    const Extents copies = shape_of(expand->output());
    const Extents merged = shape_of(value);
    if (!source.has_size(4) || !single.has_size(5) || !copies.has_size(5)) return false;
    if (!single[2].is(1) || !copies[2].is_number() || copies[2].factor < 1) return false;
    for (std::size_t axis = 0; axis < 4; ++axis) {
      const std::size_t of_five = axis < 2 ? axis : axis + 1;
      const Extent wanted = axis == 1 ? source[axis].times(copies[2]) : source[axis];
      const Symbols& symbols = r_.facts.symbols;
      // Exporters take the length from any one of the caches. If it differed, the kernel's shapes would not
      // fit.
      if (axis == 2 && single[3].equals(source[2]) && symbols.declared_equal(source[2], copies[3]) &&
          symbols.covers(copies[3], merged[2]))
        continue;
      if (!symbols.covers(source[axis], single[of_five]) || !symbols.covers(source[axis], copies[of_five]) ||
          !symbols.covers(wanted, merged[axis]))
        return false;
    }
    value = spread->input(0);
    repeats = copies[2].factor;
    return true;
  }

  bool skip_folding() {
    if (!options_.unfolds || rank() == 4 || !keeps_stack() || !is_restacked(r_, *value)) return false;
    value = value->producer()->input(0);
    start_perm(is_transposed());
    return true;
  }

  const Rewriter& r_;
  OperandOptions options_;
};

}  // namespace tyke::detail
