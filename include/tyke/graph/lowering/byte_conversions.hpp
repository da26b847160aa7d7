#pragma once

// Recognises QuantizeLinear and DequantizeLinear between floats and bytes.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyke/graph/lowering/added_nodes.hpp"
#include "tyke/graph/rewrite/conditions.hpp"
#include "tyke/graph/rewrite/pattern.hpp"

namespace tyke::detail {

inline bool same_constant(const NodeArg* a, const NodeArg* b) {
  const Tensor* const first = a->constant();
  const Tensor* const second = b->constant();
  return first != nullptr && second != nullptr && first->byte_size() == second->byte_size() &&
         std::memcmp(first->data(), second->data(), first->byte_size()) == 0;
}

/// Whether a QuantizeLinear or DequantizeLinear has positive constant float scales and constant zero points:
/// one of each, or one for each of `channels` along `axis`.
inline bool has_plain_parameters(const Node* node, std::size_t channels = 1, std::int64_t axis = 0) {
  if (node == nullptr || node->integer("block_size", 0) != 0 || node->integer("precision", 0) > 1)
    return false;
  const Tensor* const scale = node->input(1)->constant();
  if (scale == nullptr || scale->type() != ElementType::float32 || scale->shape().rank() > 1) return false;
  if (scale->size() != 1 && (scale->size() != channels || node->integer("axis", 1) != axis)) return false;
  for (const float step : scale->elements<float>()) {
    if (!(step > 0) || std::isinf(step)) return false;
  }
  const NodeArg* const zero = node->input(2);
  return zero == nullptr || (zero->constant() != nullptr && zero->constant()->size() == scale->size());
}

/// Whether the node is `op` on a whole tensor, between float and bytes, with a zero point given.
inline bool converts_bytes(const Node* node, OpName op) {
  return node != nullptr && is_op(*node, op) && has_plain_parameters(node) && is_byte(node->input(2)) &&
         element_type_of_value(op == OpName::QuantizeLinear ? node->input(0) : node->output()) ==
             ElementType::float32;
}

/// The node that makes the value, if it is such a conversion and may be rewritten.
inline Node* byte_converter_of(const Rewriter& r, const NodeArg* value, OpName op) {
  Node* const node = r.producer(value, op);
  return converts_bytes(node, op) ? node : nullptr;
}

inline Pattern byte_conversion(OpName op, const Pattern& x) {
  return result_of(op, {x}).where([](const Rewriter&, const NodeArg& result) {
    return converts_bytes(result.producer(), OpName::QuantizeLinear) ||
           converts_bytes(result.producer(), OpName::DequantizeLinear);
  });
}

/// What the codes of such a conversion stand for.
struct ByteCoding {
  ElementType type;
  float scale;
  float zero;

  explicit ByteCoding(const Node& node)
      : type(element_type_of_value(node.input(2))),
        scale(node.input(1)->constant()->elements<float>()[0]),
        zero(type == ElementType::int8
                 ? static_cast<float>(node.input(2)->constant()->elements<std::int8_t>()[0])
                 : static_cast<float>(node.input(2)->constant()->elements<std::uint8_t>()[0])) {}

  float lowest() const { return type == ElementType::int8 ? -128 : 0; }
  friend bool operator==(const ByteCoding&, const ByteCoding&) = default;
};

}  // namespace tyke::detail
