#pragma once

// Matrix products and their kin.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "tyke/graph/shapes/shape_query.hpp"

namespace tyke::detail::shape_rules {

/// As NumPy's `matmul`: the leading axes broadcast, and an operand of rank 1 adds no axis.
[[gnu::noinline]] inline Extents multiplied(const ShapeQuery& query, const Extents& a, const Extents& b) {
  if (a.size() == 0 || b.size() == 0) return {};
  const auto stack = [](const Extents& shape) {
    return shape.part(0, std::max<std::size_t>(shape.size(), 2) - 2);
  };
  Extents result = query.broadcast(stack(a), stack(b));
  if (a.size() > 1) result.push_back(a.from_end(1));
  if (b.size() > 1) result.push_back(b.from_end(0));
  return result;
}

inline Extents mat_mul_shape(const ShapeQuery& query) {
  return multiplied(query, query.shape(0), query.shape(1));
}
inline Extents qlinear_mat_mul_shape(const ShapeQuery& query) {
  return multiplied(query, query.shape(0), query.shape(3));
}

inline Extents fused_mat_mul_shape(const ShapeQuery& query) {
  const auto operand = [&](std::size_t input, std::string_view transposed) {
    Extents shape = query.shape(input);
    if (query.node.integer(transposed, 0) == 0) return shape;
    if (shape.size() < 2) return Extents();
    std::swap(shape[shape.size() - 1], shape[shape.size() - 2]);
    return shape;
  };
  Extents result = multiplied(query, operand(0, "trans_a"), operand(1, "trans_b"));
  for (const std::size_t addend : {2U, 3U}) {
    if (query.node.input(addend) != nullptr) result = query.broadcast(result, query.shape(addend));
  }
  return result;
}

inline Extents mat_mul_n_bits_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  if (result.size() != 0) result[result.size() - 1] = {query.node.integer("N", -1)};
  return result;
}

inline Extents gemm_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  if (query.node.since_version() < 29 && !result.has_size(2)) result = Extents::of_size(2);
  if (result.size() == 0) return {};
  const std::size_t last = result.size() - 1;
  if (query.node.integer("transA", 0) != 0 && last != 0) result[last - 1] = result[last];
  result[last] = query.shape(1).at(query.node.integer("transB", 0) != 0 ? 0 : 1);
  return result;
}

/// The queries' shape, with the values' head size.
inline Extents attention_shape(const ShapeQuery& query) {
  Extents result = query.shape(0);
  if (result.size() == 0) return {};
  const Extents values = query.shape(2);
  const Extent heads{query.node.integer("q_num_heads", -1)};
  const Extent head_size =
      values.has_size(3) ? values[2].over({query.node.integer("kv_num_heads", -1)}) : values.at(3);
  result[result.size() - 1] = result.has_size(3) ? head_size.times(heads) : head_size;
  return result;
}

/// Each letter of the result broadcasts the axes that have it. An equation without a result, or with an
/// ellipsis, is not followed.
inline Extents einsum_shape(const ShapeQuery& query) {
  const std::string_view equation = query.node.string("equation");
  const std::size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos || equation.find('.') != std::string_view::npos) return {};
  Extents result = Extents::of_size(0);
  for (const char letter : equation.substr(arrow + 2)) {
    if (letter == ' ') continue;
    Extent extent{1};
    std::size_t input = 0;
    std::size_t axis = 0;
    for (const char mark : equation.substr(0, arrow)) {
      if (mark == letter) extent = query.symbols().broadcast(extent, query.shape(input).at(axis));
      input += mark == ',' ? 1 : 0;
      axis = mark == ',' ? 0 : mark == ' ' ? axis : axis + 1;
    }
    result.push_back(extent);
    if (!result) break;
  }
  return result;
}

}  // namespace tyke::detail::shape_rules
