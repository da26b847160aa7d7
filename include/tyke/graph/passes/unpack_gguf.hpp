#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "tyke/graph/passes/products.hpp"
#include "tyke/graph/rewrite/numbers.hpp"
#include "tyke/graph/rewrite/rewriter.hpp"

namespace tyke::detail {

/// Spells a constant matrix in GGUF's q4_0 or q8_0 as DequantizeLinear in blocks, if only products read it.
/// They can then take its codes as they are. In both formats a block is a float16 scale and 32 signed codes.
inline bool unpack_gguf(Rewriter& r, Node& node) {
  constexpr std::size_t block = 32;
  if (!r.matches(&node, OpName::DequantizePacked) ||
      element_type_of_value(node.output()) != ElementType::float32)
    return false;
  const bool nibbles = node.string("format") == "gguf:q4_0";
  const ElementType type = nibbles ? ElementType::int4 : ElementType::int8;
  const std::size_t code_bytes = byte_size(type, block);
  const Tensor* const packed = node.input(0)->constant();
  const Shape shape(node.integers("shape"));
  const auto multiplies = [&](const NodeArg::Use& use) {
    return r.matches(use.node, matrix_products) || r.matches(use.node, OpName::Transpose);
  };
  if ((!nibbles && node.string("format") != "gguf:q8_0") || packed == nullptr ||
      packed->shape().rank() != 1 || shape.rank() != 2 || !checked_count(shape).ok() ||
      shape.extent(1) % block != 0 || packed->size() != shape.count() / block * (2 + code_bytes) ||
      !Rewriter::has_uses(node.input(0), 1) || !std::ranges::all_of(node.output()->consumers(), multiplies) ||
      !r.has_kernel(OpName::DequantizeLinear, type))
    return false;
  Result<Tensor> codes = Tensor::allocate(type, shape);
  Result<Tensor> scales = Tensor::allocate(ElementType::float32, {shape[0], shape[1] / std::int64_t{block}});
  if (!codes.ok() || !scales.ok()) return false;
  const auto* from = static_cast<const std::uint8_t*>(packed->data());
  auto* to = static_cast<std::uint8_t*>(codes->data());
  for (float& scale : scales->elements<float>()) {
    scale = decode_float<float16_format>(static_cast<std::uint16_t>(from[0] | from[1] << 8));
    from += 2;
    // q4_0 has the first 16 codes, plus 8, in the low halves of its bytes.
    for (std::size_t i = 0; nibbles && i < 8; ++i) {
      to[i] = static_cast<std::uint8_t>(((from[2 * i] & 15) | from[2 * i + 1] << 4) ^ 0x88);
      to[i + 8] = static_cast<std::uint8_t>((from[2 * i] >> 4 | (from[2 * i + 1] & 0xF0)) ^ 0x88);
    }
    if (!nibbles) std::memcpy(to, from, block);
    from += code_bytes;
    to += code_bytes;
  }
  r.become(node, {OpName::DequantizeLinear,
                  {r.add_constant(*node.input(0), *codes), r.add_constant(*node.input(0), *scales)},
                  {{"axis", 1}, {"block_size", block}}});
  return true;
}

}  // namespace tyke::detail
