#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include "tyke/graph/passes/epilogue.hpp"
#include "tyke/graph/passes/products.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// activation(A B * factor + bias + residual), where each part may be missing. Exporters also merge a stack's
/// leading axes into rows for a Gemm, and part them again after it; then both Reshapes go.
struct FuseMatMul {
  AnyNumber factor;
  Any first_term, second_term;
  Pattern product = anchor(result_of(matrix_products).where(is_bare_enough));
  Pattern unflattened = result_of(OpName::Reshape, {product}).where(undoes_flattening);
  Pattern stack = either({unflattened, product});
  Pattern scaled = stack * factor;
  MaybeActivated activated{maybe_plus(either({scaled, stack}), first_term, second_term)};

  Pattern pattern() const { return activated.pattern(); }

  std::optional<Replacement> replace(const Match& match) const {
    const Node& node = *match.node(product);
    const bool has_bias = node.input(2) != nullptr;
    const std::optional<float> alpha = alpha_of(match);
    if (!alpha || (has_bias && match[second_term] != nullptr)) return std::nullopt;

    NodeArg* const a = match[unflattened] != nullptr ? node.input(0)->producer()->input(0) : node.input(0);
    Replacement fused{OpName::tyke_FusedMatMul,
                      {a, node.input(1), has_bias ? node.input(2) : match[first_term],
                       has_bias ? match[first_term] : match[second_term]}};
    if (*alpha != 1) fused.attributes.emplace_back("alpha", *alpha);
    for (std::size_t side = 0; side < 2; ++side) {
      if (!reads_transposed(node, side)) continue;
      fused.attributes.emplace_back(transposition_flag(fused.op, side), 1);
      if (is_op(node, OpName::Gemm)) match.rewriter().declare_shape(*fused.inputs[side], 2);
    }
    return activated.added_to(std::move(fused), match);
  }

 private:
  /// The factor of the product, unless it would have to be applied after a bias or another factor.
  std::optional<float> alpha_of(const Match& match) const {
    const Node& node = *match.node(product);
    const std::optional<double> number = match.number(factor);
    if (!number) return node.floating("alpha", 1);
    if (node.input(2) != nullptr || node.attribute("alpha") != nullptr || !std::isnormal(*number))
      return std::nullopt;
    const std::optional<float> alpha = as_attribute(*number, element_type_of_value(match.result()));
    // 41 / 41 is 1, but 41 times the float nearest to 1 / 41 is less.
    const bool rounds = alpha != *number;
    return rounds && decides_a_step(*match.result()) && match.can_stay() ? std::nullopt : alpha;
  }

  /// Whether a float product has room for more, and FusedMatMul can do what it does.
  static bool is_bare_enough(const Rewriter& r, const NodeArg& result) {
    const Node& node = *result.producer();
    return is_fusable_float(r, result) && node.input(3) == nullptr &&
           node.attribute("activation") == nullptr && node.floating("beta", 1) == 1 &&
           (!is_op(node, OpName::Gemm) || has_known_matrices(r, node));
  }

  /// Saving a transposed operand needs its rank, and since opset 29 A may have any.
  static bool has_known_matrices(const Rewriter& r, const Node& gemm) {
    return r.facts.shape(gemm.input(1)).has_size(2) &&
           (gemm.since_version() < 29 || !reads_transposed(gemm, 0) ||
            r.facts.shape(gemm.input(0)).has_size(2));
  }

  /// Whether a Reshape after a Gemm gives back the leading axes that one before it merged.
  static bool undoes_flattening(const Rewriter& r, const NodeArg& result) {
    const Node* const after = r.producer(&result, OpName::Reshape);
    const Node* const gemm = after != nullptr ? r.producer(after->input(0), OpName::Gemm) : nullptr;
    const Node* const before =
        gemm != nullptr ? r.producer(gemm->input(0), {OpName::Reshape, OpName::Flatten}) : nullptr;
    if (before == nullptr || reads_transposed(*gemm, 0)) return false;
    Extents shape = r.facts.shape(before->input(0));
    const bool bias_by_column = gemm->input(2) == nullptr || r.facts.shape(gemm->input(2)).has_size(1);
    if (shape.size() < 2 || !bias_by_column ||
        !shape.from_end(0).equals(r.facts.shape(gemm->input(0)).from_end(0)))
      return false;
    shape[shape.size() - 1] = r.facts.shape(gemm->output()).from_end(0);
    return shape.equals(r.facts.shape(&result));
  }
};

}  // namespace tyke::detail
