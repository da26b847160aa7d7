#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "tyke/graph/graph.hpp"
#include "tyke/graph/shapes/extents.hpp"
#include "tyke/graph/shapes/symbols.hpp"

namespace tyke::detail {

/// What is certain about shapes before a run. A fact holds in every run that the model finishes as it was
/// written. The facts start from the constants and from the shapes of the model's inputs, whose ranks and
/// numbers a session checks. Every other declared shape is ignored, since those are often wrong.
class ShapeFacts {
 public:
  Symbols symbols;

  /// `graph` is the model's own.
  [[gnu::noinline]] explicit ShapeFacts(const Graph& graph) {
    for (const NodeArg* input : graph.inputs()) {
      if (!input->has_tensor_or_scalar_shape() || input->initializer() != nullptr) continue;
      Extents shape = Extents::of_size(0);
      for (const Dimension& axis : *input->shape()) {
        shape.push_back(axis.is_number() ? Extent{axis.extent()}
                                         : symbols.fresh(axis.is_symbol() ? axis.symbol : input->name()));
      }
      set_shape(input, shape);
    }
  }

  /// If the rank is known, then each extent is too, if only as a symbol.
  [[gnu::noinline]] Extents shape(const NodeArg* value) const {
    if (const Tensor* constant = value != nullptr ? value->constant() : nullptr)
      return numbers_as_extents(constant->shape());
    return find(shapes_, value);
  }

  /// The elements of a short tensor of rank 0 or 1: of int64 or bool, or a constant of int32.
  [[gnu::noinline]] Extents elements(const NodeArg* value) const {
    const Tensor* const constant = value != nullptr ? value->constant() : nullptr;
    if (constant == nullptr) return find(elements_, value);
    const ElementType type = constant->type();
    constexpr ElementSet listable{ElementType::int64, ElementType::int32, ElementType::boolean};
    if (constant->shape().rank() > 1 || !listable.contains(type)) return {};
    Extents items = Extents::of_size(constant->size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      items[i].factor = type == ElementType::int64   ? constant->elements<std::int64_t>()[i]
                        : type == ElementType::int32 ? constant->elements<std::int32_t>()[i]
                                                     : std::int64_t{constant->elements<bool>()[i]};
    }
    return items;
  }

  /// Each extent that is unknown, or that no axis can have, gets a symbol.
  [[gnu::noinline]] void set_shape(const NodeArg* value, Extents shape) {
    if (value == nullptr || !shape) return;
    for (Extent& extent : shape) {
      if (!extent.is_size()) extent = symbols.fresh();
    }
    shapes_[value] = shape;
  }

  [[gnu::noinline]] void set_elements(const NodeArg* value, const Extents& items) {
    if (value != nullptr && items) elements_[value] = items;
  }

 private:
  using Table = std::unordered_map<const NodeArg*, Extents>;

  /// A subgraph may know more about a value than the graph around it does, so its own facts come first.
  [[gnu::noinline]] static Extents find(const Table& table, const NodeArg* value) {
    for (; value != nullptr; value = value->outer()) {
      if (const auto found = table.find(value); found != table.end()) return found->second;
    }
    return {};
  }

  Table shapes_;
  Table elements_;
};

}  // namespace tyke::detail
