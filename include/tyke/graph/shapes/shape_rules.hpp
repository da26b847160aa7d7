#pragma once

// The table from an operator to its shape rule. The rules themselves are in rules/, by family.

#include <cstddef>

#include "tyke/graph/node_traits.hpp"
#include "tyke/graph/shapes/rules/elementwise.hpp"
#include "tyke/graph/shapes/rules/images.hpp"
#include "tyke/graph/shapes/rules/indexing.hpp"
#include "tyke/graph/shapes/rules/movement.hpp"
#include "tyke/graph/shapes/rules/products.hpp"
#include "tyke/graph/shapes/rules/reductions.hpp"
#include "tyke/graph/shapes/rules/sources.hpp"
#include "tyke/graph/shapes/rules/views.hpp"

namespace tyke::detail {

struct OperatorRules {
  ShapeRule shape = nullptr;
  ShapeRule elements = nullptr;  ///< Asked only if the first output is an int64 or bool of rank 0 or 1.
  bool every_output = false;     ///< Otherwise `shape` speaks only of the first.
};

/// An operator that is not listed gets the rule that its traits imply, if any.
inline OperatorRules shape_rules_of(OpName op) {
  using enum OpName;
  using namespace shape_rules;
  // clang-format off
  switch (op) {
    case Add:                      return {broadcast_shape, add_elements};
    case ArgMax:
    case ArgMin:                   return {arg_extreme_shape};
    case Attention:                return {attention_shape};
    case AveragePool:
    case LpPool:
    case MaxPool:                  return {.shape = pool_shape, .every_output = true};
    case Cast:
    case CastLike:                 return {same_shape, cast_elements};
    case Concat:                   return {concat_shape, concat_elements};
    case ConstantOfShape:          return {constant_of_shape_shape};
    case Conv:
    case ConvInteger:              return {conv_shape};
    case ConvTranspose:            return {conv_transpose_shape};
    case Div:                      return {broadcast_shape, div_elements};
    case DynamicQuantizeLinear:    return {.shape = dynamic_quantize_shape, .every_output = true};
    case Einsum:                   return {einsum_shape};
    case Equal:                    return {broadcast_shape, equal_elements};
    case Expand:                   return {expand_shape};
    case Flatten:                  return {flatten_shape};
    case Gather:                   return {gather_shape, gather_elements};
    case GatherElements:           return {shape_of_indices};
    case GatherND:                 return {gather_nd_shape};
    case Gemm:                     return {gemm_shape};
    case GlobalAveragePool:
    case GlobalLpPool:
    case GlobalMaxPool:            return {global_pool_shape};
    case Identity:                 return {same_shape, same_elements};
    case MatMul:
    case MatMulInteger:            return {mat_mul_shape};
    case Mul:                      return {broadcast_shape, mul_elements};
    case Pad:                      return {pad_shape};
    case QLinearConv:              return {qlinear_conv_shape};
    case QLinearMatMul:            return {qlinear_mat_mul_shape};
    case Range:                    return {range_shape};
    case Reshape:                  return {reshape_shape, same_elements};
    case Resize:
    case Upsample:                 return {resize_shape};
    case Shape:                    return {shape_shape, shape_elements};
    case Size:                     return {scalar_shape, size_elements};
    case Slice:                    return {slice_shape, slice_elements};
    case Split:                    return {.shape = split_shape, .every_output = true};
    case Squeeze:                  return {squeeze_shape, same_elements};
    case Sub:                      return {broadcast_shape, sub_elements};
    case Tile:                     return {tile_shape};
    case TopK:                     return {.shape = top_k_shape, .every_output = true};
    case Transpose:                return {transpose_shape};
    case Unsqueeze:                return {unsqueeze_shape, same_elements};
    case Where:                    return {broadcast_shape, where_elements};
    case com_microsoft_MatMulNBits: return {mat_mul_n_bits_shape};
    case tyke_FusedMatMul:         return {fused_mat_mul_shape};
    case tyke_FusedConv:           return {fused_conv_shape};
    case tyke_LayerNormalization:
    case tyke_RMSNormalization:    return {broadcast_shape};
    default:                       break;
  }
  // clang-format on
  const Traits traits = traits_of(op);
  if (traits.keeps_shape) return {same_shape};
  if (traits.elementwise) return {broadcast_shape};
  if (traits.reduction) return {reduce_shape};
  return {};
}

/// Records the facts about one resolved node's outputs. The nodes that make its inputs must have had their
/// turn.
class ShapeRules {
 public:
  ShapeRules(ShapeFacts& facts, const Node& node, Zeros zeros = Zeros::possible)
      : query_{node, facts, zeros} {}

  [[gnu::noinline]] void apply() {
    const Node& node = query_.node;
    ShapeFacts& facts = query_.facts;
    const OperatorRules rules = node.schema ? shape_rules_of(op_of(*node.schema)) : OperatorRules{};
    if (rules.shape == nullptr) return;
    for (std::size_t i = rules.every_output ? node.outputs().size() : 1; i-- > 0;) {
      query_.output = i;
      facts.set_shape(node.output(i), rules.shape(query_));
    }
    if (rules.elements != nullptr && is_list(node.output()))
      facts.set_elements(node.output(), rules.elements(query_));
  }

 private:
  bool is_list(const NodeArg* value) const {
    const Extents shape = query_.facts.shape(value);
    return shape && shape.size() <= 1 &&
           ElementSet{ElementType::int64, ElementType::boolean}.contains(value->type().element);
  }

  ShapeQuery query_;
};

}  // namespace tyke::detail
