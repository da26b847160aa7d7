#pragma once

// MatMul, Gemm and tyke's FusedMatMul, seen alike.

#include <cstddef>
#include <string_view>

#include "tyke/graph/node_traits.hpp"

namespace tyke::detail {

inline constexpr OpSet matrix_products{OpName::MatMul, OpName::Gemm, OpName::tyke_FusedMatMul};

/// The attribute by which Gemm, or else one of tyke's products, swaps the last two axes of operand 0 or 1.
inline std::string_view transposition_flag(OpName product, std::size_t operand) {
  if (product == OpName::Gemm) return operand == 0 ? "transA" : "transB";
  return operand == 0 ? "trans_a" : "trans_b";
}

inline bool reads_transposed(const Node& product, std::size_t operand) {
  return product.integer(transposition_flag(op_of(*product.schema), operand), 0) != 0;
}

}  // namespace tyke::detail
