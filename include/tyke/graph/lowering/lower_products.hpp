#pragma once

// Moves products on quantised or narrow operands to kernels that read them as they are stored.

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "tyke/graph/lowering/added_nodes.hpp"
#include "tyke/graph/lowering/byte_conversions.hpp"
#include "tyke/graph/passes/epilogue.hpp"
#include "tyke/graph/passes/narrow_weights.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/fusion.hpp"

namespace tyke::detail {

/// Cast(MatMulInteger) * scale, as dynamic quantisation writes it, and the epilogue after it.
struct LowerScaledIntegers {
  Any scale, bias, residual;
  Pattern product = anchor(result_of(OpName::MatMulInteger));
  MaybeActivated activated{maybe_plus(result_of(OpName::Cast, {product}) * scale, bias, residual)};

  Pattern pattern() const { return activated.pattern(); }

  std::optional<Replacement> replace(const Match& match) const {
    if (element_type_of_value(match.result()) != ElementType::float32) return std::nullopt;
    const Node& node = *match.node(product);
    return activated.added_to({OpName::tyke_ScaledMatMulInteger,
                               {node.input(0), node.input(1), node.input(2), node.input(3), match[scale],
                                match[bias], match[residual]}},
                              match);
  }
};

/// A float product whose B is widened from constants, and whose A may be dequantised bytes.
struct LowerNarrowProduct {
  Pattern widened = shared(result_of(widening_operators));
  Pattern dequantized = shared(result_of(OpName::DequantizeLinear, {Any(), AnyConstant()}));

  Pattern pattern() const { return result_of(matrix_products, {either({dequantized, Any()}), widened}); }

  std::optional<Replacement> replace(const Match& match) const {
    Rewriter& r = match.rewriter();
    const Node& node = match.last();
    const NarrowWeights weights = narrow_weights(r, match.node(widened));
    if (!takes_narrow_weights(r, &node, weights)) return std::nullopt;
    std::vector<Attribute> attributes;
    for (const Attribute& attribute : node.attributes) {
      if (attribute.name.starts_with("activation")) attributes.push_back(attribute);
    }
    if (reads_transposed(node, 1)) attributes.emplace_back("trans_b", 1);

    if (const Node* const a = match.node(dequantized)) {
      NodeArg* const scale = scale_of_sums(r, node, *a, weights);
      if (scale == nullptr) return std::nullopt;
      return Replacement{
          OpName::tyke_ScaledMatMulInteger,
          {a->input(0), weights.codes, a->input(2), weights.zero, scale, node.input(2), node.input(3)},
          std::move(attributes)};
    }
    attributes.emplace_back("alpha", node.floating("alpha", 1));
    attributes.emplace_back("trans_a", reads_transposed(node, 0) ? 1 : 0);
    attributes.emplace_back("block_size", weights.block_size);
    return Replacement{
        OpName::tyke_DequantizedMatMul,
        {node.input(0), weights.codes, node.input(2), node.input(3), weights.scale, weights.zero},
        std::move(attributes)};
  }

 private:
  /// The factors that turn the sums of the bytes' products into the result. Null if the operands do not suit
  /// the integer kernel, or a factor is outside float's range.
  static NodeArg* scale_of_sums(Rewriter& r, const Node& product, const Node& a,
                                const NarrowWeights& weights) {
    if (!is_byte(a.input(0)) || !is_byte(weights.codes) || weights.block_size != 0 ||
        reads_transposed(product, 0))
      return nullptr;
    const Tensor& a_scale = *a.input(1)->constant();
    const Tensor& b_scale = *weights.scale->constant();
    if (a_scale.elements<float>().size() != 1 || b_scale.type() != ElementType::float32 ||
        !r.has_kernel(OpName::tyke_ScaledMatMulInteger, element_type_of_value(a.input(0))) ||
        !r.may_grow(b_scale.byte_size()))
      return nullptr;
    Result<Tensor> scale = b_scale.clone();
    if (!scale.ok()) return nullptr;
    for (float& each : scale->elements<float>()) {
      const double factor = double{each} * a_scale.elements<float>()[0] * product.floating("alpha", 1);
      const std::optional<float> rounded = as_attribute(factor, ElementType::float32);
      if (!rounded) return nullptr;
      each = *rounded;
    }
    return r.add_constant(*weights.scale, *scale);
  }
};

/// A product of two dequantised tensors of bytes, as quantised attention has them.
struct LowerByteProduct {
  Pattern a = shared(byte_conversion(OpName::DequantizeLinear, Any()));
  Pattern b = shared(byte_conversion(OpName::DequantizeLinear, Any()));

  Pattern pattern() const { return result_of({OpName::MatMul, OpName::tyke_FusedMatMul}, {a, b}); }

  std::optional<Replacement> replace(const Match& match) const {
    const Node& node = match.last();
    const Node& left = *match.node(a);
    const Node& right = *match.node(b);
    const double factor =
        double{ByteCoding(left).scale} * ByteCoding(right).scale * node.floating("alpha", 1);
    const std::optional<float> rounded = as_attribute(factor, ElementType::float32);
    const Result<Tensor> scale = number_tensor(ElementType::float32, rounded.value_or(0));
    if (!rounded || !scale.ok() || reads_transposed(node, 0) ||
        !match.rewriter().has_kernel(OpName::tyke_ScaledMatMulInteger, ByteCoding(left).type))
      return std::nullopt;
    Replacement product{OpName::tyke_ScaledMatMulInteger,
                        {left.input(0), right.input(0), left.input(2), right.input(2),
                         match.rewriter().add_constant(*left.input(1), *scale), node.input(2), node.input(3)},
                        node.attributes};
    std::erase_if(product.attributes,
                  [](const Attribute& each) { return each.name == "alpha" || each.name == "trans_a"; });
    return product;
  }
};

/// A Gather of rows from widened constants picks them first, and widens only those.
struct LowerNarrowGather {
  Any indices;
  Pattern widened = shared(result_of(widening_operators));

  Pattern pattern() const { return result_of(OpName::Gather, {widened, indices}); }

  std::optional<Replacement> replace(const Match& match) const {
    Rewriter& r = match.rewriter();
    const Node& node = match.last();
    const NarrowWeights weights = narrow_weights(r, match.node(widened));
    if (!gathers_narrow_weights(r, &node, weights)) return std::nullopt;
    const auto rows_of = [&](NodeArg* table) {
      return r.add_node(Replacement::like(node, {table, match[indices]}), node).output();
    };
    if (weights.axis != std::size_t{0}) {
      Replacement widening =
          Replacement::like(*match.node(widened), {rows_of(weights.codes), weights.scale, weights.zero});
      if (weights.axis) widening.set({"axis", -1});
      return widening;
    }
    const Tensor& scales = *weights.scale->constant();
    const Tensor column({scales.type(), {scales.shape()[0], 1}, scales.view().data}, scales.owner());
    NodeArg* const numbers = r.add_node(cast_to(rows_of(weights.codes), scales.type()), node).output();
    return Replacement{
        OpName::Mul, {numbers, rows_of(r.add_constant(*weights.scale, column))}, {}, lowering_opset};
  }
};

/// Takes a resolved model and leaves it resolved. The result is only for running. It counts as part of
/// `Pass::fuse_matmul`.
inline Status lower_products(Model& model, const PassContext& context) {
  if (!context.passes.contains(Pass::fuse_matmul)) return {};
  const FusionEntry lowerings[] = {
      fusion<LowerScaledIntegers>(Pass::fuse_matmul), fusion<LowerNarrowProduct>(Pass::fuse_matmul),
      fusion<LowerByteProduct>(Pass::fuse_quantized), fusion<LowerNarrowGather>(Pass::fuse_matmul)};
  ShapeFacts facts(model.graph);
  std::size_t growth_left = growth_allowance;
  std::size_t changes = 0;
  for (Graph* graph : graphs_in(model.graph)) {
    Rewriter r{model, *graph, context, facts, growth_left};
    for (const FusionEntry& each : lowerings) changes += apply_everywhere(r, each);
  }
  return changes != 0 ? resolve_again(model, context) : Status();
}

}  // namespace tyke::detail
