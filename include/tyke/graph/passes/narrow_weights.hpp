#pragma once

// Recognises constant weights behind a Cast or DequantizeLinear that products and Gather can read as stored.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "tyke/graph/passes/products.hpp"
#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

inline constexpr OpSet widening_operators{OpName::Cast, OpName::DequantizeLinear};

/// A matrix of (codes - zero) * scale. A Cast has neither scale nor zero.
struct NarrowWeights {
  NodeArg* codes = nullptr;
  NodeArg* scale = nullptr;
  NodeArg* zero = nullptr;
  std::int64_t block_size = 0;
  std::optional<std::size_t> axis{};  ///< Along which the blocks run or, without blocks, the scales vary.

  explicit operator bool() const { return codes != nullptr; }
  ElementType type() const { return codes->constant()->type(); }

  /// Whether a product can apply the scales, if the weights' axis `summed` is the one that it sums over.
  bool suits_product(std::size_t summed) const { return !axis || (*axis == summed) == (block_size != 0); }

  /// Whether the rows can be picked first, and widened after.
  bool suits_gather() const { return block_size == 0 && (axis != std::size_t{0} || zero == nullptr); }
};

/// The weights that this node widens, if the product kernels can read them as they are stored.
inline NarrowWeights narrow_weights(const Rewriter& r, const Node* node) {
  using enum ElementType;
  if (!r.matches(node, widening_operators) || node->output() == nullptr) return {};
  for (const NodeArg* input : node->inputs()) {
    if (input->exists() && input->constant() == nullptr) return {};
  }
  const Tensor& codes = *node->input(0)->constant();
  const ElementType wide = element_type_of_value(node->output());
  if (codes.shape().rank() != 2 || codes.shape()[0] < 2 || codes.shape()[1] < 2 ||
      !ElementSet{float32, float16, bfloat16}.contains(wide))
    return {};
  const bool floats =
      wide == float32 ? narrow_floats.contains(codes.type()) : fp8_types.contains(codes.type());
  if (is_op(*node, OpName::Cast)) return {floats ? node->input(0) : nullptr};

  NarrowWeights weights{node->input(0), node->input(1), node->input(2), node->integer("block_size", 0)};
  const Tensor& scale = *weights.scale->constant();
  const Tensor* const zero = weights.zero != nullptr ? weights.zero->constant() : nullptr;
  if (scale.type() != wide || (zero != nullptr && zero->shape() != scale.shape())) return {};
  if (zero != nullptr &&
      std::ranges::all_of(std::span(static_cast<const char*>(zero->data()), zero->byte_size()),
                          std::logical_not())) {
    weights.zero = nullptr;
  }
  const bool integers = ElementSet{int8, uint8, int4, uint4, int2, uint2}.contains(codes.type());
  if (!integers && !(floats && weights.zero == nullptr && weights.block_size == 0)) return {};
  if (weights.block_size == 0 && scale.size() == 1 && scale.shape().rank() <= 1) return weights;

  const Result<std::size_t> axis = normalize_axis(node->integer("axis", 1), 2);
  if (!axis.ok()) return {};
  weights.axis = *axis;
  Shape expected{codes.shape()[*axis]};
  if (weights.block_size != 0) {
    if (weights.block_size < 16 || !std::has_single_bit(static_cast<std::uint64_t>(weights.block_size)))
      return {};
    expected = codes.shape();
    expected[*axis] = (expected[*axis] - 1) / weights.block_size + 1;
  }
  return scale.shape() == expected ? weights : NarrowWeights{};
}

/// Whether the node is a product that can be lowered to take these weights, `swapped` or not, as its input 1.
inline bool takes_narrow_weights(const Rewriter& r, const Node* node, const NarrowWeights& weights,
                                 bool swapped = false) {
  return weights && r.matches(node, matrix_products) && node->floating("beta", 1) == 1 &&
         weights.suits_product(reads_transposed(*node, 1) != swapped ? 1 : 0) &&
         r.can_fuse(OpName::tyke_DequantizedMatMul, node->output());
}

/// Whether the node picks rows of these weights, and can be lowered to pick them as stored.
inline bool gathers_narrow_weights(const Rewriter& r, const Node* node, const NarrowWeights& weights) {
  if (!weights || !weights.suits_gather() || !r.matches(node, OpName::Gather) ||
      node->integer("axis", 0) != 0)
    return false;
  return bits_of(weights.type()) >= 8 && r.has_kernel(OpName::Gather, weights.type()) &&
         (weights.axis != std::size_t{0} ||
          (r.has_kernel(OpName::Cast, weights.type()) &&
           r.has_kernel(OpName::Mul, element_type_of_value(node->output()))));
}

/// Whether the node widens weights that lowering will leave narrow, so that it must not be folded.
inline bool keeps_weights_narrow(const Rewriter& r, const Node& node) {
  const NarrowWeights weights = narrow_weights(r, &node);
  if (!weights || !r.context.passes.contains(Pass::fuse_matmul) || Rewriter::is_pinned(*node.output()))
    return false;
  const auto multiplies = [&](const NodeArg::Use& use, bool swapped) {
    return use.slot == 1 && takes_narrow_weights(r, use.node, weights, swapped);
  };
  return std::ranges::all_of(node.output()->consumers(), [&](const NodeArg::Use& use) {
    if (multiplies(use, false) || (use.slot == 0 && gathers_narrow_weights(r, use.node, weights)))
      return true;
    const bool transposes = r.matches(use.node, OpName::Transpose) &&
                            r.context.passes.contains(Pass::fold_transposes) && use.node->output() != nullptr;
    return transposes && std::ranges::all_of(use.node->output()->consumers(), [&](const NodeArg::Use& next) {
             return multiplies(next, true);
           });
  });
}

}  // namespace tyke::detail
