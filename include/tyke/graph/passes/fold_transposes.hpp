#pragma once

#include <cstddef>
#include <optional>

#include "tyke/graph/passes/products.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// Lets a MatMul or Gemm read an operand as it was before a Transpose of its last two axes.
struct FoldTransposes {
  Any operands[2];
  Pattern swapped[2] = {transposed(operands[0]), transposed(operands[1])};

  Pattern pattern() const {
    return result_of({OpName::MatMul, OpName::Gemm},
                     {either({swapped[0], operands[0]}), either({swapped[1], operands[1]})});
  }

  std::optional<Replacement> replace(const Match& match) const {
    Rewriter& r = match.rewriter();
    const Node& product = match.last();
    const bool is_gemm = is_op(product, OpName::Gemm);
    if (match[swapped[0]] == nullptr && match[swapped[1]] == nullptr) return std::nullopt;
    if (!is_gemm && !r.can_fuse(OpName::tyke_FusedMatMul, match.result())) return std::nullopt;

    Replacement folded =
        Replacement::like(product, {match[operands[0]], match[operands[1]], product.input(2)});
    if (!is_gemm) folded = {OpName::tyke_FusedMatMul, folded.inputs};
    for (std::size_t side = 0; side < 2; ++side) {
      const Node* const transpose = match.node(swapped[side]);
      if (transpose == nullptr) continue;
      folded.set({transposition_flag(folded.op, side), reads_transposed(product, side) ? 0 : 1});
      if (!is_gemm) r.declare_shape(*folded.inputs[side], permutation_of(*transpose, r.facts).size());
    }
    return folded;
  }

 private:
  static Pattern transposed(const Pattern& x) {
    return shared(result_of(OpName::Transpose, {x}).where([](const Rewriter& r, const NodeArg& value) {
      return swaps_last_axes(r, value.producer());
    }));
  }
};

}  // namespace tyke::detail
