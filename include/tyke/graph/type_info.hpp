#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tyke/core/message.hpp"
#include "tyke/types/value_type.hpp"

namespace tyke {

/// One axis of a declared shape: a number, a symbol or unknown.
struct Dimension {
  std::optional<std::int64_t> number;
  std::string symbol;
  std::string denotation;

  Dimension() = default;
  template <std::integral Integer>
  Dimension(Integer extent) : number(static_cast<std::int64_t>(extent)) {}
  Dimension(std::string name) : symbol(std::move(name)) {}
  Dimension(const char* name) : symbol(name) {}

  /// Exporters write a negative number for an unknown extent.
  bool is_number() const { return number && *number >= 0; }
  bool is_symbol() const { return !is_number() && !symbol.empty(); }

  /// The number, or -1.
  std::int64_t extent() const { return is_number() ? *number : -1; }

  friend bool operator==(const Dimension& a, const Dimension& b) {
    return a.extent() == b.extent() && a.symbol == b.symbol;
  }
};

using SymbolicShape = std::vector<Dimension>;

/// Any ONNX type, of which each part may be unknown: layers of containers around a tensor.
struct TypeInfo {
  enum class Kind : std::uint8_t { unknown, tensor, sparse_tensor, opaque, sequence, map, optional };

  struct Layer {
    Kind kind = Kind::sequence;
    ElementType key = ElementType::undefined;  ///< Of a map.
    std::string denotation{};
  };

  std::vector<Layer> layers;  ///< Outermost first.
  Kind leaf = Kind::unknown;
  ElementType element = ElementType::undefined;
  std::optional<SymbolicShape>
      shape;  ///< Of the innermost tensor. Empty for a scalar, absent for unknown rank.
  std::string denotation;
  std::string opaque;  ///< The domain and name of an opaque type, serialised.

  TypeInfo() = default;

  // Out of line, because each would otherwise be expanded wherever a type is passed on.
  [[gnu::cold, gnu::noinline]] TypeInfo(const TypeInfo&) = default;
  [[gnu::noinline]] TypeInfo(TypeInfo&&) noexcept = default;
  [[gnu::noinline]] TypeInfo& operator=(const TypeInfo&) = default;
  [[gnu::noinline]] TypeInfo& operator=(TypeInfo&&) noexcept = default;
  [[gnu::noinline]] ~TypeInfo() = default;

  /// The type of a value that flows between kernels, with no shape.
  explicit TypeInfo(ValueType type) : element(type.element) {
    if (!type.known()) return;
    leaf = Kind::tensor;
    const auto among = [&](auto... containers) { return ((type.container == containers) || ...); };
    using enum Container;
    if (among(optional_tensor, optional_sequence)) layers.push_back({Kind::optional});
    if (among(sequence, optional_sequence, int64_map_sequence, string_map_sequence)) {
      layers.push_back({Kind::sequence});
    }
    if (type.container >= int64_map) {
      layers.push_back(
          {Kind::map, among(int64_map, int64_map_sequence) ? ElementType::int64 : ElementType::string});
    }
  }

  static TypeInfo tensor(ElementType element, std::optional<SymbolicShape> shape = {}) {
    TypeInfo type;
    type.leaf = Kind::tensor;
    type.element = element;
    type.shape = std::move(shape);
    return type;
  }
  static TypeInfo sparse_tensor(ElementType element, std::optional<SymbolicShape> shape = {}) {
    TypeInfo type = tensor(element, std::move(shape));
    type.leaf = Kind::sparse_tensor;
    return type;
  }
  static TypeInfo sequence(TypeInfo item) { return wrap({Kind::sequence}, std::move(item)); }
  static TypeInfo optional(TypeInfo content) { return wrap({Kind::optional}, std::move(content)); }
  static TypeInfo map(ElementType key, TypeInfo value) { return wrap({Kind::map, key}, std::move(value)); }

  /// The outermost kind.
  Kind kind() const { return layers.empty() ? leaf : layers.front().kind; }

  /// Unknown if no operator takes such a value. A sparse tensor counts as the dense one that it runs as.
  [[gnu::noinline]] ValueType value_type() const {
    if (layers.empty()) return {element};
    if (layers.size() > 2) return {};
    const Layer& inner = layers.back();
    const Kind outer = layers.size() == 2 ? layers.front().kind : Kind::unknown;
    using enum Container;
    if (inner.kind == Kind::sequence && outer == Kind::unknown) return {element, sequence};
    if (inner.kind == Kind::sequence && outer == Kind::optional) return {element, optional_sequence};
    if (inner.kind == Kind::optional && outer == Kind::unknown) return {element, optional_tensor};
    const bool strings = inner.key == ElementType::string;
    if (inner.kind != Kind::map || (!strings && inner.key != ElementType::int64)) return {};
    if (outer == Kind::unknown) return {element, strings ? string_map : int64_map};
    if (outer == Kind::sequence) return {element, strings ? string_map_sequence : int64_map_sequence};
    return {};
  }

 private:
  static TypeInfo wrap(Layer layer, TypeInfo inner) {
    inner.layers.insert(inner.layers.begin(), std::move(layer));
    return inner;
  }
};

/// The shape with these extents, of which the negative ones are unknown.
inline SymbolicShape symbolic_shape(std::span<const std::int64_t> extents) {
  SymbolicShape shape(extents.size());
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] >= 0) shape[axis].number = extents[axis];
  }
  return shape;
}

/// Such as "[batch, 3, ?]".
inline std::string to_string(const SymbolicShape& shape) {
  std::string text = "[";
  for (const Dimension& dimension : shape) {
    if (text.size() > 1) text += ", ";
    if (dimension.is_number()) {
      text += detail::formatted("{}", dimension.extent());
    } else {
      text += dimension.is_symbol() ? dimension.symbol.c_str() : "?";
    }
  }
  return text += ']';
}

/// Such as "seq(float[batch, 3])".
inline std::string to_string(const TypeInfo& type) {
  using Kind = TypeInfo::Kind;
  std::string text;
  for (const TypeInfo::Layer& layer : type.layers) {
    text += layer.kind == Kind::sequence ? "seq(" : layer.kind == Kind::optional ? "optional(" : "map(";
    if (layer.kind == Kind::map) text.append(name_of(layer.key)).append(", ");
  }
  if (type.leaf == Kind::sparse_tensor) text += "sparse ";
  text += type.leaf == Kind::opaque ? "opaque" : name_of(type.element);
  if (type.shape) text += to_string(*type.shape);
  return text.append(type.layers.size(), ')');
}

}  // namespace tyke
