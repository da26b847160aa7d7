#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tyke/graph/shapes/shape_facts.hpp"

namespace tyke::detail {

/// A list that older opsets give as an attribute and newer ones as an input; `otherwise` if it is omitted.
/// Where only its length is known, its items are unknown.
[[gnu::noinline]] inline Extents list_argument(const Node& node, std::string_view name, std::size_t position,
                                               const ShapeFacts& facts, const Extents& otherwise = {}) {
  if (node.attribute(name) != nullptr) return numbers_as_extents(node.integers(name));
  if (node.input(position) == nullptr) return otherwise;
  if (const Extents items = facts.elements(node.input(position))) return items;
  const Extents length = facts.shape(node.input(position));
  if (!length.has_size(1) || !length[0].is_number()) return {};
  return Extents::of_size(static_cast<std::size_t>(length[0].factor));
}

/// A Transpose's permutation. It is unknown if it is invalid, or if it is the default and the rank is
/// unknown.
[[gnu::noinline]] inline Extents permutation_of(const Node& node, const ShapeFacts& facts) {
  const Extents input = facts.shape(node.input(0));
  Extents order = node.integers("perm").empty() ? input : numbers_as_extents(node.integers("perm"));
  if (input && !input.has_size(order.size())) return {};
  for (std::size_t i = 0; node.integers("perm").empty() && i < order.size(); ++i)
    order[i] = {static_cast<std::int64_t>(order.size() - 1 - i)};
  if (axis_bits(order, order) + 1 != 1U << order.size()) return {};
  for (Extent& axis : order) axis.factor += axis.factor < 0 ? static_cast<std::int64_t>(order.size()) : 0;
  return order;
}

/// What a computed extent that may be 0 is taken for, where 0 has a special meaning: to Reshape, and as a
/// divisor.
enum class Zeros : std::uint8_t { possible, ignored };

/// What a shape rule sees: one resolved node, and the facts about its inputs.
struct ShapeQuery {
  const Node& node;
  ShapeFacts& facts;
  Zeros zeros = Zeros::possible;
  std::size_t output = 0;  ///< The output that the rule is asked about.

  Symbols& symbols() const { return facts.symbols; }
  [[gnu::noinline]] Extents shape(std::size_t input) const { return facts.shape(node.input(input)); }
  [[gnu::noinline]] Extents elements(std::size_t input) const { return facts.elements(node.input(input)); }

  /// An input that is a list of integers, or else the attribute `name`. It is empty if both are omitted.
  [[gnu::noinline]] Extents list(std::size_t input, std::string_view name = {}) const {
    return list_argument(node, name, input, facts, Extents::of_size(0));
  }

  /// The axis of the first input that the attribute "axis" names.
  [[gnu::noinline]] std::optional<std::size_t> axis(std::int64_t fallback) const {
    return shape(0).position({node.integer("axis", fallback)});
  }

  /// The list "axes", or the first `count` axes if it is omitted or empty.
  [[gnu::noinline]] Extents axes(std::size_t input, std::size_t count) const {
    Extents named = list(input, "axes");
    if (!named.has_size(0)) return named;
    for (std::size_t i = 0; i < count; ++i) named.push_back({static_cast<std::int64_t>(i)});
    return named;
  }

  /// A shape of an input's rank, with unknown extents.
  [[gnu::noinline]] Extents rank_of(std::size_t input) const {
    const Extents known = shape(input);
    return known ? Extents::of_size(known.size()) : known;
  }

  /// For a rule about elements: as many unknown ones as the output has.
  [[gnu::noinline]] Extents output_list() const {
    const Extent count = facts.shape(node.output()).product();
    return count.is_number() ? Extents::of_size(static_cast<std::size_t>(count.factor)) : Extents();
  }

  [[gnu::noinline]] Extents broadcast(const Extents& a, const Extents& b) const {
    if (!a || !b) return {};
    Extents result = Extents::of_size(0);
    for (std::size_t i = std::max(a.size(), b.size()); i-- > 0;)
      result.push_back(symbols().broadcast(a.from_end(i), b.from_end(i)));
    return result;
  }
};

/// Gives the shape of an output, or its elements. What it claims must hold in every run in which the node
/// does not fail, so it need not check the node. But it must be safe to call on any node that resolves.
using ShapeRule = Extents (*)(const ShapeQuery&);

}  // namespace tyke::detail
